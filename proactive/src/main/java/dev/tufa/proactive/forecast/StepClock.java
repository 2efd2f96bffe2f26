package dev.tufa.proactive.forecast;

import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.SavedBytes;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.KeyClock;
import it.unimi.dsi.fastutil.longs.LongAVLTreeSet;
import it.unimi.dsi.fastutil.longs.LongSortedSet;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/**
 * The one clock that all keys of a forecast share, since each needs its neighbours' readings of the
 * same step. It follows the newest row, and for a live feed runs on with the wall clock.
 */
final class StepClock {
  private static final long NONE = Long.MIN_VALUE;

  /** A total is 0 without rows, so steps go on closing for this long after the last one. */
  private static final int EMPTY_STEPS = 16;

  private final ForecastSettings settings;
  private final Grid grid;

  /** The steps that will close. */
  private final LongSortedSet open = new LongAVLTreeSet();

  private long firstStep = Long.MAX_VALUE;
  private long closedStep = NONE;
  private final KeyClock newest = new KeyClock();

  /** The outages since the last row, in which the clock stood still. */
  private long lostMillis;

  StepClock(ForecastSettings settings) {
    this.settings = settings;
    this.grid = settings.grid();
  }

  /** Moves to a row's time, and closes the steps that it leaves behind. */
  void advance(long time, long wallClock, LongConsumer close) {
    newest.advance(time, wallClock);
    lostMillis = 0;
    while (!open.isEmpty() && closingTime(open.firstLong()) <= time) {
      closeFirst(close);
    }
  }

  /** Says whether the outage concerned it. */
  boolean standStillFor(Outage outage) {
    long lost = outage.cutOff(newest.arrival()) ? outage.lostMillis() : 0;
    lostMillis += lost;
    return lost > 0;
  }

  void tick(long wallClock, LongConsumer close) {
    while (deadline() <= wallClock) {
      closeFirst(close);
    }
  }

  private void closeFirst(LongConsumer close) {
    closedStep = open.firstLong();
    open.remove(closedStep);
    close.accept(closedStep);
  }

  /** Notes that a step holds a row. Returns false if it is too late for that. */
  boolean enter(long step) {
    firstStep = Math.min(firstStep, step);
    if (step <= closedStep || closingTime(step) <= newest.newest()) {
      return false;
    }
    open.add(step);
    if (settings.summed() && !open.contains(step + EMPTY_STEPS)) {
      LongStream.rangeClosed(step + 1, step + EMPTY_STEPS).forEach(open::add);
    }
    return true;
  }

  private long closingTime(long step) {
    return grid.startOf(step + 1) + settings.latenessMillis();
  }

  /** The steps from the first row's to the last one closed. */
  long stepsSeen() {
    return closedStep == NONE ? 0 : closedStep - firstStep + 1;
  }

  long deadline() {
    return open.isEmpty()
        ? Long.MAX_VALUE
        : newest.whenReaches(
            closingTime(open.firstLong()) + lostMillis, settings.idleTimeoutMillis());
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(firstStep);
    out.writeLong(closedStep);
    newest.write(out);
    out.writeLong(lostMillis);
    out.writeInt(open.size());
    for (long step : open) {
      out.writeLong(step);
    }
  }

  void read(DataInput in) throws IOException {
    firstStep = in.readLong();
    closedStep = in.readLong();
    newest.read(in);
    lostMillis = SavedBytes.isFormatOne(in) ? 0 : in.readLong();
    for (int count = in.readInt(); count > 0; count--) {
      open.add(in.readLong());
    }
  }
}
