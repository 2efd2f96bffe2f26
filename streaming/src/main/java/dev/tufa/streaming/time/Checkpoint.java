package dev.tufa.streaming.time;

import dev.tufa.streaming.operator.KeyState;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One key as it was before its dates leapt, at the gate and in each {@link Rewinder} behind it. If
 * the leap turns out to be wrong, the key goes on from here.
 */
final class Checkpoint implements KeyState {
  /** The most dates of the rows since that are remembered, to list them by. */
  private static final int MAX_DATES = 64;

  long newest = Long.MIN_VALUE;
  long arrival;
  long takenAt;

  /** The key's count of rows at which the leap is taken for real, and this is dropped. */
  long lastRow;

  HeldRows waiting;
  final LongArrayList dates = new LongArrayList(0);
  private final List<byte[]> states = new ArrayList<>(1);

  Checkpoint(RowPool pool) {
    waiting = new HeldRows(pool);
  }

  boolean wantsDates() {
    return dates.size() < MAX_DATES;
  }

  void keep(int follower, byte[] state) {
    while (states.size() <= follower) {
      states.add(new byte[0]);
    }
    states.set(follower, state);
  }

  byte @Nullable [] stateOf(int follower) {
    return follower < states.size() && states.get(follower).length > 0
        ? states.get(follower)
        : null;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeLong(newest);
    out.writeLong(arrival);
    out.writeLong(takenAt);
    out.writeLong(lastRow);
    waiting.write(out);
    out.writeInt(dates.size());
    for (int i = 0; i < dates.size(); i++) {
      out.writeLong(dates.getLong(i));
    }
    out.writeInt(states.size());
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
    waiting.read(in);
    for (int left = in.readInt(); left > 0; left--) {
      dates.add(in.readLong());
    }
    for (int left = in.readInt(); left > 0; left--) {
      byte[] state = new byte[in.readInt()];
      in.readFully(state);
      states.add(state);
    }
  }

  @Override
  public long memoryBytes() {
    long bytes = 140 + 8L * dates.size() + waiting.memoryBytes();
    for (byte[] state : states) {
      bytes += state.length;
    }
    return bytes;
  }
}
