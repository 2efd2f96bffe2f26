package dev.tufa.streaming.time;

import dev.tufa.streaming.operator.KeyState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * How far one key's rows have lately come behind its newest, which is how long they then wait. It
 * goes by their dates and their order alone.
 */
final class Disorder implements KeyState {
  private static final long LATELY_MILLIS = 600_000;
  private static final int LATELY_ROWS = 100;

  /** A single straggler or backlog is no reason to delay every alarm by minutes. */
  private static final int TIMES_TO_SHOW_A_LONG_ONE = 3;

  long waitMillis;

  /** The rows up to this date have left, so an earlier one gains nothing by waiting. */
  long passed;

  /** The greatest disorder since the wait was last needed, to which it will fall. */
  private long lesserMillis;

  private long neededAt;
  private int rowsSinceNeeded;
  private int longOnes;
  private boolean lastWasInOrder = true;

  Disorder(long newest) {
    passed = newest;
    neededAt = newest;
  }

  /** Notes a row, and the key's newest date with it. */
  void see(long time, long newest) {
    long behind = newest - time;
    if (behind > waitMillis) {
      grow(behind, newest);
    } else if (2 * behind > waitMillis) {
      renew(newest);
    } else {
      lesserMillis = Math.max(lesserMillis, behind);
      rowsSinceNeeded = Math.min(rowsSinceNeeded + 1, LATELY_ROWS);
      if (newest - neededAt >= LATELY_MILLIS && rowsSinceNeeded == LATELY_ROWS) {
        waitMillis = lesserMillis;
        longOnes = 0;
        renew(newest);
      }
    }
    lastWasInOrder = behind <= waitMillis;
  }

  private void grow(long behind, long newest) {
    if (behind > TimeGate.MAX_WAIT_MILLIS) {
      return;
    }
    if (behind > TimeGate.SHORT_WAIT_MILLIS && lastWasInOrder) {
      longOnes = Math.min(longOnes + 1, TIMES_TO_SHOW_A_LONG_ONE);
    }
    if (behind <= TimeGate.SHORT_WAIT_MILLIS || longOnes == TIMES_TO_SHOW_A_LONG_ONE) {
      waitMillis = behind;
      renew(newest);
    }
  }

  private void renew(long newest) {
    lesserMillis = 0;
    neededAt = newest;
    rowsSinceNeeded = 0;
  }

  /** The key's newest date is an earlier one again, and it goes on with a row of this time. */
  void goBackTo(long newest, long time) {
    passed = Math.max(newest, time - waitMillis) - waitMillis;
    neededAt = time;
  }

  boolean isOver() {
    return waitMillis == 0 && longOnes == 0;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeLong(waitMillis);
    out.writeLong(passed);
    out.writeLong(lesserMillis);
    out.writeLong(neededAt);
    out.writeByte(rowsSinceNeeded);
    out.writeByte(longOnes);
    out.writeBoolean(lastWasInOrder);
  }

  @Override
  public void read(DataInput in) throws IOException {
    waitMillis = in.readLong();
    passed = in.readLong();
    lesserMillis = in.readLong();
    neededAt = in.readLong();
    rowsSinceNeeded = in.readByte();
    longOnes = in.readByte();
    lastWasInOrder = in.readBoolean();
  }

  @Override
  public long memoryBytes() {
    return 56;
  }
}
