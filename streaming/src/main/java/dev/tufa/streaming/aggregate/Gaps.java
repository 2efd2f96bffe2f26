package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.LongRing;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Which of one key's {@link EmptyWindows} are due. Windows are numbered as in {@link Panes}. */
final class Gaps implements KeyState {
  private static final long NONE = Long.MAX_VALUE;

  private final EmptyWindows wanted;

  /** The first and last window of each recent run that has rows, with the empty ones after it. */
  private final LongRing runs = new LongRing();

  /** The windows that an outage touched. That they are empty says nothing about the key. */
  private long unseenFrom = NONE;

  private long unseenThrough = Long.MIN_VALUE;

  Gaps(EmptyWindows wanted) {
    this.wanted = wanted;
  }

  /** Notes a window that had rows. They come in order. */
  void filled(long window) {
    if (!runs.isEmpty() && window <= runs.last() + 1) {
      runs.removeLast();
    } else {
      while (!runs.isEmpty() && runs.get(1) + wanted.furthest() <= window) {
        runs.removeFirst();
        runs.removeFirst();
      }
      runs.add(window);
    }
    runs.add(window + wanted.first());
  }

  /** Long.MIN_VALUE before the first. */
  long lastFilled() {
    return runs.isEmpty() ? Long.MIN_VALUE : runs.last() - wanted.first();
  }

  /** An earlier outage stays excused as long as a window of it may still be asked for. */
  void excuse(long from, long through, long lastClosed) {
    unseenFrom = lastClosed < unseenThrough ? Math.min(unseenFrom, from) : from;
    unseenThrough = Math.max(unseenThrough, through);
  }

  /** Whether a window without rows counts as empty. None does before the key's first row. */
  boolean counts(long window) {
    return !runs.isEmpty() && (window < unseenFrom || window > unseenThrough);
  }

  /** The first empty window to yield after this one, if no more rows come; or Long.MAX_VALUE. */
  long next(long after) {
    if (runs.isEmpty()) {
      return NONE;
    }
    long next = nextInRuns(after);
    for (int i = 0; i < wanted.later().size(); i++) {
      int steps = wanted.later().get(i);
      long origin = nextInRuns(after - steps);
      next = origin == NONE ? next : Math.min(next, origin + steps);
    }
    return next == NONE || counts(next) ? next : unseenThrough + 1;
  }

  /** The windows just after an outage are a run too, since the gap is first seen there. */
  private long nextInRuns(long after) {
    int low = 0;
    for (int high = runs.size() / 2; low < high; ) {
      int middle = (low + high) >>> 1;
      if (runs.get(2 * middle + 1) > after) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    long next = 2 * low < runs.size() ? Math.max(after + 1, runs.get(2 * low)) : NONE;
    return after < unseenThrough + wanted.first()
        ? Math.min(next, Math.max(after, unseenThrough) + 1)
        : next;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    runs.write(out);
    out.writeLong(unseenFrom);
    out.writeLong(unseenThrough);
  }

  @Override
  public void read(DataInput in) throws IOException {
    runs.read(in);
    unseenFrom = in.readLong();
    unseenThrough = in.readLong();
  }

  @Override
  public long memoryBytes() {
    return 40 + runs.memoryBytes();
  }
}
