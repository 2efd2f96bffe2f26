package dev.tufa.storage.job;

import org.jspecify.annotations.Nullable;

/**
 * Where a job is in its life. Each method is one transition.
 *
 * @param factory null before the start, and while another job does this one's work
 * @param failure why it stopped; a suspension does not end that
 */
record JobState(Phase phase, @Nullable PipelineFactory factory, @Nullable JobFailure failure) {
  static final JobState NEW = new JobState(Phase.IDLE, null, null);

  /** Only a job that is running takes turns. */
  enum Phase {
    IDLE,
    RUNNING,
    STOPPED,
    SUSPENDED,
    CLOSED
  }

  boolean isRunning() {
    return phase == Phase.RUNNING;
  }

  JobState started(PipelineFactory maker) {
    return with(maker, failure);
  }

  JobState retired() {
    return with(null, failure);
  }

  JobState stopped(JobFailure why) {
    return with(factory, why);
  }

  JobState resumed() {
    return with(factory, null);
  }

  JobState suspended() {
    return phase == Phase.CLOSED ? this : new JobState(Phase.SUSPENDED, factory, failure);
  }

  JobState proceeded() {
    return phase == Phase.SUSPENDED ? NEW.with(factory, failure) : this;
  }

  JobState closed() {
    return new JobState(Phase.CLOSED, factory, failure);
  }

  private JobState with(@Nullable PipelineFactory maker, @Nullable JobFailure why) {
    if (phase == Phase.SUSPENDED || phase == Phase.CLOSED) {
      return new JobState(phase, maker, why);
    }
    return new JobState(
        why != null ? Phase.STOPPED : maker == null ? Phase.IDLE : Phase.RUNNING, maker, why);
  }
}
