package dev.tufa.storage.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.job.Problem;
import dev.tufa.storage.log.Retention;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest {
  @TempDir Path root;

  private static void startJobs(Plant plant, long snapshotEvery) {
    for (String name : List.of("first", "second")) {
      plant.job(name).start(Tally.factory(), Plant.snapshotEvery(snapshotEvery));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void crashesRepeatLoseAndChangeNothing(int seed) {
    Random random = new Random(seed);
    Path folder = root.resolve("0");
    Plant plant = Plant.at(folder);
    plant.derive("first", "in");
    plant.derive("second", "first");
    startJobs(plant, 20);
    for (int crash = 1; crash <= 12; crash++) {
      for (int i = random.nextInt(60); i > 0; i--) {
        plant.millis.addAndGet(random.nextInt(8) == 0 ? random.nextInt(1500) : 0);
        plant.add(
            crash * 100L - i - random.nextInt(9),
            "k" + random.nextInt(crash * 9),
            random.nextInt(20));
        if (random.nextInt(50) == 0) {
          plant.job(random.nextBoolean() ? "first" : "second").command("clear");
        }
      }
      List<String> first = plant.rows("first");
      List<String> second = plant.rows("second");
      List<Problem> problems = plant.job("first").problems();
      Path next = root.resolve("" + crash);
      Plant survivor = plant.crashImage(folder, next);
      plant.close();
      plant = survivor;
      folder = next;
      startJobs(plant, 1 + random.nextInt(1 << random.nextInt(9)));
      assertThat(plant.rows("second")).isEqualTo(second);
      assertThat(plant.rows("first")).isEqualTo(first);
      assertThat(plant.job("first").problems()).isEqualTo(problems);
    }
    // A replacement by the same rule goes over the whole log unbroken, so its state must agree.
    try (Plant unbroken = plant.crashImage(folder, root.resolve("unbroken"));
        Plant broken = plant) {
      startJobs(unbroken, 1000);
      unbroken.derive("first", "in").start(Tally.factory(), JobOptions.DEFAULT);
      unbroken.derive("second", "first").start(Tally.factory(), JobOptions.DEFAULT);
      for (Plant each : List.of(unbroken, broken)) {
        each.millis.addAndGet(250); // Past the ticks that the replacements wrote.
        each.addMany(500, 100);
      }
      assertThat(broken.rows("second")).hasSizeGreaterThan(100).isEqualTo(unbroken.rows("second"));
      assertThat(broken.job("first").problems()).isEqualTo(unbroken.job("first").problems());
    }
  }

  @Test
  void aRestartReplaysOnlyTheRowsSinceTheLastSnapshot() {
    try (Plant plant = Plant.at(root.resolve("a"))) {
      plant.derive("out", "in").start(Tally.factory(), Plant.snapshotEvery(1000));
      plant.addMany(5000, 10);
      plant.addMany(300, 10);
      List<String> expected = plant.rows("out");
      assertThat(plant.job("out").stats().snapshotOffset()).isEqualTo(5000);
      try (Plant survivor = plant.crashImage(root.resolve("a"), root.resolve("b"))) {
        AtomicLong rowsSeen = new AtomicLong();
        survivor.job("out").start(Tally.factory(5, rowsSeen), JobOptions.DEFAULT);
        assertThat(survivor.rows("out")).isEqualTo(expected);
        assertThat(rowsSeen).hasValue(300);
        assertThat(survivor.job("out").stats().rowCount()).isEqualTo(5300);
      }
    }
  }

  @Test
  void aSnapshotIsTakenByTimeAndCostsWhatChanged() throws SQLException {
    try (Plant plant = Plant.at(root)) {
      plant.derive("out", "in").start(Tally.factory(), JobOptions.DEFAULT);
      plant.addMany(60_000, 60_000);
      plant.millis.addAndGet(1000);
      plant.rows("out");
      for (int keys : new int[] {1, 3}) {
        plant.addMany(3, keys);
        plant.rows("out");
        long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
        while (!Objects.equals(
            plant.job("out").stats().snapshotOffset(), plant.log("in").endOffset())) {
          assertThat(deadline - System.nanoTime()).as("time left for a snapshot").isPositive();
          // The clock runs on, as a real one does, in case this round comes too soon after the
          // last.
          plant.millis.addAndGet(10_000);
          plant.store.maintain();
        }
      }
    }
    assertThat(sql("SELECT sum(length(body)) FROM blobs WHERE series < 0 AND major = 1"))
        .isGreaterThan(2_000_000);
    assertThat(sql("SELECT sum(length(body)) FROM blobs WHERE series < 0 AND major > 1"))
        .isBetween(1L, 1000L);
    try (Plant plant = Plant.at(root)) {
      plant.job("out").start(Tally.factory(), JobOptions.DEFAULT);
      plant.rows("out");
      assertThat(plant.job("out").stats().keyCount()).isEqualTo(60_000);
    }
  }

  private long sql(String sql) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:" + root.resolve("tufa.db"));
        Statement statement = connection.createStatement()) {
      return statement.execute(sql)
          ? statement.getResultSet().getLong(1)
          : statement.getUpdateCount();
    }
  }

  /** Leaves several snapshots, and only the rows that they need. */
  private void runWithRetention(int rounds) {
    try (Plant plant = Plant.at(root)) {
      plant.derive("out", "in").start(Tally.factory(), Plant.snapshotEvery(300));
      for (int i = 0; i < rounds; i++) {
        plant.addMany(300, 1);
        plant.rows("out");
      }
      plant.job("out").stats();
      long held = plant.log("in").holds().position(plant.entry("out").id()).orElseThrow().offset();
      assertThat(held).isPositive();
      // A stopped job takes no more snapshots for retention's sake.
      plant.job("out").suspend();
      plant.log("in").setRetention(new Retention(0, 0));
      plant.store.maintain();
      assertThat(plant.log("in").startOffset()).isEqualTo(held);
    }
  }

  @ParameterizedTest
  @CsvSource({"5, 5, 1200", "6, 6, 1500", "6, 5, 1200"})
  void aDamagedSnapshotGivesWayToTheOneBeforeIt(int rounds, int damaged, long offset)
      throws SQLException {
    runWithRetention(rounds);
    assertThat(
            sql(
                "UPDATE blobs SET body = x'00' WHERE series < 0 AND minor = 1 AND major = "
                    + damaged))
        .isEqualTo(1);
    for (int restart = 1; restart <= 2; restart++) {
      try (Plant plant = Plant.at(root)) {
        plant.job("out").start(Tally.factory(), JobOptions.DEFAULT);
        plant.addMany(5, 1);
        assertThat(plant.rows("out"))
            .hasSize(rounds * 60 + restart)
            .endsWith("k0=" + (rounds * 300 + 5 * restart));
        assertThat(plant.job("out").stats().lastError())
            .isEqualTo(
                restart == 2
                    ? null
                    : "The newest snapshot is damaged. It went back to the one at offset "
                        + offset
                        + ".");
      }
    }
  }

  @Test
  void aSnapshotOfAnotherDefinitionIsNeverUsed() {
    try (Plant plant = Plant.at(root)) {
      plant.derive("out", "in").start(Tally.factory(), JobOptions.DEFAULT);
      plant.addMany(7, 1);
      plant.rows("out");
    }
    try (Plant plant = Plant.at(root)) {
      AtomicLong rowsSeen = new AtomicLong();
      plant.job("out").start(Tally.factory(2, rowsSeen), JobOptions.DEFAULT);
      plant.addMany(1, 1);
      assertThat(plant.rows("out")).containsExactly("k0=5", "k0=8");
      assertThat(rowsSeen).hasValue(8);
      assertThat(plant.job("out").stats().lastError()).contains("another definition", "first row");
    }
  }

  @Test
  void withNoWayBackTheJobStopsAndSaysWhatToDo() throws SQLException {
    runWithRetention(6);
    sql("UPDATE blobs SET body = x'00' WHERE series < 0");
    try (Plant plant = Plant.at(root)) {
      plant.job("out").start(Tally.factory(), JobOptions.DEFAULT);
      assertThat(plant.store.catchUp(plant.log("out"), () -> false).orElseThrow())
          .contains("damaged", "CREATE OR REPLACE");
      plant.derive("out", "in").start(Tally.factory(), JobOptions.DEFAULT);
      assertThat(plant.rows("out")).hasSize(360);
    }
  }

  @Test
  void theCatalogAndRejectedMessagesOutlastARestart() {
    Definition changed = Plant.named("source").withProperties(Map.of("port", "9100"));
    try (Plant plant = Plant.at(root)) {
      CatalogEntry source = plant.store.put(null, Plant.named("source"), null);
      plant.store.drop(plant.store.put(null, Plant.named("gone"), LogSpec.stream(Tally.SCHEMA, 0)));
      plant.store.reject(plant.store.update(source, changed), "{", "Cut short");
    }
    try (Plant plant = Plant.at(root)) {
      assertThat(plant.store.entries().stream().map(CatalogEntry::definition))
          .containsExactly(Plant.named("in"), changed);
      assertThat(plant.store.problems(plant.entry("source")).stream().map(Problem::cause))
          .containsExactly("Cut short");
    }
  }
}
