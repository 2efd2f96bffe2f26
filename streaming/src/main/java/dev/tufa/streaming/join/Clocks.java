package dev.tufa.streaming.join;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * How far each input of a merge has come, for one key or for all, and the disorder it has shown.
 */
final class Clocks {
  /** Before every date, and far enough from the end of the type to be computed with. */
  static final long NONE = Long.MIN_VALUE / 2;

  /** A row that is further behind is no disorder: the clock was wrong, or has begun again. */
  static final long MOST_DISORDER_MILLIS = 600_000;

  /** For each input, its newest date and then its disorder. */
  private final long[] cells;

  Clocks(int inputs) {
    cells = new long[2 * inputs];
    for (int input = 0; input < inputs; input++) {
      cells[2 * input] = NONE;
    }
  }

  long newest(int input) {
    return cells[2 * input];
  }

  /** How far behind the newest an input's next row may be. */
  long slack(int input, MergeInput source) {
    return source.timing().learnsWait() ? cells[2 * input + 1] : source.latenessMillis();
  }

  /** Notes a row, and says whether it took the clock back. That only makes rows wait longer. */
  boolean advance(int input, long time, long latenessMillis) {
    long behind = cells[2 * input] - time;
    if (behind > 0 && behind <= MOST_DISORDER_MILLIS + latenessMillis) {
      cells[2 * input + 1] = Math.max(cells[2 * input + 1], behind);
      return false;
    }
    cells[2 * input] = time;
    return behind > 0;
  }

  long memoryBytes() {
    return 32 + 8L * cells.length;
  }

  void write(DataOutput out) throws IOException {
    for (long cell : cells) {
      out.writeLong(cell);
    }
  }

  void read(DataInput in) throws IOException {
    for (int i = 0; i < cells.length; i++) {
      cells[i] = in.readLong();
    }
  }
}
