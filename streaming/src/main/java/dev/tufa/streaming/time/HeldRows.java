package dev.tufa.streaming.time;

import dev.tufa.streaming.operator.KeyState;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.IntUnaryOperator;

/** Rows of one key that are kept because some dates are in doubt, in the order they were added. */
final class HeldRows implements KeyState {
  /** The arrival of the first. */
  long since = Long.MAX_VALUE;

  private final RowPool pool;
  private final LongArrayList times = new LongArrayList(2);
  private final IntArrayList places = new IntArrayList(2);

  HeldRows(RowPool pool) {
    this.pool = pool;
  }

  void add(long time, int place, long clock) {
    times.add(time);
    places.add(place);
    since = Math.min(since, clock);
  }

  int size() {
    return times.size();
  }

  long time(int row) {
    return times.getLong(row);
  }

  long lastTime() {
    return times.topLong();
  }

  int place(int row) {
    return places.getInt(row);
  }

  void movePlaces(IntUnaryOperator move) {
    places.replaceAll(move);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeLong(since);
    out.writeInt(size());
    for (int row = 0; row < size(); row++) {
      out.writeLong(time(row));
      pool.write(out, place(row));
    }
  }

  @Override
  public void read(DataInput in) throws IOException {
    since = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      add(in.readLong(), pool.read(in), since);
    }
  }

  @Override
  public long memoryBytes() {
    return 120 + size() * (12 + pool.rowBytes());
  }
}
