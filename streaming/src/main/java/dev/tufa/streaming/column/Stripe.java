package dev.tufa.streaming.column;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Successive entries of a {@link ColumnFile}, whose rows are stored column by column in an {@link
 * Arrangement}. Thread-safe.
 */
public final class Stripe {
  final Schema schema;

  /** Each row's number in order of arrival. */
  final StoredColumn arrivals;

  private final Pages pages;
  private final Footer.Outline outline;
  private final @Nullable StoredColumn[] columns;
  private final @Nullable StoredColumn time;
  private final Lazy<int[]> runStarts;

  /** {@code places} has, for each column of the layout, its place in the file or -1. */
  Stripe(
      Pages pages,
      FileSchema layout,
      int[] places,
      Footer.Outline outline,
      List<Lazy<Dictionary>> words) {
    this.pages = pages;
    this.outline = outline;
    schema = layout.schema();
    List<Chunk> chunks = outline.chunks();
    int runs = outline.runs();
    columns = new StoredColumn[places.length];
    for (int i = 0; i < places.length; i++) {
      if (places[i] >= 0) {
        columns[i] = new StoredColumn(pages, schema.type(i), chunks.get(places[i]), runs, words);
      }
    }
    arrivals = new StoredColumn(pages, DataType.BIGINT, chunks.get(chunks.size() - 1), runs, words);
    time = layout.timeColumn() < 0 ? null : columns[layout.timeColumn()];
    runStarts =
        new Lazy<>(() -> RunIndex.readInts(outline.runStarts().load(pages), new int[runs + 1]));
  }

  public long firstOffset() {
    return outline.firstOffset();
  }

  public long endOffset() {
    return outline.endOffset();
  }

  public long lastClock() {
    return outline.lastClock();
  }

  public int rowCount() {
    return outline.rows();
  }

  /** Long.MAX_VALUE if no row has a time. */
  public long minTime() {
    return time == null ? Long.MAX_VALUE : time.chunk.min();
  }

  /** Long.MIN_VALUE if no row has a time. */
  public long maxTime() {
    return time == null ? Long.MIN_VALUE : time.chunk.max();
  }

  /** Decodes everything, in order of arrival. The rows never change. */
  public List<FileEntry> entries() {
    EntryTable table = entryTable();
    int[] cuts = IntStream.rangeClosed(0, table.size()).map(table::firstRow).toArray();
    Placement all = Placement.ofAll(this);
    Vector[][] vectors = new Vector[table.size()][columns.length];
    for (int i = 0; i < columns.length; i++) {
      Vector[] pieces = all.read(i, cuts);
      for (int entry = 0; entry < pieces.length; entry++) {
        vectors[entry][i] = pieces[entry];
      }
    }
    return IntStream.range(0, table.size())
        .mapToObj(
            entry ->
                new FileEntry(
                    cuts[entry] + table.shifts.getLong(entry),
                    table.clocks.getLong(entry),
                    new Batch(vectors[entry], cuts[entry + 1] - cuts[entry]),
                    table.notes.get(entry)))
        .toList();
  }

  EntryTable entryTable() {
    return EntryTable.read(outline.entries().load(pages));
  }

  /** Null if the file was written without it. */
  @Nullable StoredColumn column(int index) {
    return columns[index];
  }

  int runCount() {
    return outline.runs();
  }

  /** Each run's first position, and the end of the last. */
  int[] runStarts() {
    return runStarts.get();
  }

  static Batch slice(Batch rows, int from, int to) {
    if (from == 0) {
      return rows.head(to);
    }
    Vector[] columns = new Vector[rows.width()];
    Arrays.setAll(columns, i -> slice(rows.column(i), from, to));
    return new Batch(columns, to - from);
  }

  /** A copy that shares the dictionary. */
  static Vector slice(Vector column, int from, int to) {
    Vector part =
        column instanceof TextVector text
            ? new TextVector(new int[0], text.dictionary)
            : column.blank();
    part.copy(column, from, 0, to - from);
    return part;
  }
}
