package dev.tufa.formats.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are split on one thread and decoded on another, or that are too large to hold. */
class LongFileTest {
  private static final Schema SCHEMA =
      Schema.of(
          new Column("time", DataType.TIMESTAMP),
          new Column("key", DataType.VARCHAR),
          new Column("n", DataType.BIGINT));

  @TempDir Path root;
  private final AtomicInteger readings = new AtomicInteger();

  private static String line(int row) {
    return Instant.ofEpochSecond(1_700_000_000L + row) + "," + key(row) + "," + row;
  }

  private static String key(int row) {
    return "k".repeat(row % 1000 == 999 ? 5000 : 1) + row % 7;
  }

  /** With one row's line replaced, and room for one batch. */
  private FileBatches load(int rows, int oddRow, String oddLine) throws IOException {
    List<String> lines = new ArrayList<>(List.of("time,key,n"));
    IntStream.range(0, rows).forEach(row -> lines.add(row == oddRow ? oddLine : line(row)));
    DataFile file = DataFile.of(Files.write(root.resolve("rows.csv"), lines), Map.of());
    return new FileBatches(
        () -> {
          readings.incrementAndGet();
          return file.read(SCHEMA);
        },
        new TimeOrder(SCHEMA, 0, 1000),
        FileBatches.Watcher.NONE);
  }

  private static int count(Iterable<Batch> batches) {
    int next = 0;
    for (Batch rows : batches) {
      for (int row = 0; row < rows.size(); row++, next++) {
        assertThat(rows.texts(1).text(row) + rows.longs(2).values[row]).isEqualTo(key(next) + next);
      }
    }
    return next;
  }

  @ParameterizedTest
  @ValueSource(ints = {2047, 2048, 2049, 4096, 70_000})
  void everyRowComesOnceFromOneReading(int rows) throws IOException {
    try (FileBatches batches = load(rows, -1, "")) {
      assertThat(count(batches.once())).isEqualTo(rows);
      assertThat(readings).hasValue(1);
    }
    try (FileBatches batches = load(rows, -1, "")) {
      assertThat(List.of(count(batches), count(batches))).containsOnly(rows);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2047, 2048, 4096, 40_000})
  void aFaultNamesItsOwnLine(int row) {
    for (String odd : List.of(line(row) + "x", line(row) + ",1,2")) {
      assertThatThrownBy(
              () -> {
                try (FileBatches batches = load(row + 3000, row, odd)) {
                  count(batches.once());
                }
              })
          .hasMessageContaining("line " + (row + 2) + ":");
    }
  }

  /** A zone other than UTC has a file read line by line, and changes no time that names its own. */
  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void blocksGiveWhatOneReadingLineByLineGives(String lineEnd) throws IOException {
    List<String> oddities =
        List.of(
            "",
            "time,key,n",
            "# a note",
            "----",
            "2024-01-01T00:00:00Z,\"a \"\"b\"\", c\",1",
            "2024-01-01T00:00:00Z,\"" + "2024-01-01T00:00:00Z,inside,2\n".repeat(40) + "\",1",
            "2024-01-01T00:00:00Z, \"" + "2024-01-01T00:00:00Z,padded,2\n".repeat(40) + "\" ,1");
    Random random = new Random(lineEnd.hashCode());
    for (String odd : oddities) {
      StringBuilder text = new StringBuilder("time,key,n" + lineEnd);
      for (int row = 0; text.length() < 600_000; row++) {
        boolean isOdd =
            row % 2 == 1 && (row < 20 || text.length() > 200_000) && random.nextInt(5) > 0;
        text.append(isOdd ? odd : line(row % 900)).append(lineEnd);
      }
      Path file = Files.writeString(root.resolve("odd.csv"), text);
      List<String> plain = rows(file, Map.of("time_zone", "Asia/Tokyo"));
      assertThat(plain).as(odd).hasSizeGreaterThan(5000);
      assertIterableEquals(plain, rows(file, Map.of()), odd);
    }
  }

  private static List<String> rows(Path file, Map<String, String> options) {
    List<String> rows = new ArrayList<>();
    try (FileBatches batches =
        DataFile.of(file, options).load(SCHEMA, -1, FileBatches.Watcher.NONE)) {
      batches
          .once()
          .forEach(
              batch ->
                  IntStream.range(0, batch.size())
                      .forEach(row -> rows.add(Arrays.toString(batch.row(row)))));
    }
    return rows;
  }

  @Test
  void disorderBeyondWhatIsHeldIsRefused() throws IOException {
    try (FileBatches batches = load(40_000, 39_000, line(5))) {
      assertThatThrownBy(() -> count(batches.once())).hasMessageContaining("not in time order");
    }
    try (FileBatches batches = load(40_000, 39_000, line(5))) {
      assertThatThrownBy(batches::iterator).hasMessageContaining("not in time order");
    }
  }
}
