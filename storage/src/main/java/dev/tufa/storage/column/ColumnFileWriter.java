package dev.tufa.storage.column;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.ObjectVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Writes a {@link ColumnFile}, holding one stripe in memory. Closing it before {@link #finish}
 * deletes the file. Not thread-safe.
 */
public final class ColumnFileWriter implements AutoCloseable {
  /** More would give longer runs, but a column of a stripe should fit a core's cache. */
  public static final int STRIPE_ROWS = 4 * Batch.PREFERRED_ROWS;

  private static final long STRIPE_BYTES = 16 << 20;

  /** A larger dictionary ends with its stripe. */
  private static final long SHARED_WORDS_BYTES = 1 << 20;

  private static final int STRIPES_A_CHOICE = 32;

  private final FileSchema layout;
  private final Schema schema;
  private final int stripeRows;
  private final PageWriter file;
  private final ChunkEncoder encoder = new ChunkEncoder();
  private final Vector[] columns;
  private final List<Footer.Outline> stripes = new ArrayList<>();
  private final List<Place> words = new ArrayList<>();

  /** By text column, the number that its present dictionary will have among the words. */
  private final int[] wordNumbers;

  private EntryTable entries = new EntryTable();
  private List<Integer> seriesKey;
  private long objectBytes;
  private boolean isFinished;

  public ColumnFileWriter(Path path, FileSchema layout) {
    this(path, layout, STRIPE_ROWS);
  }

  ColumnFileWriter(Path path, FileSchema layout, int stripeRows) {
    this.layout = layout;
    this.stripeRows = stripeRows;
    schema = layout.schema();
    seriesKey = layout.seriesKey();
    columns = Batch.empty(schema).columns();
    wordNumbers = new int[columns.length];
    Arrays.fill(wordNumbers, -1);
    file = new PageWriter(path);
  }

  /** Copies the next entry. Neither offsets nor clocks may fall. */
  public void add(FileEntry entry) {
    Batch rows = entry.rows();
    if (entries.size() > 0
        && (entries.rows() + rows.size() > stripeRows
            || entries.size() >= stripeRows
            || heldBytes() >= STRIPE_BYTES)) {
      endStripe();
    }
    for (int i = 0; i < columns.length && rows.size() > 0; i++) {
      columns[i].copy(rows.column(i), 0, entries.rows(), rows.size());
      if (rows.column(i) instanceof ObjectVector objects) {
        DataType type = schema.type(i);
        for (int row = 0; row < rows.size(); row++) {
          Object value = objects.get(row);
          objectBytes += 32 + ValueCodec.toBytes(out -> ValueCodec.write(out, type, value)).length;
        }
      }
    }
    entries.add(entry);
  }

  private long heldBytes() {
    long bytes = objectBytes + (long) Long.BYTES * columns.length * entries.rows();
    for (Vector column : columns) {
      bytes += column instanceof TextVector text ? text.dictionary.memoryBytes() : 0;
    }
    return bytes;
  }

  /** About what has been written so far, which leaves out the stripe in memory. */
  public long bytes() {
    return file.position();
  }

  private void endStripe() {
    Batch rows = new Batch(columns, entries.rows());
    if (seriesKey.isEmpty() || stripes.size() % STRIPES_A_CHOICE == 0) {
      seriesKey =
          layout.seriesKey().isEmpty()
              ? SeriesKeys.choose(schema, rows)
              : SeriesKeys.shorten(schema, rows, layout.seriesKey());
    }
    Arrangement order = new Arrangement(rows, seriesKey);
    Place entryTable = file.write(entries.write());
    Output starts = new Output();
    new LongCodec()
        .write(Arrays.stream(order.starts).asLongStream().toArray(), order.runs() + 1, starts);
    Place runStarts = file.write(starts);
    List<Chunk> chunks = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      chunks.add(encoder.write(schema.type(i), columns[i], order, wordNumber(i), file));
      columns[i].nulls = null;
    }
    chunks.add(encoder.write(DataType.BIGINT, SeriesKeys.arrivals(rows.size()), order, 0, file));
    stripes.add(
        new Footer.Outline(
            entries.shifts.getLong(0),
            entries.shifts.topLong() + rows.size(),
            entries.clocks.topLong(),
            rows.size(),
            order.runs(),
            entryTable,
            runStarts,
            seriesKey,
            chunks));
    entries = new EntryTable();
    objectBytes = 0;
    endWords(SHARED_WORDS_BYTES);
  }

  private int wordNumber(int column) {
    if (columns[column] instanceof TextVector && wordNumbers[column] < 0) {
      wordNumbers[column] = words.size();
      words.add(new Place(0, 0));
    }
    return Math.max(0, wordNumbers[column]);
  }

  private void endWords(long leastBytes) {
    boolean areAllLarge = heldBytes() > STRIPE_BYTES / 4;
    // The names of series come back in the next stripe, however many they are.
    boolean keepsNames = leastBytes > 0 && heldBytes() < STRIPE_BYTES / 4 * 3;
    for (int i = 0; i < columns.length; i++) {
      if (columns[i] instanceof TextVector text
          && wordNumbers[i] >= 0
          && !(keepsNames && layout.seriesKey().contains(i))
          && (areAllLarge || text.dictionary.memoryBytes() >= leastBytes)) {
        words.set(wordNumbers[i], file.write(Words.write(text.dictionary)));
        wordNumbers[i] = -1;
        text.reset(0);
      }
    }
  }

  /** Returns when the file is on disk; its folder is the caller's to sync. It needs an entry. */
  public void finish() {
    endStripe();
    endWords(0);
    file.write(new Footer(layout.version(), schema, layout.columnIds(), words, stripes).write());
    file.finish();
    isFinished = true;
  }

  @Override
  public void close() {
    if (!isFinished) {
      file.abandon();
    }
  }
}
