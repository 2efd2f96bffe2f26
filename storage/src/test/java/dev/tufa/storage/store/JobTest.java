package dev.tufa.storage.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.Retention;
import dev.tufa.storage.log.StreamLog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(booleans = {false, true})
class JobTest {
  @Parameter boolean durable;
  @TempDir Path folder;
  private Plant plant;

  @BeforeEach
  void open() {
    plant = Plant.at(durable ? folder : null);
  }

  @AfterEach
  void close() {
    plant.close();
  }

  private Job start(String name, String source) {
    Job job = plant.derive(name, source);
    job.start(Tally.factory(), JobOptions.DEFAULT);
    return job;
  }

  @Test
  void outputReachesASubscriberWithNobodyDrivingTheJob() {
    LogReader subscriber = start("out", "in").output().readFromEnd();
    plant.add(1, "a", 5);
    assertThat(subscriber.poll(60_000).rows().size()).isEqualTo(1);
    plant.millis.addAndGet(1000);
    assertThat(subscriber.poll(60_000).rows().longs(2).values[0]).isEqualTo(-5);
  }

  @Test
  void aTimerOfAStackedJobFiresThoughItsSourceIsSilent() {
    start("first", "in");
    start("second", "first");
    start("sibling", "in");
    plant.add(1, "a", 1);
    assertThat(plant.rows("second")).isEmpty();
    plant.millis.addAndGet(1000);
    assertThat(plant.rows("first")).containsExactly("a=-1");
    assertThat(plant.rows("second")).isEmpty();
    assertThat(plant.rows("sibling")).containsExactly("a=-1");
    LogPosition siblingEnd = plant.log("sibling").end();
    plant.millis.addAndGet(1000);
    assertThat(plant.rows("second")).containsExactly("a=1");
    assertThat(plant.rows("sibling")).hasSize(1);
    assertThat(plant.log("sibling").end()).isEqualTo(siblingEnd);
  }

  @Test
  void aFactoryThatIsNotReadyIsAskedAgainWhenRowsCome() {
    StreamLog in = plant.log("in");
    plant
        .derive("out", "in")
        .start(
            facts -> in.endOffset() == 0 ? null : Tally.factory().create(facts),
            JobOptions.DEFAULT);
    assertThat(plant.rows("out")).isEmpty();
    plant.add(1, "a", 5);
    assertThat(plant.rows("out")).containsExactly("a=5");
  }

  @Test
  void aReplacementWarmsUpSilentlyAndKeepsItsSubscribers() {
    LogReader subscriber = start("out", "in").output().read(1);
    plant.addMany(7, 1);
    plant.derive("out", "in").start(Tally.factory(2, new AtomicLong()), JobOptions.DEFAULT);
    plant.addMany(3, 1);
    assertThat(plant.rows("out")).containsExactly("k0=5", "k0=8", "k0=10");
    assertThat(subscriber.poll(60_000).firstOffset()).isEqualTo(1);
  }

  @Test
  void aReplacementWithOtherColumnsJudgesThePastAnewAtLaterOffsets() {
    start("out", "in");
    plant.addMany(11, 1);
    LogSpec other = LogSpec.derived(Tally.SCHEMA, -1, plant.log("in"));
    CatalogEntry entry = plant.store.put(plant.entry("out"), Plant.named("out"), other);
    plant.store.job(entry).start(Tally.factory(), JobOptions.DEFAULT);
    plant.addMany(4, 1);
    assertThat(plant.rows("out")).containsExactly("k0=5", "k0=10", "k0=15");
    assertThat(plant.log("out").startOffset()).isEqualTo(2);
  }

  @Test
  void aLogThatAJobReadsCannotBeDroppedNorFedByItself() {
    start("first", "in");
    start("second", "first");
    assertThatThrownBy(() -> plant.store.drop(plant.entry("in")))
        .hasMessage("'in' is read by 'first'. Drop that first.");
    assertThatThrownBy(() -> plant.derive("first", "second"))
        .hasMessageContaining("its own output");
  }

  @Test
  void lateAndFailedRowsAreListedOnceAndTheAppendHearsOfIt() {
    Job job = start("out", "in");
    assertThat(plant.store.lateWarnings(plant.log("in"), plant.add(10, "a", 13))).isEmpty();
    assertThat(plant.store.lateWarnings(plant.log("in"), plant.add(9, "a", 1)))
        .containsExactly("1 row came too late for the windows of 'out'. See sys.late_rows.");
    assertThat(job.problems().stream().map(p -> p.kind() + " " + p.offset() + " " + p.time()))
        .containsExactly("LATE 1 9", "REJECTED 0 10");
    plant.add(1_000_000, "k0", 1);
    assertThat(plant.store.lateWarnings(plant.log("in"), plant.addMany(5000, 1)).get(0))
        .startsWith("1000 or more rows");
    assertThat(job.stats().lateCount()).isEqualTo(5001);
    assertThat(job.problems()).hasSize(1001);
  }

  @Test
  void aJobPastALimitStopsAloneKeepsItsRowsAndResumes() {
    start("free", "in");
    Job job = plant.derive("bound", "in");
    job.start(
        Tally.factory(),
        new JobOptions(JobOptions.AUTOMATIC, 50, 1000, Long.MAX_VALUE, Retention.FOREVER));
    plant.addMany(1000, 100);
    plant.addMany(1000, 100);
    assertThat(plant.store.catchUp(job.output(), () -> false).orElseThrow())
        .contains("'bound' has stopped", "more than 50 keys");
    assertThat(job.stats().status()).isEqualTo("stopped");
    plant.log("in").setRetention(new Retention(0, 0));
    plant.store.maintain();
    job.configure(JobOptions.DEFAULT);
    assertThat(plant.rows("bound")).hasSize(400).isEqualTo(plant.rows("free"));
    assertThat(job.stats().lastError()).isNull();
    plant.store.maintain();
    assertThat(plant.log("in").startOffset()).isEqualTo(2000);
  }

  @Test
  void aThousandJobsFollowOneStream() {
    StreamLog in = plant.log("in");
    List<Job> jobs = new ArrayList<>();
    for (int i = 0; i < (durable ? 50 : 1000); i++) {
      LogSpec spec = LogSpec.derived(Tally.SCHEMA, 0, in);
      jobs.add(plant.store.job(plant.store.put(null, Plant.named("j" + i), spec)));
      jobs.get(i).start(Tally.factory(), JobOptions.DEFAULT);
    }
    for (int i = 0; i < 50; i++) {
      plant.addMany(1, 1);
    }
    for (Job job : jobs) {
      assertThat(awaitOffset(job.output(), 9)).isTrue();
    }
  }

  private static boolean awaitOffset(StreamLog log, long offset) {
    LogReader reader = log.read(offset);
    while (log.endOffset() <= offset) {
      reader.poll(100);
    }
    return log.endOffset() == offset + 1;
  }
}
