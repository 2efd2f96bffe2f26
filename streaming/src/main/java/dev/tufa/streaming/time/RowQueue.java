package dev.tufa.streaming.time;

import dev.tufa.streaming.operator.KeyState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Rows that leave by time, and then in the order they came. Most come nearly in order, so they are
 * a sorted list, and a new one finds its place from the end. One whose place is far from there goes
 * to a heap, so that no row costs more than O(log n).
 */
final class RowQueue implements KeyState {
  /** The places of the list's first and last row, if it has any. */
  int head;

  int tail;
  int listed;

  private final RowPool pool;

  /** The list always holds later rows than these, and its rows of the same time came first. */
  private @Nullable RowHeap stragglers;

  RowQueue(RowPool pool) {
    this.pool = pool;
  }

  boolean isEmpty() {
    return listed == 0;
  }

  int size() {
    return listed + (stragglers == null ? 0 : stragglers.size());
  }

  /** Whether all rows are in the list, and the last has this time. */
  boolean isListUpTo(long time) {
    return listed > 0 && stragglers == null && pool.links.times[tail] == time;
  }

  void add(long time, int place) {
    Links links = pool.links;
    if (listed > 0 && time < links.times[tail]) {
      int successor = links.successor(head, tail, time);
      if (successor == Links.NONE) {
        stragglers = stragglers == null ? new RowHeap() : stragglers;
        stragglers.add(time, place);
        return;
      }
      links.reserve(place + 1);
      head = links.insertBefore(head, successor, place, time);
    } else {
      append(links, time, place, listed == 0);
    }
    listed++;
  }

  private void append(Links links, long time, int place, boolean isFirst) {
    links.reserve(place + 1);
    links.times[place] = time;
    links.previous[place] = tail;
    if (isFirst) {
      head = place;
    } else {
      links.next[tail] = place;
    }
    tail = place;
  }

  /** Long.MAX_VALUE if there is no row. */
  long earliest() {
    if (listed == 0) {
      return Long.MAX_VALUE;
    }
    long first = pool.links.times[head];
    return stragglers == null ? first : Math.min(first, stragglers.earliest());
  }

  /** Takes out the earliest row, and returns its place. */
  int remove() {
    RowHeap heap = stragglers;
    if (heap != null && heap.earliest() < pool.links.times[head]) {
      stragglers = heap.size() == 1 ? null : heap;
      return heap.remove();
    }
    int place = head;
    head = pool.links.next[place];
    listed--;
    return place;
  }

  /** The rows are linked afresh in the pool's links, having been in {@code old}. */
  void movePlaces(IntUnaryOperator move, Links old) {
    Links links = pool.links;
    for (int i = 0, at = head; i < listed; i++, at = old.next[at]) {
      append(links, old.times[at], move.applyAsInt(at), i == 0);
    }
    if (stragglers != null) {
      stragglers.movePlaces(move);
    }
  }

  /** The rows in their order. They stay here too. */
  HeldRows toList() {
    HeldRows rows = new HeldRows(pool);
    RowQueue rest = new RowQueue(pool);
    rest.head = head;
    rest.listed = listed;
    rest.stragglers = stragglers == null ? null : stragglers.copy();
    while (!rest.isEmpty()) {
      rows.add(rest.earliest(), rest.remove(), Long.MAX_VALUE);
    }
    return rows;
  }

  /** The rows must be in no other queue that is still used. */
  static RowQueue of(HeldRows rows, RowPool pool) {
    RowQueue queue = new RowQueue(pool);
    for (int row = 0; row < rows.size(); row++) {
      queue.add(rows.time(row), rows.place(row));
    }
    return queue;
  }

  /** The count of numbers given out, the size, and each row's time, number and values. */
  @Override
  public void write(DataOutput out) throws IOException {
    HeldRows rows = toList();
    out.writeLong(rows.size());
    out.writeInt(rows.size());
    for (int row = 0; row < rows.size(); row++) {
      out.writeLong(rows.time(row));
      out.writeLong(row);
      pool.write(out, rows.place(row));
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
    return 32 + size() * (16 + pool.rowBytes());
  }
}
