package dev.tufa.streaming.batch;

import java.util.Iterator;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Goes through a large batch a few rows at a time. Each piece is lent. */
public final class Pieces implements Iterator<Batch> {
  private final Batch rows;
  private final IntUnaryOperator rowAt;
  private final int count;
  private final int[] chosen;
  private final RowSelector selector = new RowSelector();
  private int done;

  /** The rows {@code rowAt(0)} up to {@code rowAt(count)}, at most {@code pieceRows} at a time. */
  public Pieces(Batch rows, IntUnaryOperator rowAt, int count, int pieceRows) {
    this.rows = rows;
    this.rowAt = rowAt;
    this.count = count;
    chosen = new int[Math.min(count, pieceRows)];
  }

  public static Iterator<Batch> of(Batch rows) {
    return rows.size() <= Batch.PREFERRED_ROWS
        ? List.of(rows).iterator()
        : new Pieces(rows, row -> row, rows.size(), Batch.PREFERRED_ROWS);
  }

  @Override
  public boolean hasNext() {
    return done < count;
  }

  @Override
  public Batch next() {
    int size = Math.min(chosen.length, count - done);
    for (int i = 0; i < size; i++) {
      chosen[i] = rowAt.applyAsInt(done++);
    }
    return new Batch(selector.select(rows, chosen, size).columns(), size);
  }
}
