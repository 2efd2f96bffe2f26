package dev.tufa.streaming.time;

import dev.tufa.streaming.operator.KeyState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * How far one key's rows have lately come behind its newest, which is how long they then wait. It
 * goes by their dates and their order alone. The wait grows at once, and falls only at a review.
 */
final class Disorder implements KeyState {
  /** The least that lies between two reviews. */
  private static final long PERIOD_MILLIS = 600_000;

  private static final int PERIOD_ROWS = 100;

  /** A single straggler or backlog is no reason to delay every alarm by minutes. */
  private static final int TIMES_TO_SHOW_A_LONG_ONE = 3;

  long waitMillis;

  /** The rows up to this date have left, so an earlier one gains nothing by waiting. */
  long passed;

  /** The date before which the period does not end. */
  long reviewAt;

  private long greatestInPeriod;
  private int rowsInPeriod;
  private int longOnes;
  private boolean lastWasWaitedFor = true;

  Disorder(long newest) {
    passed = newest;
    beginPeriod(newest);
  }

  private void beginPeriod(long newest) {
    reviewAt = newest + PERIOD_MILLIS;
    greatestInPeriod = 0;
    rowsInPeriod = 0;
  }

  /** Notes a row, and the key's newest date with it. */
  void see(long time, long newest) {
    long behind = newest - time;
    if (behind > waitMillis) {
      grow(behind, newest);
      lastWasWaitedFor = behind <= waitMillis;
      return;
    }
    seeWaitedFor(1, behind);
    if (newest >= reviewAt && rowsInPeriod == PERIOD_ROWS) {
      // Chance alone makes the greatest vary, so the wait stays unless it has halved.
      if (2 * greatestInPeriod <= waitMillis) {
        waitMillis = greatestInPeriod;
        longOnes = 0;
      }
      beginPeriod(newest);
    }
  }

  /** Notes rows that were within the wait, and dated before the review. */
  void seeWaitedFor(long rows, long greatestBehind) {
    greatestInPeriod = Math.max(greatestInPeriod, greatestBehind);
    rowsInPeriod = (int) Math.min(rowsInPeriod + rows, PERIOD_ROWS);
    lastWasWaitedFor = true;
  }

  private void grow(long behind, long newest) {
    if (behind > TimeGate.MAX_WAIT_MILLIS) {
      return;
    }
    if (behind > TimeGate.SHORT_WAIT_MILLIS && lastWasWaitedFor) {
      longOnes = Math.min(longOnes + 1, TIMES_TO_SHOW_A_LONG_ONE);
    }
    if (behind <= TimeGate.SHORT_WAIT_MILLIS || longOnes == TIMES_TO_SHOW_A_LONG_ONE) {
      waitMillis = behind;
      beginPeriod(newest);
    }
  }

  /** The key's newest date is an earlier one again, and it goes on with a row of this time. */
  void goBackTo(long newest, long time) {
    passed = Math.max(newest, time - waitMillis) - waitMillis;
    beginPeriod(time);
  }

  boolean isOver() {
    return waitMillis == 0 && longOnes == 0;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeLong(waitMillis);
    out.writeLong(passed);
    out.writeLong(reviewAt);
    out.writeLong(greatestInPeriod);
    out.writeByte(rowsInPeriod);
    out.writeByte(longOnes);
    out.writeBoolean(lastWasWaitedFor);
  }

  @Override
  public void read(DataInput in) throws IOException {
    waitMillis = in.readLong();
    passed = in.readLong();
    reviewAt = in.readLong();
    greatestInPeriod = in.readLong();
    rowsInPeriod = in.readByte();
    longOnes = in.readByte();
    lastWasWaitedFor = in.readBoolean();
  }

  @Override
  public long memoryBytes() {
    return 56;
  }
}
