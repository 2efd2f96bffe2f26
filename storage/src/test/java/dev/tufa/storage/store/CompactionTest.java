package dev.tufa.storage.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.storage.column.ColumnFile;
import dev.tufa.storage.log.HistoryReader;
import dev.tufa.storage.log.Interruption;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.Retention;
import dev.tufa.storage.log.StreamLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest {
  @TempDir Path root;

  /** All that a follower learns, however the rows are batched. */
  private static List<String> transcript(LogReader reader) {
    List<String> lines = new ArrayList<>();
    long clock = reader.position().clock();
    for (LogEntry entry = reader.poll(); entry != null; entry = reader.poll()) {
      if (entry.clock() != clock || entry.signal() != null) {
        lines.add(entry.firstOffset() + " at " + entry.clock() + ": " + entry.signal());
      }
      clock = entry.clock();
      for (int row = 0; row < entry.rows().size(); row++) {
        lines.add(
            "%s %s %s %s"
                .formatted(
                    entry.firstOffset() + row,
                    entry.rows().column(0).get(row),
                    entry.rows().column(1).get(row),
                    entry.rows().column(2).get(row)));
      }
    }
    return lines;
  }

  private static List<String> transcript(StreamLog log) {
    return transcript(log.read(log.start()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aReplayFromFilesMeetsWhatTheLiveReaderMet(int seed) {
    Random random = new Random(seed);
    List<String> names = List.of("in", "out", "outer");
    List<List<String>> seen = names.stream().<List<String>>map(name -> new ArrayList<>()).toList();
    try (Plant plant = Plant.at(root)) {
      plant.derive("out", "in").start(Tally.factory(), Plant.snapshotEvery(500));
      plant.derive("outer", "out").start(Tally.factory(), Plant.snapshotEvery(500));
      List<LogReader> live = names.stream().map(name -> plant.log(name).read(0)).toList();
      for (int step = 0; step < 250; step++) {
        act(plant, random);
        if (random.nextInt(12) == 0 || step == 249) {
          plant.store.catchUp(plant.log("outer"), () -> false);
          for (int i = 0; i < names.size(); i++) {
            seen.get(i).addAll(transcript(live.get(i)));
          }
          plant.log(names.get(random.nextInt(3))).compact();
        }
      }
      names.forEach(name -> plant.log(name).compact());
    }
    try (Plant plant = Plant.at(root)) {
      for (int i = 0; i < names.size(); i++) {
        StreamLog log = plant.log(names.get(i));
        assertThat(log.compactedOffset()).isPositive().isEqualTo(log.endOffset());
        assertThat(transcript(log)).startsWith(seen.get(i).toArray(String[]::new));
      }
      assertThat(seen.get(0)).anyMatch(line -> line.contains("Outage"));
      assertThat(seen.get(1)).anyMatch(line -> line.contains("clear"));
    }
  }

  private static void act(Plant plant, Random random) {
    plant.millis.addAndGet(random.nextInt(3) * 300L);
    switch (random.nextInt(12)) {
      case 0 -> plant.log("outer").tick();
      case 1 -> plant.job("outer").command("clear");
      case 2 -> {
        Interruption outage = plant.log("in").interrupt();
        plant.millis.addAndGet(2000);
        outage.close();
      }
      case 3 -> plant.addMany(random.nextInt(600), 9);
      default -> plant.addMany(1 + random.nextInt(5), 3);
    }
  }

  @Test
  void aTrickleEndsAsSmallAsABulkLoadAndTheDatabaseShrinks() throws IOException {
    int rows = 150_000;
    try (Plant bulk = Plant.at(root.resolve("bulk"));
        Plant trickle = Plant.at(root.resolve("trickle"))) {
      bulk.addNoise(rows);
      bulk.log("in").compact();
      for (int i = 1; i <= 300; i++) {
        trickle.millis.addAndGet(10_000);
        trickle.addNoise(rows / 300);
        if (i % 25 == 0) {
          trickle.log("in").compact();
        }
      }
      assertThat(bulk.log("in").sizeBytes()).isBetween(8L * rows, 9L * rows);
      assertThat(trickle.log("in").sizeBytes()).isLessThan(bulk.log("in").sizeBytes() * 101 / 100);
      assertThat(Plant.bytesIn(root.resolve("trickle/columns")))
          .isEqualTo(trickle.log("in").sizeBytes());
    }
    assertThat(Files.size(root.resolve("trickle/tufa.db"))).isLessThan(200_000);
  }

  @Test
  void aStopCompactsWhatIsWorthAFile() {
    try (Plant plant = Plant.at(root)) {
      plant.addNoise(20_000);
    }
    try (Plant plant = Plant.at(root)) {
      assertThat(plant.log("in").compactedOffset()).isEqualTo(20_000);
    }
  }

  @Test
  void smallFilesAreMergedUnderAReaderThatHoldsThem() throws IOException {
    try (Plant plant = Plant.at(root)) {
      StreamLog log = plant.log("in");
      plant.addNoise(140_000);
      log.compact();
      plant.addNoise(10);
      HistoryReader query = log.history(5, Long.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE);
      List<ColumnFile> held = query.takeFiles();
      assertThat(query.nextOffset()).isEqualTo(140_000);
      for (int i = 0; i < 7; i++) {
        plant.addNoise(140_000);
        log.compact();
      }
      assertThat(Plant.columnFiles(root)).hasSize(1).doesNotContain(held.get(0).path());
      held.get(0).verify();
      held.get(0).close();
      assertThat(Plant.rows(query)).hasSize(10);
      assertThat(Plant.countNoise(log.history())).isEqualTo(8 * 140_000 + 10);
      assertThat(log.history(-1, Long.MAX_VALUE, -9, -1).takeFiles()).isEmpty();
    }
  }

  @Test
  void queriesFollowersAndBackupsGoOnWhileRowsMove() {
    Path data = root.resolve("data");
    try (Plant plant = Plant.at(data)) {
      StreamLog log = plant.log("in");
      AtomicBoolean isDone = new AtomicBoolean();
      LogReader follower = log.read(0);
      CompletableFuture<?>[] others =
          Stream.<Runnable>of(
                  log::compact,
                  () -> plant.addNoise(log.endOffset() < 40_000 ? 7 : 0),
                  () ->
                      assertThat(log.endOffset())
                          .isLessThanOrEqualTo(Plant.countNoise(log.history())),
                  () -> {
                    long next = follower.position().offset();
                    LogEntry entry = follower.poll(5);
                    if (entry != null) {
                      Plant.requireNoise(entry, next);
                    }
                  })
              .map(
                  task ->
                      CompletableFuture.runAsync(
                          () -> {
                            while (!isDone.get()) {
                              task.run();
                            }
                          },
                          work -> new Thread(work).start()))
              .toArray(CompletableFuture<?>[]::new);
      try {
        for (int i = 0; i < 8; i++) {
          long before = log.endOffset();
          try (Plant copy = plant.crashImage(data, root.resolve("copy" + i))) {
            assertThat(Plant.countNoise(copy.log("in").history())).isGreaterThanOrEqualTo(before);
          }
        }
      } finally {
        isDone.set(true);
        CompletableFuture.allOf(others).join();
      }
    }
  }

  @Test
  void anAgeEndsInsideAFileWhichIsCutOnceMostOfItIsGone() throws IOException {
    try (Plant plant = Plant.at(root)) {
      for (int minute = 0; minute < 10; minute++) {
        plant.addNoise(1000);
        plant.millis.addAndGet(60_000);
      }
      StreamLog log = plant.log("in");
      log.compact();
      long whole = log.sizeBytes();
      log.setRetention(new Retention(7 * 60_000, Long.MAX_VALUE));
      plant.store.maintain();
      assertThat(log.startOffset()).isEqualTo(3000);
      assertThat(Plant.countNoise(log.history())).isEqualTo(7000);
      assertThatThrownBy(() -> log.read(2999)).hasMessageContaining("The oldest offset is 3000");
      plant.millis.addAndGet(5 * 60_000);
      plant.store.maintain();
      assertThat(Plant.countNoise(log.history())).isEqualTo(2000);
      assertThat(Plant.bytesIn(root.resolve("columns"))).isLessThan(whole / 4);
      plant.millis.addAndGet(5 * 60_000);
      plant.store.maintain();
      assertThat(Plant.columnFiles(root)).isEmpty();
      assertThat(log.sizeBytes()).isZero();
    }
  }

  @Test
  void rowsThatAreYetToBeCompactedPushNoOlderOnesOut() {
    try (Plant plant = Plant.at(root)) {
      plant.log("in").setRetention(new Retention(Long.MAX_VALUE, 1_000_000));
      plant.addNoise(20_000);
      plant.log("in").compact();
      plant.addNoise(90_000);
      plant.store.maintain();
      assertThat(plant.log("in").startOffset()).isZero();
    }
  }

  @Test
  void aDropDuringACompactionLeavesNoFile() throws IOException {
    try (Plant plant = Plant.at(root)) {
      for (int round = 0; round < 8; round++) {
        plant.addNoise(2000);
        CompletableFuture<Void> compaction = CompletableFuture.runAsync(plant.log("in")::compact);
        while (Files.notExists(root.resolve("columns"))
            || root.resolve("columns").toFile().list().length == 0) {
          assertThat(compaction).isNotCompletedExceptionally();
          LockSupport.parkNanos(50_000);
        }
        plant.store.drop(plant.entry("in"));
        compaction.join();
        assertThat(Plant.columnFiles(root)).isEmpty();
        plant.store.put(null, Plant.named("in"), LogSpec.stream(Tally.SCHEMA, 0));
      }
    }
  }

  @Test
  void aStartRemovesWhatAKillLeftAndADropRemovesTheRest() throws IOException {
    Path folder = root.resolve("data");
    Path replaced;
    try (Plant plant = Plant.at(folder)) {
      plant.addNoise(100);
      plant.log("in").compact();
      replaced = Plant.columnFiles(folder).get(0);
      Files.copy(replaced, root.resolve("replaced"));
      plant.addNoise(100);
      plant.log("in").compact();
    }
    List<Path> named = Plant.columnFiles(folder);
    Files.move(root.resolve("replaced"), replaced);
    Files.write(replaced.resolveSibling("2-0-abc.col"), new byte[100]);
    try (Plant plant = Plant.at(folder)) {
      assertThat(Plant.columnFiles(folder)).isEqualTo(named);
      assertThat(Plant.countNoise(plant.log("in").history())).isEqualTo(200);
      plant.store.drop(plant.entry("in"));
      assertThat(Plant.columnFiles(folder)).isEmpty();
    }
  }
}
