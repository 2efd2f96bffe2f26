package dev.tufa.storage.column;

import dev.tufa.storage.column.ScanRequest.Kind;
import dev.tufa.storage.column.ScanRequest.Reading;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.Schema;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;
import java.util.function.LongUnaryOperator;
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

  /** The columns that tell its series apart; -1 for one that the layout does not have. */
  final List<Integer> seriesKey;

  private final Pages pages;
  private final Footer.Outline outline;
  private final @Nullable StoredColumn[] columns;
  private final @Nullable StoredColumn time;
  private final Lazy<int[]> runStarts;
  private final Lazy<int[]> allRuns = Lazy.ofInts(() -> IntStream.range(0, runCount()).toArray());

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
    seriesKey =
        outline.seriesKey().stream()
            .map(place -> IntList.of(places).indexOf(place.intValue()))
            .toList();
    columns = new StoredColumn[places.length];
    for (int i = 0; i < places.length; i++) {
      if (places[i] >= 0) {
        columns[i] = new StoredColumn(pages, schema.type(i), chunks.get(places[i]), runs, words);
      }
    }
    arrivals = new StoredColumn(pages, DataType.BIGINT, chunks.get(chunks.size() - 1), runs, words);
    time = layout.timeColumn() < 0 ? null : columns[layout.timeColumn()];
    runStarts =
        Lazy.ofInts(() -> RunIndex.readInts(outline.runStarts().load(pages), new int[runs + 1]));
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
    List<Batch> rows = rows(cuts);
    return IntStream.range(0, table.size())
        .mapToObj(
            entry ->
                new FileEntry(
                    cuts[entry] + table.shifts.getLong(entry),
                    table.clocks.getLong(entry),
                    rows.get(entry),
                    table.notes.get(entry)))
        .toList();
  }

  /** Every column, in one batch for the rows between each two cuts. */
  List<Batch> rows(int[] cuts) {
    List<Reading> readings =
        IntStream.range(0, columns.length).mapToObj(i -> new Reading(i, Kind.VALUE)).toList();
    return new WholeColumns(this, readings, cuts).read();
  }

  EntryTable entryTable() {
    return EntryTable.read(outline.entries().load(pages));
  }

  /** Null if the file was written without it. After the last come the {@link #arrivals}. */
  @Nullable StoredColumn column(int index) {
    return index == columns.length ? arrivals : columns[index];
  }

  /** The offsets of the rows, given their numbers of arrival. */
  LongUnaryOperator offsets() {
    if (endOffset() - firstOffset() == rowCount()) {
      return row -> row + firstOffset();
    }
    long[] offsets = entryTable().offsets();
    return row -> offsets[(int) row];
  }

  /** Both ends count. */
  RunTest offsetsBetween(long low, long high) {
    LongUnaryOperator offsets = offsets();
    long end = high == Long.MAX_VALUE ? rowCount() : rowsBelow(high + 1, offsets);
    return new RunTest(arrivals, rowsBelow(low, offsets), end - 1, null);
  }

  private int rowsBelow(long offset, LongUnaryOperator offsets) {
    int low = 0;
    for (int high = rowCount(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (offsets.applyAsLong(middle) < offset) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Their numbers, in an array that must stay as it is. */
  int[] allRuns() {
    return allRuns.get();
  }

  int runCount() {
    return outline.runs();
  }

  /** Each run's first position, and the end of the last. */
  int[] runStarts() {
    return runStarts.get();
  }
}
