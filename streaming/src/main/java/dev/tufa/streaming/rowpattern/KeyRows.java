package dev.tufa.streaming.rowpattern;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.time.KeyClock;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One key's rows since the earliest that may still begin a match, numbered from the key's first.
 * Only the rows are saved: the search goes over them again, and so finds its paths as they were.
 */
final class KeyRows implements KeyState {
  private static final int MIN_CAPACITY = 4;
  private static final int IDLE_CAPACITY = 64;

  /** What all keys have in common. {@code kept} is the input's first columns, which terms read. */
  record Layout(Schema kept, MatchClauses clauses, long idleTimeoutMillis) {}

  final KeyClock clock = new KeyClock();
  final Vector[] columns;
  long first;
  long end;
  long matchCount;

  /** The order's value in the last row. The clock may be ahead, while rows wait at a gate. */
  long newest = Long.MIN_VALUE;

  // The search, which has taken the rows before the cursor.
  long cursor;
  Path[] paths = {};
  int pathCount;
  @Nullable Path best;
  long bestStart;
  long bestEnd;

  /** Whether the batch at hand has had a row of this key. */
  boolean isTouched;

  private final Layout layout;

  /** The number of the row at index 0. */
  private long base;

  private long[] fits = LongArrays.EMPTY_ARRAY;
  private long[] times = LongArrays.EMPTY_ARRAY;

  KeyRows(Layout layout) {
    this.layout = layout;
    columns = new Vector[layout.kept.size()];
  }

  boolean isEmpty() {
    return first == end;
  }

  int indexOf(long row) {
    return (int) (row - base);
  }

  /** A bit for each variable that the row may stand for, as far as the row alone decides. */
  long fitsOf(long row) {
    return fits[indexOf(row)];
  }

  long timeOf(long row) {
    return times[indexOf(row)];
  }

  /** Counts a row that begins no match, while none is held. */
  void pass() {
    base = cursor = first = ++end;
  }

  void add(Batch rows, int row, long variables) {
    if (isEmpty()) {
      base = end;
    }
    if (indexOf(end) == fits.length || (isEmpty() && fits.length > IDLE_CAPACITY)) {
      makeRoom(1);
    }
    int at = indexOf(end++);
    fits[at] = variables;
    times[at] = newest;
    for (int i = 0; i < columns.length; i++) {
      columns[i].setFrom(at, rows.column(i), row);
    }
  }

  private void makeRoom(int more) {
    int from = indexOf(first);
    int held = (int) (end - first);
    int capacity = Math.max(MIN_CAPACITY, 2 * held + more);
    boolean resizes =
        capacity > fits.length || fits.length > IDLE_CAPACITY + 2L * capacity || held == 0;
    long[] oldFits = fits;
    long[] oldTimes = times;
    if (resizes) {
      fits = new long[capacity];
      times = new long[capacity];
    }
    System.arraycopy(oldFits, from, fits, 0, held);
    System.arraycopy(oldTimes, from, times, 0, held);
    for (int i = 0; i < columns.length; i++) {
      Vector old = columns[i];
      if (resizes) {
        columns[i] = Vector.forState(layout.kept.type(i), capacity);
      }
      if (held > 0) {
        columns[i].copy(old, from, 0, held);
      }
    }
    base = first;
  }

  /** The first time that is too late for a match from the earliest row. */
  long expiry() {
    return isEmpty() || !layout.clauses.isTimed()
        ? Long.MAX_VALUE
        : timeOf(first) + layout.clauses.withinMillis() + 1;
  }

  @Override
  public long deadline() {
    long expiry = expiry();
    return expiry == Long.MAX_VALUE ? expiry : clock.whenReaches(expiry, layout.idleTimeoutMillis);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    clock.write(out);
    out.writeLong(newest);
    out.writeLong(matchCount);
    out.writeLong(first);
    out.writeInt((int) (end - first));
    for (int at = indexOf(first); at < indexOf(end); at++) {
      out.writeLong(fits[at]);
      out.writeLong(times[at]);
      for (int i = 0; i < columns.length; i++) {
        ValueCodec.write(out, layout.kept.type(i), columns[i].get(at));
      }
    }
  }

  @Override
  public void read(DataInput in) throws IOException {
    clock.read(in);
    newest = in.readLong();
    matchCount = in.readLong();
    base = cursor = end = first = in.readLong();
    int held = in.readInt();
    if (held > 0) {
      makeRoom(held);
    }
    end += held;
    for (int at = 0; at < held; at++) {
      fits[at] = in.readLong();
      times[at] = in.readLong();
      for (int i = 0; i < columns.length; i++) {
        columns[i].set(at, ValueCodec.read(in, layout.kept.type(i)));
      }
    }
  }

  @Override
  public long memoryBytes() {
    return 200
        + (64L + 16L * fits.length) * (1 + columns.length)
        + 32 * (end - first)
        + 128L * pathCount;
  }
}
