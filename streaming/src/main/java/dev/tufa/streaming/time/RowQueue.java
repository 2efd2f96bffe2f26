package dev.tufa.streaming.time;

import dev.tufa.streaming.operator.KeyState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Rows that leave by time, and then in the order they came. Most come nearly in order, so they lie
 * in a sorted array, and a new one finds its place from the end. One whose place is far from there
 * goes to a heap, so that no row costs more than O(log n).
 */
final class RowQueue implements KeyState {
  private static final int MAX_SHIFTED_CELLS = 64;

  private final RowPool pool;

  /** From {@code head} up to {@code tail}: a row's time, and then its place in the pool. */
  private long[] cells = new long[8];

  private int head;
  private int tail;

  /** The array always holds later rows than these, and its rows of the same time came first. */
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
    if (tail == cells.length) {
      makeRoom();
    }
    long[] all = cells;
    int at = tail;
    if (at - head > MAX_SHIFTED_CELLS && all[at - MAX_SHIFTED_CELLS] > time) {
      stragglers = stragglers == null ? new RowHeap() : stragglers;
      stragglers.add(time, place);
      return;
    }
    for (; at > head && all[at - 2] > time; at -= 2) {
      all[at] = all[at - 2];
      all[at + 1] = all[at - 1];
    }
    all[at] = time;
    all[at + 1] = place;
    tail += 2;
  }

  private void makeRoom() {
    int used = tail - head;
    long[] target = 2 * used > cells.length ? new long[2 * cells.length] : cells;
    System.arraycopy(cells, head, target, 0, used);
    cells = target;
    head = 0;
    tail = used;
  }

  /** Long.MAX_VALUE if there is no row. */
  long earliest() {
    if (head == tail) {
      return Long.MAX_VALUE;
    }
    return stragglers == null ? cells[head] : Math.min(cells[head], stragglers.earliest());
  }

  /** Takes out the earliest row, and returns its place. */
  int remove() {
    RowHeap heap = stragglers;
    if (heap != null && heap.earliest() < cells[head]) {
      stragglers = heap.size() == 1 ? null : heap;
      return heap.remove();
    }
    head += 2;
    return (int) cells[head - 1];
  }

  void movePlaces(IntUnaryOperator move) {
    for (int at = head + 1; at < tail; at += 2) {
      cells[at] = move.applyAsInt((int) cells[at]);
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
