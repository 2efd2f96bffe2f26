package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.KeyClock;
import dev.tufa.streaming.time.TimeGate;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.function.IntUnaryOperator;

/**
 * Tells an operator where their keys' clocks stand, which the rows alone do not show when the
 * newest of them wait at a {@link TimeGate}. Each mark is taken after the rows of its cause, so
 * that batching changes nothing. See {@link TimeGate.Listener#moved} for what one holds.
 */
public final class ClockMarks implements TimeGate.Listener {
  private static final int CAUSE = 0;
  private static final int GATE_SLOT = 1;
  private static final int NEWEST = 2;
  private static final int PASSED = 3;
  private static final int ARRIVAL = 4;
  private static final int CELLS = 5;

  private final Grid grid;
  private final IntUnaryOperator ownSlots;
  private long[] cells = {};
  private int next;
  private int end;
  private int endCause = Integer.MAX_VALUE;

  /** The bounds of the step that was last asked about. */
  private long stepStart;

  private long stepEnd;

  /** {@code ownSlots} gives the windows' slot for each of the gate's. */
  public ClockMarks(Grid grid, IntUnaryOperator ownSlots) {
    this.grid = grid;
    this.ownSlots = ownSlots;
  }

  @Override
  public long nextStop(long passed) {
    if (passed < stepStart || passed >= stepEnd) {
      long step = grid.stepOf(passed);
      stepStart = grid.startOf(step);
      stepEnd = grid.startOf(step + 1);
    }
    return stepEnd;
  }

  @Override
  public void moved(int cause, int slot, long newest, long passed, long arrival) {
    if (next == end) {
      next = 0;
      end = 0;
    }
    cells = LongArrays.grow(cells, end + CELLS);
    cells[end + CAUSE] = cause;
    cells[end + GATE_SLOT] = slot;
    cells[end + NEWEST] = newest;
    cells[end + PASSED] = passed;
    cells[end + ARRIVAL] = arrival;
    end += CELLS;
  }

  /** Leaves the marks from this cause on for a later batch of the step. */
  public void endBefore(int cause) {
    endCause = cause;
  }

  /** Whether there is a mark at hand, which the other methods are about. */
  public boolean hasNext() {
    return next < end && cause() < endCause;
  }

  public int cause() {
    return (int) cells[next + CAUSE];
  }

  public int slot() {
    return ownSlots.applyAsInt((int) cells[next + GATE_SLOT]);
  }

  /** Holds a key's clock while its rows wait, or lets it run on. */
  public void moveClock(KeyClock clock) {
    if (arrival() == Step.NO_CLOCK) {
      clock.pause(cells[next + NEWEST]);
    } else {
      clock.resume(cells[next + NEWEST], arrival());
    }
  }

  public long passed() {
    return cells[next + PASSED];
  }

  long arrival() {
    return cells[next + ARRIVAL];
  }

  public void advance() {
    next += CELLS;
  }
}
