package dev.tufa.storage.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.storage.log.Retention;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills a process that does nothing but append, compact and trim. Every fifth kill begins anew, on
 * a folder of format 1. {@code -Dtufa.kills=200} makes a long run of it.
 */
class CompactionKillTest {
  private static final int KILLS = Integer.getInteger("tufa.kills", 5);
  private static final int OLD_ROWS = 30_000;
  private static final int KEPT_BYTES = 20_000;

  @TempDir Path root;

  /** Prints the end of "in" and of "brief", and the rounds of upkeep, after each append. */
  public static void main(String[] arguments) {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    Plant plant = Plant.at(Path.of(arguments[0]));
    startJob(plant);
    StreamLog brief = plant.log("brief");
    brief.setRetention(new Retention(Long.MAX_VALUE, KEPT_BYTES));
    AtomicInteger upkeeps = new AtomicInteger();
    new Thread(
            () -> {
              while (true) {
                List.of("in", "out", "brief").forEach(name -> plant.log(name).compact());
                plant.store.maintain();
                upkeeps.incrementAndGet();
              }
            })
        .start();
    Random random = new Random(plant.log("in").endOffset());
    while (true) {
      plant.millis.addAndGet(random.nextInt(300));
      long end = plant.addNoise(1 + random.nextInt(60)).endOffset();
      Batch rows = Plant.noise(brief.endOffset(), 1 + random.nextInt(300));
      System.out.println(end + " " + brief.append(List.of(rows)).endOffset() + " " + upkeeps);
      LockSupport.parkNanos(2_000_000);
    }
  }

  private static void startJob(Plant plant) {
    if (plant.entry("brief") == null) {
      plant.store.put(null, Plant.named("brief"), LogSpec.stream(Tally.SCHEMA, 0));
    }
    (plant.entry("out") == null ? plant.derive("out", "in") : plant.job("out"))
        .start(Tally.factory(), Plant.snapshotEvery(5000));
  }

  @Test
  @Timeout(value = 3, unit = TimeUnit.HOURS)
  void noKillLosesARowOrLeavesAFileBehind() throws Exception {
    Random random = new Random(Long.getLong("tufa.seed", 1));
    int leftOrphans = 0;
    int inMigration = 0;
    int afterTrims = 0;
    for (int kill = 0; kill < KILLS; kill++) {
      Path data = root.resolve("data" + kill / 5);
      if (kill % 5 == 0) {
        Plant.writeFormatOne(data, 30, OLD_ROWS / 30);
      }
      String[] acknowledged = runAndKill(data, kill % 5, random);
      // The next process must meet the folder as the kill left it.
      Path copy = Plant.copy(data, root.resolve("copy" + kill));
      List<Path> left = Plant.columnFiles(copy);
      try (Plant plant = Plant.at(copy);
          Plant unbroken = Plant.at(null)) {
        leftOrphans += left.stream().allMatch(Files::exists) ? 0 : 1;
        StreamLog in = plant.log("in");
        inMigration += in.compactedOffset() < OLD_ROWS ? 1 : 0;
        assertThat(Plant.countNoise(in.history()))
            .isEqualTo(in.endOffset())
            .isGreaterThanOrEqualTo(Long.parseLong(acknowledged[0]));
        StreamLog brief = plant.log("brief");
        assertThat(brief.startOffset() + Plant.countNoise(brief.history()))
            .isGreaterThanOrEqualTo(Long.parseLong(acknowledged[1]));
        if (brief.startOffset() > 0) {
          afterTrims++;
          assertThat(brief.sizeBytes()).isGreaterThan(KEPT_BYTES * 9 / 10);
        }
        startJob(plant);
        startJob(unbroken);
        for (var reader = in.read(0); reader.hasNext(); ) {
          var entry = reader.poll();
          unbroken.millis.set(entry.clock());
          unbroken.log("in").append(List.of(entry.rows()));
        }
        assertThat(totals(plant)).isNotEmpty().isEqualTo(totals(unbroken));
        plant.store.maintain();
        assertThat(Plant.bytesIn(copy.resolve("columns")))
            .isEqualTo(in.sizeBytes() + brief.sizeBytes() + plant.log("out").sizeBytes());
      }
    }
    System.out.printf(
        "%d kills: %d left a file that no commit named, %d fell in a migration, %d in retention%n",
        KILLS, leftOrphans, inMigration, afterTrims);
  }

  private static List<String> totals(Plant plant) {
    plant.millis.addAndGet(100_000);
    plant.log("in").tick();
    return plant.rows("out");
  }

  /**
   * Kills it soon after so many rounds of upkeep, and returns the last line that the process wrote.
   */
  private String[] runAndKill(Path data, int upkeeps, Random random) throws IOException {
    Path errors = root.resolve("errors");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + root,
                "-cp",
                System.getProperty("java.class.path"),
                CompactionKillTest.class.getName(),
                data.toString())
            .redirectError(errors.toFile())
            .start();
    try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
      String last = null;
      for (int left = 1 + random.nextInt(upkeeps == 0 ? 8 : 40); left > 0; ) {
        last = lines.readLine();
        assertThat(last).as(Files.readString(errors)).isNotNull();
        left -= Integer.parseInt(last.split(" ", 3)[2]) >= upkeeps ? 1 : 0;
      }
      LockSupport.parkNanos(random.nextInt(20_000_000));
      process.toHandle().destroyForcibly(); // Unlike the process's own method, it keeps the pipe.
      last = lines.lines().reduce(last, (before, line) -> line);
      assertThat(errors).content().doesNotContain("Exception", "failed", "uncompacted");
      return last.split(" ");
    } finally {
      process.destroyForcibly().onExit().join();
    }
  }
}
