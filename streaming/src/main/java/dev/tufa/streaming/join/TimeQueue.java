package dev.tufa.streaming.join;

import dev.tufa.streaming.time.RowPool;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.IntUnaryOperator;

/**
 * Rows of one key, as places in a pool, by time and then by arrival. They stand from {@link #head}
 * up to {@link #tail}. Adding one costs as much as the rows that lie between it and the nearer end.
 */
final class TimeQueue {
  static final long NEVER = Long.MAX_VALUE;

  private static final int FIRST_CAPACITY = 4;

  long[] times = LongArrays.EMPTY_ARRAY;
  int[] places = IntArrays.EMPTY_ARRAY;

  /** The clock reading at which each row stops waiting. No row's is later than the next one's. */
  long[] dues = LongArrays.EMPTY_ARRAY;

  int head;
  int tail;

  private final boolean hasDues;

  TimeQueue(boolean hasDues) {
    this.hasDues = hasDues;
  }

  int size() {
    return tail - head;
  }

  boolean isEmpty() {
    return head == tail;
  }

  /** Returns the row's position. */
  int add(long time, int place) {
    int at = tail;
    if (head == tail || times[tail - 1] <= time) {
      if (tail == times.length) {
        reallocate(0);
        at = tail;
      }
      tail++;
    } else {
      at = openGapFor(time);
    }
    times[at] = time;
    places[at] = place;
    return at;
  }

  /** A row that is due takes all the earlier ones with it. */
  void add(long time, int place, long due) {
    int at = add(time, place);
    long first = at + 1 < tail ? Math.min(due, dues[at + 1]) : due;
    dues[at] = first;
    while (--at >= head && dues[at] > first) {
      dues[at] = first;
    }
  }

  private int openGapFor(long time) {
    int before = firstAbove(time, tail) - head;
    boolean movesEarlier = before < size() / 2;
    if (movesEarlier ? head == 0 : tail == times.length) {
      reallocate(size() / 2);
    }
    if (movesEarlier) {
      move(head, head - 1, before);
      head--;
    } else {
      move(head + before, head + before + 1, size() - before);
      tail++;
    }
    return head + before;
  }

  private void move(int from, int to, int count) {
    System.arraycopy(times, from, times, to, count);
    System.arraycopy(places, from, places, to, count);
    if (hasDues) {
      System.arraycopy(dues, from, dues, to, count);
    }
  }

  /** Moves the rows to a position, with as much room after them as they take. */
  private void reallocate(int position) {
    int size = size();
    int capacity = position + Math.max(FIRST_CAPACITY, 2 * size);
    if (capacity <= times.length && times.length <= 8L * capacity) {
      move(head, position, size);
    } else {
      times = moved(times, new long[2 * capacity - size], position);
      places = moved(places, new int[times.length], position);
      dues = hasDues ? moved(dues, new long[times.length], position) : dues;
    }
    head = position;
    tail = position + size;
  }

  private <T> T moved(T from, T to, int position) {
    System.arraycopy(from, head, to, position, size());
    return to;
  }

  /** Gives back the room of a backlog that has gone. */
  void trim() {
    if (times.length > 1024 && times.length > 16L * size()) {
      reallocate(0);
    }
  }

  int firstAbove(long time, int guess) {
    return Gallop.firstAbove(times, time, head, Math.min(guess, tail), tail);
  }

  void movePlaces(IntUnaryOperator move) {
    for (int at = head; at < tail; at++) {
      places[at] = move.applyAsInt(places[at]);
    }
  }

  long memoryBytes(RowPool pool) {
    return 80 + 12L * times.length + 8L * dues.length + pool.rowBytes() * size();
  }

  void write(DataOutput out, RowPool pool) throws IOException {
    out.writeInt(size());
    for (int at = head; at < tail; at++) {
      out.writeLong(times[at]);
      pool.write(out, places[at]);
      if (hasDues) {
        out.writeLong(dues[at]);
      }
    }
  }

  void read(DataInput in, RowPool pool) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      int at = add(in.readLong(), pool.read(in));
      if (hasDues) {
        dues[at] = in.readLong();
      }
    }
  }
}
