package dev.tufa.storage.column;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColumnFileTest {
  private static final Schema SCHEMA =
      Schema.of(
          new Column("time", DataType.TIMESTAMP),
          new Column("host", DataType.VARCHAR),
          new Column("note", DataType.VARCHAR),
          new Column("v", DataType.DOUBLE),
          new Column("n", DataType.BIGINT),
          new Column("price", DataType.of(DataType.Kind.DECIMAL, 10, 2)));
  private static final FileSchema LAYOUT = FileSchema.of(SCHEMA, 0, List.of());
  private static final double[] ODD = {
    Double.NaN,
    Double.longBitsToDouble(0xfff8000000000123L),
    -0.0,
    0.0,
    Double.MIN_VALUE,
    -Double.MAX_VALUE,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY
  };

  @TempDir Path folder;

  private static double real(Random random, int kind) {
    return switch (kind) {
      case 0 -> random.nextInt(2000) / 100.0 - 10;
      case 1 -> random.nextInt(100_000) / 1000.0;
      case 2 -> random.nextGaussian();
      case 3 -> (float) random.nextGaussian();
      case 4 -> random.nextInt(20) / 3.0 * Math.PI;
      case 5 -> Double.longBitsToDouble(random.nextLong() & ~(1L << 52));
      case 6 -> ODD[random.nextInt(ODD.length)];
      default -> random.nextInt(30) == 0 ? real(random, random.nextInt(7)) : 21.5;
    };
  }

  private static long whole(Random random, int kind, long offset) {
    return switch (kind) {
      case 0 -> random.nextLong() >> (offset / 500 % 64);
      case 1 -> Long.MAX_VALUE - 2 + random.nextInt(5);
      case 2 -> random.nextInt(50) * 1000L;
      case 3 -> offset * (Long.MAX_VALUE / 3);
      case 4 -> random.nextBoolean() ? Long.MIN_VALUE : 0;
      default -> random.nextInt(30) == 0 ? random.nextLong() : offset;
    };
  }

  private static List<FileEntry> entries(Random random, int count, int mostRows) {
    int hosts = 1 << random.nextInt(9);
    int realKind = random.nextInt(8);
    int wholeKind = random.nextInt(6);
    double[] nullShares = {0, 0, 0.02, 0.9, 1};
    double[] nulls = random.ints(6, 0, 5).mapToDouble(i -> nullShares[i]).toArray();
    List<FileEntry> entries = new ArrayList<>();
    long offset = random.nextInt(1000);
    for (long clock = 1; entries.size() < count; clock += 1 + random.nextInt(3)) {
      int size = random.nextInt(4) == 0 ? 0 : random.nextInt(mostRows);
      Vector[] columns = new Vector[SCHEMA.size()];
      Arrays.setAll(columns, i -> Vector.of(SCHEMA.type(i), size));
      for (int row = 0; row < size; row++) {
        Object[] values = {
          (offset + row) * 1000 + random.nextInt(3),
          "h" + random.nextInt(hosts),
          random.nextInt(9) == 0 ? "" : "né " + random.nextInt(hosts * hosts),
          real(random, realKind),
          whole(random, wholeKind, offset + row),
          BigDecimal.valueOf(random.nextInt(1000), 2)
        };
        for (int i = 0; i < values.length; i++) {
          columns[i].set(row, random.nextDouble() < nulls[i] ? null : values[i]);
        }
      }
      byte[] note = random.nextInt(5) == 0 ? new byte[] {(byte) clock} : null;
      entries.add(new FileEntry(offset, clock, new Batch(columns, size), note));
      offset += size;
    }
    return entries;
  }

  private Path write(FileSchema layout, List<FileEntry> entries, int stripeRows) {
    Path path = folder.resolve("rows");
    try (ColumnFileWriter writer = new ColumnFileWriter(path, layout, stripeRows)) {
      entries.forEach(writer::add);
      writer.finish();
    }
    return path;
  }

  private static List<FileEntry> read(Path path, FileSchema layout) {
    try (ColumnFile file = ColumnFile.open(path, layout)) {
      return file.stripes().stream().flatMap(stripe -> stripe.entries().stream()).toList();
    }
  }

  /** Each clock, note and kept row, with doubles as their bits. */
  private static List<Object> facts(List<FileEntry> entries, LongPredicate isKept) {
    List<Object> facts = new ArrayList<>();
    long clock = 0;
    for (FileEntry entry : entries) {
      if (entry.clock() != clock || entry.note() != null) {
        facts.add(entry.clock() + Arrays.toString(entry.note()));
      }
      clock = entry.clock();
      for (int row = 0; row < entry.rows().size(); row++) {
        if (isKept.test(entry.firstOffset() + row)) {
          facts.add(entry.firstOffset() + row);
          for (Object value : entry.rows().row(row)) {
            facts.add(
                value instanceof Double real ? (Object) Double.doubleToRawLongBits(real) : value);
          }
        }
      }
    }
    return facts;
  }

  @Test
  void givesEveryBitBackWithOffsetsClocksAndNotes() {
    for (int seed = 0; seed < 150; seed++) {
      Random random = new Random(seed * 7919L);
      List<FileEntry> entries = entries(random, 1 + random.nextInt(20), 1 << random.nextInt(11));
      List<Integer> key = List.of(List.<Integer>of(), List.of(1), List.of(4, 1)).get(seed % 3);
      Path path = write(FileSchema.of(SCHEMA, 0, key), entries, 64 << random.nextInt(8));
      assertTrue(
          facts(entries, offset -> true).equals(facts(read(path, LAYOUT), offset -> true)),
          "seed " + seed);
    }
  }

  @Test
  void keepsOffsetsWhereRowsAreMissing() {
    List<FileEntry> entries = entries(new Random(1), 30, 200);
    LongPredicate isKept = offset -> offset % 7 != 0 && offset / 300 % 3 != 1;
    List<FileEntry> kept = new ArrayList<>();
    for (FileEntry entry : entries) {
      kept.add(
          new FileEntry(entry.firstOffset(), entry.clock(), entry.rows().head(0), entry.note()));
      for (int row = 0; row < entry.rows().size(); row++) {
        long offset = entry.firstOffset() + row;
        if (isKept.test(offset)) {
          kept.add(new FileEntry(offset, entry.clock(), entry.rows().copy(row, row + 1), null));
        }
      }
    }
    assertEquals(
        facts(entries, isKept), facts(read(write(LAYOUT, kept, 400), LAYOUT), offset -> true));
  }

  @Test
  void matchesColumnsByTheirIds() {
    List<FileEntry> entries = entries(new Random(2), 8, 50);
    Schema later = SCHEMA.select(List.of(4, 2, 1));
    List<FileEntry> expected = new ArrayList<>();
    for (FileEntry entry : entries) {
      Batch rows = entry.rows();
      Vector added = Vector.of(DataType.VARCHAR, rows.size());
      Arrays.fill(added.writableNulls(), true);
      Batch changed = rows.withColumns(new Vector[] {rows.column(4), added, rows.column(1)});
      expected.add(new FileEntry(entry.firstOffset(), entry.clock(), changed, entry.note()));
    }
    FileSchema layout = new FileSchema(2, later, List.of(4, 6, 1), -1, List.of());
    assertEquals(
        facts(expected, offset -> true),
        facts(read(write(LAYOUT, entries, 100), layout), offset -> true));
  }

  @Test
  void aChangedByteOrACutIsAnError() throws IOException {
    Path path = write(FileSchema.of(SCHEMA, 0, List.of(1)), entries(new Random(5), 12, 400), 900);
    byte[] whole = Files.readAllBytes(path);
    assertTrue(whole.length > 2 * Pages.PAGE, "bytes: " + whole.length);
    for (int at = 0; at < whole.length; at += at % Pages.PAGE > 4000 ? 1 : 61) {
      byte[] changed = whole.clone();
      changed[at] ^= (byte) (1 << at % 8);
      for (byte[] bytes : List.of(changed, Arrays.copyOf(whole, at))) {
        Files.write(path, bytes);
        assertEquals(
            ErrorCode.DAMAGED_DATA,
            assertThrows(TufaException.class, () -> read(path, LAYOUT), "at " + at).code());
      }
    }
  }

  @Test
  void outlivesItsPathAndAnInterrupt() throws IOException {
    List<FileEntry> entries = entries(new Random(3), 5, 50);
    ColumnFile file = ColumnFile.open(write(LAYOUT, entries, 1000), LAYOUT);
    Files.delete(file.path());
    assertTrue(file.retain());
    file.close();
    Thread.currentThread().interrupt();
    file.verify();
    assertTrue(Thread.interrupted());
    assertEquals(
        facts(entries, offset -> true), facts(file.stripes().get(0).entries(), offset -> true));
    file.close();
    assertFalse(file.retain());
  }

  @Test
  void noiseCostsLittleMoreThanItsBits() throws IOException {
    Random random = new Random(4);
    assertTrue(bytesARow(() -> Double.longBitsToDouble(random.nextLong())) <= 8.1);
    assertTrue(bytesARow(random::nextGaussian) <= 7.5);
    assertTrue(bytesARow(() -> random.nextInt(1000) / 10.0) <= 1.4);
  }

  @Test
  void moreSeriesThanAStripeHasRoomForStaySmall() throws IOException {
    Schema schema =
        Schema.of(new Column("name", DataType.VARCHAR), new Column("labels", DataType.VARCHAR));
    Random random = new Random(5);
    String[] labels = new String[20_000];
    Arrays.setAll(labels, i -> "host-" + random.nextInt(1 << 20));
    List<FileEntry> entries = new ArrayList<>();
    for (int scrape = 0; scrape < 12; scrape++) {
      Vector[] columns = {Vector.of(DataType.VARCHAR, 20_000), Vector.of(DataType.VARCHAR, 20_000)};
      for (int row = 0; row < labels.length; row++) {
        columns[0].set(row, "metric" + row % 50);
        columns[1].set(row, labels[row]);
      }
      entries.add(new FileEntry(scrape * 20_000L, scrape + 1, new Batch(columns, 20_000), null));
    }
    FileSchema layout = FileSchema.of(schema, -1, List.of(0, 1));
    Path path = write(layout, entries, 40_000);
    assertTrue(Files.size(path) < 240_000, Files.size(path) + " bytes");
    try (ColumnFile file = ColumnFile.open(path, layout)) {
      Batch last = file.stripes().get(5).entries().get(1).rows();
      assertEquals(List.of("metric49", labels[19_999]), Arrays.asList(last.row(19_999)));
    }
  }

  private double bytesARow(DoubleSupplier values) throws IOException {
    int size = ColumnFileWriter.STRIPE_ROWS;
    Schema schema = SCHEMA.select(List.of(1, 3));
    Vector[] columns = {Vector.of(schema.type(0), size), Vector.of(schema.type(1), size)};
    for (int row = 0; row < size; row++) {
      columns[0].set(row, "h" + row % 100);
      columns[1].set(row, values.getAsDouble());
    }
    FileEntry entry = new FileEntry(0, 1, new Batch(columns, size), null);
    return Files.size(write(FileSchema.of(schema, -1, List.of()), List.of(entry), size))
        / (double) size;
  }
}
