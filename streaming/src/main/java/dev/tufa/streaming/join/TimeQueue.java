package dev.tufa.streaming.join;

import dev.tufa.streaming.time.RowPool;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Rows of one key, as places in a pool. They stand from {@link #head} up to {@link #tail}, and
 * after {@link #sort} by time and then by arrival. Sorting is put off so that a load in any order
 * costs O(n log n).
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

  // How many of the last rows are in no order yet, and the least of their times and dues.
  private int loose;
  private long looseTime = NEVER;
  private long looseDue = NEVER;

  TimeQueue(boolean hasDues) {
    this.hasDues = hasDues;
  }

  int size() {
    return tail - head;
  }

  boolean isEmpty() {
    return head == tail;
  }

  /** NEVER if there is no row. */
  long firstTime() {
    return head == tail ? NEVER : Math.min(times[head], looseTime);
  }

  long firstDue() {
    return head == tail ? NEVER : Math.min(dues[head], looseDue);
  }

  void add(long time, int place) {
    if (tail == times.length) {
      reallocate();
    }
    if (loose > 0 || (head < tail && times[tail - 1] > time)) {
      loose++;
      looseTime = Math.min(looseTime, time);
    }
    times[tail] = time;
    places[tail++] = place;
  }

  /** A row that is due takes all the earlier ones with it. */
  void add(long time, int place, long due) {
    add(time, place);
    dues[tail - 1] = due;
    if (loose > 0) {
      looseDue = Math.min(looseDue, due);
    } else {
      hasten(tail - 1);
    }
  }

  private void hasten(int last) {
    for (int at = last - 1; at >= head && dues[at] > dues[last]; at--) {
      dues[at] = dues[last];
    }
  }

  void sort() {
    if (loose > 0) {
      sortFrom(Gallop.firstAbove(times, looseTime, head, tail - loose, tail - loose));
      loose = 0;
      looseTime = NEVER;
      looseDue = NEVER;
    }
  }

  private void sortFrom(int first) {
    long[] oldTimes = Arrays.copyOfRange(times, first, tail);
    int[] oldPlaces = Arrays.copyOfRange(places, first, tail);
    long[] oldDues = hasDues ? Arrays.copyOfRange(dues, first, tail) : dues;
    int[] order = IntStream.range(0, oldTimes.length).toArray();
    IntArrays.mergeSort(order, (one, other) -> Long.compare(oldTimes[one], oldTimes[other]));
    long due = NEVER;
    for (int i = order.length - 1; i >= 0; i--) {
      times[first + i] = oldTimes[order[i]];
      places[first + i] = oldPlaces[order[i]];
      if (hasDues) {
        due = Math.min(due, oldDues[order[i]]);
        dues[first + i] = due;
      }
    }
    if (hasDues) {
      hasten(first);
    }
  }

  /** Moves the rows to the front, with at least as much room after them as they take. */
  private void reallocate() {
    int size = size();
    int needed = Math.max(FIRST_CAPACITY, 2 * size);
    boolean fits = needed <= times.length && !isOversized();
    int capacity = needed + size;
    times = moved(times, fits ? times : new long[capacity]);
    places = moved(places, fits ? places : new int[capacity]);
    dues = hasDues ? moved(dues, fits ? dues : new long[capacity]) : dues;
    head = 0;
    tail = size;
  }

  private <T> T moved(T from, T to) {
    System.arraycopy(from, head, to, 0, size());
    return to;
  }

  private boolean isOversized() {
    return times.length > 16_384 && times.length > 16L * size();
  }

  /** Gives back the room of a backlog that has gone. */
  void trim() {
    if (isOversized()) {
      reallocate();
    }
  }

  /** Only after {@link #sort}. */
  int firstAbove(long time, int guess) {
    return Gallop.firstAbove(times, time, head, Math.min(guess, tail), tail);
  }

  void movePlaces(IntUnaryOperator move) {
    for (int at = head; at < tail; at++) {
      places[at] = move.applyAsInt(places[at]);
    }
  }

  long memoryBytes(RowPool pool) {
    return 96 + 12L * times.length + 8L * dues.length + pool.rowBytes() * size();
  }

  void write(DataOutput out, RowPool pool) throws IOException {
    sort();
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
      add(in.readLong(), pool.read(in));
      if (hasDues) {
        dues[tail - 1] = in.readLong();
      }
    }
  }
}
