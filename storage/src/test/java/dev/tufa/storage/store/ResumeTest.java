package dev.tufa.storage.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.job.JobPlan;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.Pipeline;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ResumeTest {
  private volatile boolean causeLasts = true;

  static Stream<Runnable> passingCauses() {
    return Stream.of(
        () -> {
          throw new OutOfMemoryError("Java heap space");
        },
        () -> {
          throw new CompletionException(new OutOfMemoryError("Java heap space"));
        },
        () -> {
          throw new TufaException(ErrorCode.STORAGE, "The disk is full.");
        });
  }

  @ParameterizedTest
  @MethodSource("passingCauses")
  @Timeout(60)
  void aJobResumesByItselfAndRepeatsNothing(Runnable cause) throws InterruptedException {
    try (Store store = Store.inMemory(InstantSource.system())) {
      StreamLog in = store.log(store.put(null, Plant.named("in"), LogSpec.stream(Tally.SCHEMA, 0)));
      Job job =
          store.job(store.put(null, Plant.named("out"), LogSpec.derived(Tally.SCHEMA, 0, in)));
      job.start(facts -> failingPastOneRow(cause), JobOptions.DEFAULT);
      in.append(List.of(Plant.batch(0, 1, 1)));
      assertThat(store.catchUp(job.output(), () -> false)).isEmpty();
      in.append(List.of(Plant.batch(1, 5, 1)));
      store.catchUp(job.output(), () -> false);
      assertThat(job.status().isWell()).isFalse();

      causeLasts = false;
      while (!job.status().isWell()) {
        Thread.sleep(20);
        store.maintain();
      }
      assertThat(job.output().endOffset()).isEqualTo(in.endOffset());
      assertThat(job.stats().lastError()).isNull();
    }
  }

  private JobPlan failingPastOneRow(Runnable cause) {
    Pipeline pipeline = new Pipeline();
    pipeline.addSource(Tally.SCHEMA);
    pipeline.append(
        (rows, step) -> {
          if (causeLasts && rows.size() > 1) {
            cause.run();
          }
          return rows;
        });
    return new JobPlan(pipeline, false, List.of());
  }
}
