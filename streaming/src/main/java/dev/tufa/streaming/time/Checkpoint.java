package dev.tufa.streaming.time;

import dev.tufa.streaming.operator.KeyState;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One key as it was before its dates leapt, at the gate and in each {@link Rewinder} behind it. If
 * the leap turns out to be wrong, the key goes on from here.
 */
final class Checkpoint implements KeyState {
  /** The most dates of the rows since that are remembered, to list them by. */
  private static final int MAX_DATES = 64;

  private static final byte[][] NO_STATES = {};

  long newest = Long.MIN_VALUE;
  long arrival;
  long takenAt;

  /** The key's count of rows at which the leap is taken for real, and this is dropped. */
  long lastRow;

  /** Null if no row waited. */
  @Nullable HeldRows waiting;

  // Plain arrays and counts, because each further row of the key looks at these.
  private long[] dates = LongArrays.EMPTY_ARRAY;
  private int dateCount;
  private byte[][] states = NO_STATES;
  private long stateBytes;

  private final RowPool pool;

  Checkpoint(RowPool pool) {
    this.pool = pool;
  }

  boolean wantsDates() {
    return dateCount < MAX_DATES;
  }

  void addDate(long time) {
    if (dateCount == dates.length) {
      dates = Arrays.copyOf(dates, Math.max(4, 2 * dateCount));
    }
    dates[dateCount++] = time;
  }

  int dateCount() {
    return dateCount;
  }

  long date(int row) {
    return dates[row];
  }

  void keep(int follower, byte[] state) {
    int known = states.length;
    if (follower >= known) {
      states = Arrays.copyOf(states, follower + 1);
      Arrays.fill(states, known, states.length, ByteArrays.EMPTY_ARRAY);
    }
    stateBytes += state.length - states[follower].length;
    states[follower] = state;
  }

  byte @Nullable [] stateOf(int follower) {
    return follower < states.length && states[follower].length > 0 ? states[follower] : null;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeLong(newest);
    out.writeLong(arrival);
    out.writeLong(takenAt);
    out.writeLong(lastRow);
    (waiting != null ? waiting : new HeldRows(pool)).write(out);
    out.writeInt(dateCount);
    for (int i = 0; i < dateCount; i++) {
      out.writeLong(dates[i]);
    }
    out.writeInt(states.length);
    for (byte[] state : states) {
      out.writeInt(state.length);
      out.write(state);
    }
  }

  @Override
  public void read(DataInput in) throws IOException {
    newest = in.readLong();
    arrival = in.readLong();
    takenAt = in.readLong();
    lastRow = in.readLong();
    HeldRows rows = new HeldRows(pool);
    rows.read(in);
    waiting = rows.size() > 0 ? rows : null;
    for (int left = in.readInt(); left > 0; left--) {
      addDate(in.readLong());
    }
    for (int left = in.readInt(); left > 0; left--) {
      byte[] state = new byte[in.readInt()];
      in.readFully(state);
      keep(states.length, state);
    }
  }

  @Override
  public long memoryBytes() {
    return 140 + 8L * dateCount + Parts.bytes(waiting) + stateBytes;
  }
}
