package dev.tufa.streaming.window;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Pieces;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * ORDER BY in memory. Ties keep their order of arrival. If only the first few are wanted, memory
 * follows their number.
 */
public final class Sorter {
  private final List<SortKey> keys;
  private final long wanted;
  private final Runnable cancellation;
  private final BatchBuilder kept;
  private final RowSelector candidates = new RowSelector();
  private final boolean hasBound;
  private int[] chosen = {};

  /** A row whose first key is {@link RowSort#coarsely} above this is not among those wanted. */
  private long bound = Long.MAX_VALUE;

  public Sorter(Schema input, List<SortKey> keys, long wanted, Runnable cancellation) {
    this.cancellation = cancellation;
    this.keys = keys;
    this.wanted = wanted;
    this.kept = new BatchBuilder(input);
    DataType.Storage first = input.type(keys.get(0).column()).storage();
    hasBound =
        wanted < Integer.MAX_VALUE
            && (first == DataType.Storage.LONG || first == DataType.Storage.DOUBLE);
  }

  public void add(Batch rows) {
    Batch possible = hasBound ? withinBound(rows) : rows;
    kept.addRows(possible, 0, possible.size());
    if (kept.size() / 2 > Math.max(wanted, 1024)) {
      Iterator<Batch> sorted = drain(Integer.MAX_VALUE);
      Batch first = sorted.hasNext() ? sorted.next() : possible.head(0);
      kept.addRows(first, 0, first.size());
      if (hasBound) {
        tighten(first);
      }
    }
  }

  public int size() {
    return kept.size();
  }

  /** What is held, and what sorting it takes. */
  public long memoryBytes() {
    return kept.memoryBytes() * 3 / 2 + 24L * kept.size();
  }

  private Batch withinBound(Batch rows) {
    tighten(rows);
    SortKey key = keys.get(0);
    Vector column = rows.column(key.column());
    chosen = IntArrays.grow(chosen, rows.size(), 0);
    int count = 0;
    for (int row = 0, size = rows.size(); row < size; row++) {
      if (RowSort.coarsely(key, column, row) <= bound) {
        chosen[count++] = row;
      }
    }
    return count == rows.size() ? rows : candidates.select(rows, chosen, count);
  }

  /** Any rows that are enough give a bound. The last are the best when the newest are wanted. */
  private void tighten(Batch rows) {
    if (rows.size() >= wanted) {
      SortKey key = keys.get(0);
      long worst = Long.MIN_VALUE;
      for (int row = rows.size() - (int) wanted; row < rows.size(); row++) {
        worst = Math.max(worst, RowSort.coarsely(key, rows.column(key.column()), row));
      }
      bound = Math.min(bound, worst);
    }
  }

  /** The wanted rows in order, in lent pieces. The sorter starts afresh. */
  public Iterator<Batch> drain(int pieceRows) {
    Batch all = kept.build();
    int[] rows = IntStream.range(0, all.size()).toArray();
    new RowSort(keys, all, cancellation).sort(rows);
    return new Pieces(all, place -> rows[place], (int) Math.min(wanted, all.size()), pieceRows);
  }
}
