package dev.tufa.streaming.time;

import dev.tufa.streaming.operator.KeyState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Rows that leave by time, and then in the order they came. Most come nearly in order, so they lie
 * in a sorted ring, and a new one finds its place from the end. One whose place is far from there
 * goes to a heap, so that no row costs more than O(log n).
 */
final class RowQueue implements KeyState {
  private static final int MAX_SHIFTED_CELLS = 64;

  private final RowPool pool;

  /** A ring whose length is a power of two: a row's time, and then its place in the pool. */
  private long[] cells = new long[8];

  /** They only grow, and may overflow: their low bits are the index. */
  private int head;

  private int tail;

  /** The ring always holds later rows than these, and its rows of the same time came first. */
  private @Nullable RowHeap stragglers;

  RowQueue(RowPool pool) {
    this.pool = pool;
  }

  boolean isEmpty() {
    return head == tail;
  }

  int size() {
    return (tail - head) / 2 + (stragglers == null ? 0 : stragglers.size());
  }

  void add(long time, int place) {
    if (tail - head == cells.length) {
      grow();
    }
    long[] all = cells;
    int mask = all.length - 1;
    int at = tail;
    if (at - head > MAX_SHIFTED_CELLS && all[(at - MAX_SHIFTED_CELLS) & mask] > time) {
      stragglers = stragglers == null ? new RowHeap() : stragglers;
      stragglers.add(time, place);
      return;
    }
    for (; at != head && all[(at - 2) & mask] > time; at -= 2) {
      all[at & mask] = all[(at - 2) & mask];
      all[(at + 1) & mask] = all[(at - 1) & mask];
    }
    all[at & mask] = time;
    all[(at + 1) & mask] = place;
    tail += 2;
  }

  private void grow() {
    long[] larger = new long[2 * cells.length];
    for (int at = head; at != tail; at++) {
      larger[at & (larger.length - 1)] = cell(at);
    }
    cells = larger;
  }

  private long cell(int at) {
    return cells[at & (cells.length - 1)];
  }

  /** There must be a row. */
  long latest() {
    return cell(tail - 2);
  }

  /** Long.MAX_VALUE if there is no row. */
  long earliest() {
    if (head == tail) {
      return Long.MAX_VALUE;
    }
    return stragglers == null ? cell(head) : Math.min(cell(head), stragglers.earliest());
  }

  /**
   * Takes out the rows that are dated up to {@code passed}, and writes their places and a cause
   * from {@code count} on. Returns the new count. The arrays have room for all the rows.
   */
  int release(long passed, int[] places, int[] causes, int count, int cause) {
    int made = count;
    if (stragglers != null) {
      while (earliest() <= passed) {
        places[made] = remove();
        causes[made++] = cause;
      }
      return made;
    }
    long[] all = cells;
    int mask = all.length - 1;
    int at = head;
    for (int end = tail; at != end && all[at & mask] <= passed; at += 2) {
      places[made] = (int) all[(at + 1) & mask];
      causes[made++] = cause;
    }
    head = at;
    return made;
  }

  /** Takes out the earliest row, and returns its place. */
  int remove() {
    RowHeap heap = stragglers;
    if (heap != null && heap.earliest() < cell(head)) {
      stragglers = heap.size() == 1 ? null : heap;
      return heap.remove();
    }
    head += 2;
    return (int) cell(head - 1);
  }

  void movePlaces(IntUnaryOperator move) {
    for (int at = head; at != tail; at += 2) {
      cells[(at + 1) & (cells.length - 1)] = move.applyAsInt((int) cell(at + 1));
    }
    if (stragglers != null) {
      stragglers.movePlaces(move);
    }
  }

  RowQueue copy() {
    RowQueue copy = new RowQueue(pool);
    copy.cells = cells.clone();
    copy.head = head;
    copy.tail = tail;
    copy.stragglers = stragglers == null ? null : stragglers.copy();
    return copy;
  }

  /** The count of numbers given out, the size, and each row's time, number and values. */
  @Override
  public void write(DataOutput out) throws IOException {
    out.writeLong(size());
    out.writeInt(size());
    RowQueue rows = copy();
    for (long number = 0; !rows.isEmpty(); number++) {
      out.writeLong(rows.earliest());
      out.writeLong(number);
      pool.write(out, rows.remove());
    }
  }

  /** The rows may be in any order. */
  @Override
  public void read(DataInput in) throws IOException {
    in.readLong();
    RowHeap rows = new RowHeap();
    for (int left = in.readInt(); left > 0; left--) {
      rows.add(in.readLong(), in.readLong(), pool.read(in));
    }
    while (rows.size() > 0) {
      add(rows.earliest(), rows.remove());
    }
  }

  @Override
  public long memoryBytes() {
    return 56 + 8L * cells.length + size() * pool.rowBytes();
  }
}
