package dev.tufa.storage.column;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tufa.storage.column.ScanRequest.Between;
import dev.tufa.storage.column.ScanRequest.Condition;
import dev.tufa.storage.column.ScanRequest.Kind;
import dev.tufa.storage.column.ScanRequest.Leaders;
import dev.tufa.storage.column.ScanRequest.OneOf;
import dev.tufa.storage.column.ScanRequest.Ranking;
import dev.tufa.storage.column.ScanRequest.Reading;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scans of many small stripes, with gaps in their offsets, against a plain recomputation. */
class FileScanTest {
  private static final Schema SCHEMA =
      Schema.of(new Column("host", DataType.VARCHAR), new Column("n", DataType.BIGINT));
  private static final FileSchema LAYOUT = FileSchema.of(SCHEMA, -1, List.of(0));
  private static final int ROWS = 12_000;
  private static final List<Reading> ALL =
      IntStream.range(0, 3).mapToObj(i -> new Reading(i, Kind.VALUE)).toList();

  private record Row(String host, long n, long offset) {}

  @TempDir Path folder;

  private final List<Row> stored = new ArrayList<>();
  private final List<ColumnFile> files = new ArrayList<>();

  private void write(Random random) {
    int hosts = 1 + random.nextInt(random.nextInt(3) == 0 ? 300 : 6);
    int trend = random.nextInt(3) - 1;
    boolean isRegular = random.nextBoolean();
    for (int number = 0, row = 0, offset = 0; number < 2; number++) {
      Path path = folder.resolve("file" + number);
      try (ColumnFileWriter writer = new ColumnFileWriter(path, LAYOUT, 900)) {
        for (int entry = 0; entry < ROWS / 200; entry++) {
          offset += random.nextInt(20) == 0 ? 7 : 0;
          BatchBuilder rows = new BatchBuilder(SCHEMA);
          for (int i = 0; i < 100; i++, row++) {
            String host = "h" + (isRegular ? (row + number) % hosts : random.nextInt(hosts));
            long n = (long) trend * row / 10 + random.nextInt(random.nextInt(300) == 0 ? 900 : 9);
            rows.addRow(host, n);
            stored.add(new Row(host, n, offset + i));
          }
          writer.add(new FileEntry(offset, entry, rows.build(), null));
          offset += 100;
        }
        writer.finish();
      }
      files.add(ColumnFile.open(path, LAYOUT));
    }
  }

  private List<Row> scan(ScanRequest request) {
    FileScan scan = new FileScan(files, request, ForkJoinPool.commonPool());
    List<Row> rows = new ArrayList<>();
    for (Batch batch = scan.next(0, () -> {}); batch != null; batch = scan.next(0, () -> {})) {
      for (int i = 0; i < batch.size(); i++) {
        rows.add(
            new Row(batch.texts(0).text(i), batch.longs(1).values[i], batch.longs(2).values[i]));
      }
    }
    return rows;
  }

  @Test
  void givesWhatItIsAskedFor() {
    long leadersGiven = 0;
    long rowsPassing = 0;
    for (int seed = 0; seed < 25; seed++) {
      Random random = new Random(seed * 7919L);
      write(random);
      for (int round = 0; round < 12; round++) {
        long from = random.nextBoolean() ? 0 : random.nextInt(ROWS / 2);
        long to = random.nextBoolean() ? Long.MAX_VALUE : from + random.nextInt(ROWS);
        long low = random.nextBoolean() ? Long.MIN_VALUE : random.nextInt(1200) - 900;
        Set<String> hosts = random.nextBoolean() ? Set.of("h0", "h2", "h5") : null;
        List<Condition> conditions = new ArrayList<>(List.of(new Between(1, low, 1100)));
        if (hosts != null) {
          conditions.add(new OneOf(0, hosts));
        }
        List<Row> expected =
            stored.stream()
                .filter(
                    row -> row.offset >= from && row.offset < to && row.n >= low && row.n <= 1100)
                .filter(row -> hosts == null || hosts.contains(row.host))
                .toList();
        String label = "seed " + seed + ", round " + round;
        assertEquals(
            expected, scan(new ScanRequest(ALL, from, to, conditions, null, false)), label);

        Leaders leaders =
            new Leaders(
                random.nextBoolean() ? List.of(0) : List.of(),
                List.of(new Ranking(1 + random.nextInt(2), random.nextBoolean())),
                1 + random.nextInt(3));
        List<Row> some = scan(new ScanRequest(ALL, from, to, conditions, leaders, false));
        assertEquals(first(expected, leaders), first(some, leaders), label);
        leadersGiven += some.size();
        rowsPassing += expected.size();

        List<Reading> summary =
            List.of(ALL.get(0), new Reading(1, Kind.MAX), new Reading(2, Kind.COUNT));
        assertEquals(
            totals(expected.stream().map(row -> new Row(row.host, row.n, 1)).toList()),
            totals(scan(new ScanRequest(summary, from, to, conditions, null, true))),
            label);
      }
      files.forEach(ColumnFile::close);
      files.clear();
      stored.clear();
    }
    assertTrue(leadersGiven < rowsPassing / 4, leadersGiven + " of " + rowsPassing);
  }

  private static List<Row> first(List<Row> rows, Leaders leaders) {
    Ranking ranking = leaders.rankings().get(0);
    Comparator<Row> order = Comparator.comparing(ranking.column() == 1 ? Row::n : Row::offset);
    Map<@Nullable String, Integer> taken = new HashMap<>();
    return rows.stream()
        .sorted(ranking.highest() ? order.reversed() : order)
        .filter(
            row ->
                taken.merge(leaders.keys().isEmpty() ? null : row.host, 1, Integer::sum)
                    <= leaders.places())
        .toList();
  }

  /** By host, in order of first sight: the highest n, and the sum of what stands as the offset. */
  private static List<Row> totals(List<Row> rows) {
    Map<String, Row> totals = new LinkedHashMap<>();
    for (Row row : rows) {
      totals.merge(
          row.host, row, (a, b) -> new Row(a.host, Math.max(a.n, b.n), a.offset + b.offset));
    }
    return List.copyOf(totals.values());
  }
}
