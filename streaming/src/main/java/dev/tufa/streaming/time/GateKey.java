package dev.tufa.streaming.time;

import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.Step;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link TimeGate} knows of one key. The key's rows since its dates last leapt, or since its
 * first, are its run.
 *
 * <p>It is saved as the clock, the waiting rows, a byte and more. In format 1 the byte is 0, or it
 * is 1 and one suspect row follows.
 */
final class GateKey implements KeyState {
  private static final int HAS_RUN = 2;

  /** Idle keys are forgotten in groups, because finding those that are due visits every key. */
  private static final long FORGET_GRID_MILLIS = 600_000;

  /** Gaps within this factor of each other are alike. */
  static final int ALIKE = 4;

  private static final int SPARSE_WITHIN_ROWS = 8;
  private static final int PERIODIC_WITHIN_ROWS = 1000;

  /** What all keys have in common. */
  static final class Shared {
    final RowPool pool;
    final Timing timing;
    boolean forgetsIdleKeys;

    Shared(RowPool pool, Timing timing) {
      this.pool = pool;
      this.timing = timing;
    }
  }

  final KeyClock clock = new KeyClock();

  /** The rows that wait for the key's clock. */
  @Nullable RowQueue waiting;

  @Nullable Disorder disorder;
  @Nullable Doubts doubts;

  /** The number of rows in the run, and the date at which it began. */
  long rows;

  long since;

  /** Whether the key had no rows before this run. */
  boolean isFirstRun = true;

  /** The longest of the recent gaps that the wall clock did not explain, and the last one's row. */
  private long longGapMillis;

  private long longGapRow;

  /** Whether the current batch has had a row of this key. It is no part of the state. */
  boolean touched;

  private final Shared shared;

  GateKey(Shared shared) {
    this.shared = shared;
  }

  boolean isNew() {
    return clock.newest() == Long.MIN_VALUE;
  }

  boolean isWaiting() {
    return waiting != null && !waiting.isEmpty();
  }

  Doubts doubts() {
    if (doubts == null) {
      doubts = new Doubts(shared.pool);
    }
    return doubts;
  }

  @Nullable HeldRows suspects() {
    return doubts == null ? null : doubts.suspects;
  }

  /** The one at the start of the run, unless the run has outlasted it. */
  @Nullable Checkpoint checkpoint() {
    if (doubts != null && doubts.checkpoint != null && rows > doubts.checkpoint.lastRow) {
      doubts.checkpoint = null;
    }
    return doubts == null ? null : doubts.checkpoint;
  }

  /** Whether a row that is close to the newest is just another of the run. */
  boolean isBeyondDoubt() {
    Checkpoint start = checkpoint();
    return suspects() == null && (start == null || !start.wantsDates());
  }

  /** And whether it then passes at once, if it is in order. */
  boolean isSteady() {
    return shared.timing.latenessMillis() == 0
        && disorder == null
        && waiting == null
        && !isNew()
        && isBeyondDoubt();
  }

  /** Whether rows in order leave both as they are, in a key that is steady. */
  boolean keepsSizeAndDeadline() {
    return doubts == null && !shared.forgetsIdleKeys;
  }

  /** Whether the key has lately had to take a leap back. */
  boolean isWary() {
    return doubts != null && rows < doubts.waryUntilRow;
  }

  /** Whether one of the last few rows came after a gap of about this length, or a longer one. */
  boolean isSparse(long gap) {
    return rows - longGapRow <= SPARSE_WITHIN_ROWS && gap <= ALIKE * longGapMillis;
  }

  /** Or whether such gaps come back, as nights do. */
  boolean isUsual(long gap) {
    return isSparse(gap)
        || (rows - longGapRow <= PERIODIC_WITHIN_ROWS
            && gap <= ALIKE * longGapMillis
            && longGapMillis <= ALIKE * gap);
  }

  void noteGap(long gap) {
    boolean followsAnother = rows - longGapRow <= SPARSE_WITHIN_ROWS;
    longGapMillis = followsAnother ? Math.max(gap, longGapMillis) : gap;
    longGapRow = rows;
  }

  void forgetGaps() {
    longGapMillis = 0;
  }

  void noteMistake(long aheadMillis) {
    doubts().mistakeMillis = aheadMillis;
    doubts().waryUntilRow = rows + DateCheck.PROBATION_ROWS;
  }

  void restartCount(long time) {
    doubts().waryUntilRow -= rows;
    longGapRow -= rows;
    rows = 0;
    since = time;
  }

  boolean holdsRows() {
    return isWaiting() || (doubts != null && doubts.holdsRows());
  }

  void movePlaces(IntUnaryOperator move, Links old) {
    if (waiting != null) {
      waiting.movePlaces(move, old);
    }
    if (doubts != null) {
      doubts.movePlaces(move);
    }
  }

  /** The wall clock reading at which the key is idle, and its rows stop waiting. */
  long whenIdle() {
    long timeout = shared.timing.idleTimeoutMillis();
    return shared.timing.learnsWait()
        ? clock.whenIdle(timeout)
        : clock.whenReaches(clock.newest(), timeout);
  }

  @Override
  public long deadline() {
    if (isWaiting()) {
      return whenIdle();
    }
    // A key that is ahead must be remembered, in case its dates come back.
    if (!shared.forgetsIdleKeys || isNew() || (doubts != null && doubts.leaptAhead)) {
      return Long.MAX_VALUE;
    }
    long due =
        clock.whenReaches(
            clock.newest() + KeyClock.LIVE_WITHIN_MILLIS, shared.timing.idleTimeoutMillis());
    return due > Long.MAX_VALUE - FORGET_GRID_MILLIS || suspects() != null
        ? Long.MAX_VALUE
        : (Math.floorDiv(due, FORGET_GRID_MILLIS) + 1) * FORGET_GRID_MILLIS;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    clock.write(out);
    Parts.write(out, isWaiting() ? waiting : null);
    out.writeByte(HAS_RUN);
    out.writeLong(rows);
    out.writeLong(since);
    out.writeBoolean(isFirstRun);
    out.writeLong(longGapMillis);
    out.writeLong(longGapRow);
    Parts.write(out, disorder);
    Parts.write(out, doubts);
  }

  @Override
  public void read(DataInput in) throws IOException {
    clock.read(in);
    waiting = Parts.read(in, () -> new RowQueue(shared.pool));
    int layout = in.readByte();
    if (layout != HAS_RUN) {
      readFormatOne(in, layout == 1);
      return;
    }
    rows = in.readLong();
    since = in.readLong();
    isFirstRun = in.readBoolean();
    longGapMillis = in.readLong();
    longGapRow = in.readLong();
    disorder = Parts.read(in, () -> new Disorder(0));
    doubts = Parts.read(in, () -> new Doubts(shared.pool));
  }

  private void readFormatOne(DataInput in, boolean hasSuspect) throws IOException {
    if (!isNew()) {
      rows = DateCheck.PROBATION_ROWS + 1;
      since = clock.newest();
      isFirstRun = false;
    }
    if (clock.arrival() != Step.NO_CLOCK && DateCheck.isAhead(clock.newest(), clock.arrival())) {
      doubts().leaptAhead = true;
    }
    if (hasSuspect) {
      HeldRows suspects = new HeldRows(shared.pool);
      suspects.add(in.readLong(), shared.pool.read(in), Long.MAX_VALUE);
      doubts().suspects = suspects;
      in.skipBytes(Integer.MAX_VALUE); // The gate may have stood where rows had more columns.
    }
  }

  @Override
  public long memoryBytes() {
    return 104 + Parts.bytes(waiting) + Parts.bytes(disorder) + Parts.bytes(doubts);
  }
}
