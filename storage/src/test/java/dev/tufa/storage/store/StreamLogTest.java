package dev.tufa.storage.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.storage.log.Appended;
import dev.tufa.storage.log.HistoryReader;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.ReadPosition;
import dev.tufa.storage.log.Retention;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(booleans = {false, true})
class StreamLogTest {
  @Parameter boolean durable;
  @TempDir Path folder;
  private Plant plant;
  private StreamLog log;

  @BeforeEach
  void open() {
    plant = Plant.at(durable ? folder : null);
    log = plant.log("in");
  }

  @AfterEach
  void close() {
    plant.close();
  }

  private void restartIfDurable() {
    if (durable) {
      close();
      open();
    }
  }

  private static List<LogEntry> drain(LogReader reader) {
    return Stream.generate(reader::poll).takeWhile(Objects::nonNull).toList();
  }

  @Test
  void aReaderFromAnyOffsetSeesEachLaterRowOnceWithItsClock() {
    Random random = new Random(1);
    List<Long> clocks = new ArrayList<>();
    for (int i = 0; i < 150; i++) {
      plant.millis.addAndGet(random.nextInt(4) == 0 ? random.nextInt(900) - 200 : 0);
      int count = random.nextInt(40) == 0 ? 300 : 1 + random.nextInt(3);
      clocks.addAll(Collections.nCopies(count, plant.addMany(count, 7).clock()));
    }
    assertThat(clocks).isSorted();
    restartIfDurable();
    for (int from = 0; from <= clocks.size(); from += 1 + random.nextInt(30)) {
      List<Long> seen = new ArrayList<>();
      for (LogEntry entry : drain(log.read(from))) {
        for (int row = 0; row < entry.rows().size(); row++) {
          assertThat(entry.rows().longs(0).values[row]).isEqualTo(from + seen.size());
          seen.add(entry.clock());
        }
      }
      assertThat(seen).isEqualTo(clocks.subList(from, clocks.size()));
    }
  }

  @Test
  void oneRowAppendsAreCoalesced() throws IOException {
    for (int i = 0; i < 700; i++) {
      plant.addMany(1, 3);
    }
    restartIfDurable();
    assertThat(drain(log.read(0))).hasSizeLessThan(40);
    assertThat(plant.rows("in")).hasSize(700);
  }

  @Test
  void concurrentAppendsEachGetTheirOwnOffsets() {
    List<Appended> results =
        IntStream.range(0, 200)
            .parallel()
            .mapToObj(i -> log.append(List.of(Plant.batch(i, 1, 1000), Plant.batch(i, 1, 1000))))
            .toList();
    restartIfDurable();
    List<String> rows = plant.rows("in");
    for (int i = 0; i < results.size(); i++) {
      assertThat(rows.subList((int) results.get(i).firstOffset(), (int) results.get(i).endOffset()))
          .containsExactly("k" + i + "=1", "k" + i + "=1");
    }
  }

  @Test
  void aFailedAppendStoresNeitherRowsNorMarks() {
    log.append(List.of(Plant.batch(0, 2, 1)), Map.of("p0", "2", "p1", "0"));
    Iterable<Batch> failing = () -> Stream.of(5, 0).map(keys -> Plant.batch(0, 3, keys)).iterator();
    assertThatThrownBy(() -> log.append(failing, Map.of("p0", "9")))
        .isInstanceOf(ArithmeticException.class);
    assertThat(log.append(List.of(Plant.batch(2, 1, 1)), Map.of("p1", "")).firstOffset())
        .isEqualTo(2);
    restartIfDurable();
    assertThat(plant.rows("in")).hasSize(3);
    assertThat(log.marks()).isEqualTo(Map.of("p0", "2"));
  }

  @Test
  void historyEndsWhereItBeganAndSkipsBatchesOutsideItsRanges() {
    for (int i = 0; i < 5; i++) {
      plant.addMany(1000, 3);
    }
    restartIfDurable();
    HistoryReader all = log.history();
    assertThat(Plant.rows(log.history(-1, Long.MAX_VALUE, 1500, 2500))).hasSize(2000);
    assertThat(Plant.rows(log.history(990, 1010, Long.MIN_VALUE, Long.MAX_VALUE))).hasSize(20);
    assertThat(log.isOrdered()).isTrue();
    plant.add(1600, "back", 1);
    assertThat(log.isOrdered()).isFalse();
    assertThat(Plant.rows(log.history(-1, Long.MAX_VALUE, 1500, 1700))).hasSize(1001);
    assertThat(Plant.rows(all)).hasSize(5000);
  }

  @Test
  void aLargeBatchIsHandedOutInPieces() {
    plant.addMany(100_000, 10);
    assertThat(drain(log.read(0)).stream().map(entry -> entry.rows().size()))
        .containsExactly(25_000, 25_000, 25_000, 25_000);
  }

  @Test
  void aTickIsWrittenOnlyWhenAskedForAndDue() {
    plant.add(1, "a", 1);
    LogReader reader = log.readFromEnd();
    log.requestTick(plant.millis.get() + 5000);
    plant.millis.addAndGet(4000);
    plant.store.maintain();
    assertThat(reader.poll()).isNull();
    plant.millis.addAndGet(1000);
    assertThat(reader.poll(60_000).clock()).isEqualTo(plant.millis.get());
  }

  @Test
  void aFreshClockPartsTheRowsBeforeItFromThoseAfter() {
    StreamLog table =
        plant.store.log(plant.store.put(null, Plant.named("t"), LogSpec.stream(Tally.SCHEMA, -1)));
    long before = plant.add(1, "a", 1).clock();
    long change = table.appendAtFreshClock(table.layout(), List.of(Plant.batch(0, 1, 1))).clock();
    assertThat(change).isGreaterThan(before);
    restartIfDurable();
    assertThat(plant.add(2, "a", 1).clock()).isEqualTo(change);
  }

  @Test
  void aWaitingReaderLearnsThatItsLogWasDropped() {
    LogReader reader = log.readFromEnd();
    CompletableFuture<LogEntry> waiting = CompletableFuture.supplyAsync(() -> reader.poll(60_000));
    plant.store.drop(plant.entry("in"));
    assertThatThrownBy(waiting::join).hasMessageContaining("'in' was dropped");
  }

  @Test
  void retentionByAgeStopsAtASavedPositionAndNamesTheOldestOffset() {
    CatalogEntry sink = plant.store.put(null, Plant.named("sink"), null);
    for (int i = 0; i < 4; i++) {
      plant.addMany(1000, 3);
    }
    log.holds().savePosition(sink.id(), 2000, "note");
    restartIfDurable();
    LogReader slow = log.read(0);
    log.setRetention(new Retention(60_000, Long.MAX_VALUE));
    plant.store.maintain();
    assertThat(log.startOffset()).isZero();
    plant.millis.addAndGet(61_000);
    plant.store.maintain();
    assertThat(log.holds().position(sink.id())).contains(new ReadPosition(2000, "note"));
    assertThatThrownBy(slow::poll).hasMessageContaining("The oldest offset is 2000");
    assertThatThrownBy(() -> log.read(1999)).hasMessageContaining("The oldest offset is 2000");
    plant.store.drop(sink);
    plant.store.maintain();
    restartIfDurable();
    assertThat(plant.rows("in")).isEmpty();
    assertThat(plant.addMany(1, 1).firstOffset()).isEqualTo(4000);
  }

  @Test
  void retentionBySizeWaitsForAQueryAndGivesSpaceBack() throws IOException {
    log.setRetention(new Retention(Long.MAX_VALUE, Long.MAX_VALUE - 1));
    for (int i = 0; i < 30; i++) {
      plant.addNoise(30_000);
    }
    HistoryReader query = log.history(-1, 60_000, Long.MIN_VALUE, Long.MAX_VALUE);
    log.setRetention(new Retention(Long.MAX_VALUE, 3_000_000));
    plant.store.maintain();
    assertThat(Plant.rows(query)).hasSize(60_000);
    plant.store.maintain();
    assertThat(log.sizeBytes()).isBetween(3_000_000L, 4_000_000L);
    assertThat(plant.rows("in")).hasSize((int) (900_000 - log.startOffset()));
    assertThat(Plant.bytesIn(folder)).isLessThan(log.sizeBytes() + 500_000);
  }
}
