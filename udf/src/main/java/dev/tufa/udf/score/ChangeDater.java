package dev.tufa.udf.score;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;

/**
 * Dates each change that a {@link ChangeDetector} finds, at the best cut of the rows since the
 * change before, of which it keeps the last 128 to 256. About 5 KB of state. Not thread-safe.
 */
public final class ChangeDater {
  private static final int MOST_ROWS = 256;
  private static final int STATE_VERSION = 1;

  private final ChangeDetector detector = new ChangeDetector();
  private double[] values = Numbers.EMPTY;
  private long[] times = {};
  private int rows;

  /** Takes the next value, and tells whether it is a change point. */
  public boolean add(double value, long time) {
    if (!Double.isFinite(value)) {
      return false;
    }
    if (rows == MOST_ROWS) {
      forget(MOST_ROWS / 2);
    }
    makeRoom(rows + 1);
    values[rows] = value;
    times[rows++] = time;
    if (!detector.add(value) || !detector.isChangePoint()) {
      return false;
    }
    forget(new Stretches(Arrays.copyOf(values, rows)).bestCut(0, rows));
    return true;
  }

  /** The time of the first row of the change that was just found. */
  public long start() {
    return times[0];
  }

  private void makeRoom(int needed) {
    values = Numbers.withRoom(values, needed, MOST_ROWS);
    times = times.length == values.length ? times : Arrays.copyOf(times, values.length);
  }

  private void forget(int oldest) {
    rows -= oldest;
    System.arraycopy(values, oldest, values, 0, rows);
    System.arraycopy(times, oldest, times, 0, rows);
  }

  public long sizeBytes() {
    return 64 + detector.sizeBytes() + 16L * values.length;
  }

  public void write(DataOutput out) throws IOException {
    sync(StateIo.writing(out));
    detector.write(out);
  }

  /** Restores what {@link #write} wrote, into a new dater. */
  public void read(DataInput in) throws IOException {
    sync(StateIo.reading(in));
    detector.read(in);
  }

  private void sync(StateIo io) throws IOException {
    io.version(STATE_VERSION);
    rows = io.length(rows);
    makeRoom(rows);
    for (int i = 0; i < rows; i++) {
      values[i] = io.sync(values[i]);
      times[i] = io.sync(times[i]);
    }
  }
}
