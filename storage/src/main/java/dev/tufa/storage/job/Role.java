package dev.tufa.storage.job;

import org.jspecify.annotations.Nullable;

/** What leading a {@link JobGroup}, or belonging to one, adds to a job. Called under its lock. */
interface Role {
  Role NONE = new Role() {};

  /** A run has been made from the plan that the factory gave last. */
  default void begin(Run run) {}

  /** The run has reached the end of its source. */
  default void caughtUp(Run run) {}

  /** The job that does this one's work just now, if another does. Needs no lock. */
  default @Nullable Job leader() {
    return null;
  }

  /** The job whose late and failed rows are this one's too. Needs no lock. */
  default @Nullable Job problemSource() {
    return null;
  }

  /** The job is being suspended or closed. */
  default void leave() {}

  /** The job is to go on after a suspension or a failure. Needs no lock. */
  default void resume() {}
}
