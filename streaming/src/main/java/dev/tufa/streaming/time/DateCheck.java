package dev.tufa.streaming.time;

import static dev.tufa.streaming.time.TimeGate.ERA_MILLIS;

import dev.tufa.streaming.operator.RowProblems;
import org.jspecify.annotations.Nullable;

/**
 * Tells wrong dates from right ones, by one key's dates and their arrivals alone. docs/time.md
 * states the rules.
 *
 * <p>Where the wall clock speaks against a leap, its rows are held until they have been borne out,
 * and are dropped when a row goes on from the old date. Where nothing does, a leap cannot be told
 * from a real gap: its rows pass, and the key is taken back to a {@link Checkpoint} if its dates
 * return.
 */
final class DateCheck {
  /** A date that is further than this from its key's newest, or from its arrival, needs a look. */
  static final long LEAP_MILLIS = TimeGate.MAX_WAIT_MILLIS;

  /** For so many rows a leap can be taken back, and a mistake is remembered. */
  static final int PROBATION_ROWS = 10_000;

  private static final long PATIENCE_MILLIS = 300_000;
  private static final long WARY_PATIENCE_MILLIS = 900_000;
  private static final long YOUNG_RUN_MILLIS = 3_600_000;
  private static final int MAX_SUSPECTS = 100_000;

  /** So many rows are no accident. */
  private static final int SEVERAL = 3;

  /** In place of a row's place in the pool: it has left already. */
  private static final int SHOWN = -1;

  /** Takes the verdicts, for the key and the row at hand. */
  interface Gate {
    /** Lets a row through, once it has waited for earlier ones. */
    void admit(GateKey key, long time, int place);

    /** Lets a doubtful row through at once. Unless it {@code stays}, followers then forget it. */
    void show(int place, boolean stays);

    void stray(long time);

    /** Has the followers put their states of the key in a checkpoint. */
    void save(Checkpoint checkpoint);

    /** Has them go on from a checkpoint, or from nothing, with a row of this date. */
    void restore(@Nullable Checkpoint checkpoint, long time);
  }

  private final Gate gate;
  private final RowPool pool;
  private final Timing timing;

  /** If not, each row is shown as it comes, and so is not let through again. */
  private final boolean holdsSuspects;

  /** A row that is no further behind its key's newest is merely out of order. */
  private final long behindMillis;

  private long heldLeapMillis = Long.MAX_VALUE;
  private long proofMillis;
  private long now;

  DateCheck(Gate gate, RowPool pool, Timing timing, boolean holdsSuspects) {
    this.holdsSuspects = holdsSuspects;
    this.gate = gate;
    this.pool = pool;
    this.timing = timing;
    behindMillis = LEAP_MILLIS + timing.boundedLateness();
  }

  /** See {@link TimeGate#holdLeaps}. */
  void holdLeaps(long longerThanMillis, long untilSpanMillis) {
    heldLeapMillis = longerThanMillis;
    proofMillis = untilSpanMillis;
  }

  static boolean isAhead(long time, long clock) {
    return time > clock + LEAP_MILLIS;
  }

  private static boolean isNear(long time, long other) {
    return Math.abs(time - other) <= LEAP_MILLIS;
  }

  /** Whether a row is so close to its key's newest that its date needs no look. */
  boolean isClose(long time, long newest) {
    return time <= newest + LEAP_MILLIS && time + behindMillis >= newest;
  }

  void take(GateKey key, long time, int place, long clock) {
    now = clock;
    if (key.isNew()) {
      takeFirst(key, time, place);
    } else if (isClose(time, key.clock.newest())) {
      accept(key, time, place);
    } else if (time > key.clock.newest()) {
      takeLeap(key, time, place);
    } else {
      takeFarBehind(key, time, place);
    }
  }

  private void takeFirst(GateKey key, long time, int place) {
    if (isAhead(time, now)) {
      suspect(key, time, place);
      return;
    }
    if (time < now - ERA_MILLIS) {
      beginRun(key, time);
    }
    accept(key, time, place);
  }

  private void takeLeap(GateKey key, long time, int place) {
    long newest = key.clock.newest();
    long gap = time - newest;
    if (gap > ERA_MILLIS && newest < now - ERA_MILLIS && time <= now + ERA_MILLIS) {
      Checkpoint start = key.checkpoint();
      rewind(key, start != null && start.newest == Long.MIN_VALUE ? start : null, time);
      takeFirst(key, time, place);
    } else if (gap - (now - key.clock.arrival()) <= LEAP_MILLIS || isNear(time, now)) {
      accept(key, time, place);
    } else if (isSuspect(key, time, gap)) {
      suspect(key, time, place);
    } else {
      if (!key.isUsual(gap)) {
        // One row shows no pace, and a checkpoint for each sparse key would be dear.
        if (key.rows > 1) {
          beginRun(key, time);
        }
        key.since = time;
      }
      key.noteGap(gap);
      accept(key, time, place);
    }
  }

  private boolean isSuspect(GateKey key, long time, long gap) {
    HeldRows suspects = key.suspects();
    if (suspects != null && time >= suspects.lastTime() - behindMillis) {
      return true;
    }
    boolean followsWallClock =
        key.clock.newest() <= key.clock.arrival() + KeyClock.LIVE_WITHIN_MILLIS;
    if (isAhead(time, now) && (followsWallClock || gap > ERA_MILLIS)) {
      return !key.isSparse(gap);
    }
    return (key.isWary() && isNear(gap, key.doubts().mistakeMillis))
        || (gap > heldLeapMillis && !key.isUsual(gap));
  }

  private void suspect(GateKey key, long time, int place) {
    HeldRows suspects = key.suspects();
    if (suspects != null && time - suspects.lastTime() > ERA_MILLIS) {
      reject(time, place);
      return;
    }
    if (suspects == null || time < suspects.lastTime() - behindMillis) {
      dropSuspects(key);
      suspects = new HeldRows(pool);
      key.doubts().suspects = suspects;
    }
    suspects.add(time, place, now);
    if (!holdsSuspects) {
      gate.show(place, key.isNew());
    }
    if (isBorneOut(key, suspects)) {
      beginRun(key, suspects.time(0));
      admitSuspects(key);
    }
  }

  private void reject(long time, int place) {
    gate.stray(time);
    if (!holdsSuspects) {
      gate.show(place, false);
    }
  }

  private boolean isBorneOut(GateKey key, HeldRows suspects) {
    int count = suspects.size();
    long first = suspects.time(0);
    if (count == 1 || count >= MAX_SUSPECTS) {
      return count > 1;
    }
    boolean absurd = first > now + ERA_MILLIS;
    long pace = suspects.lastTime() - suspects.time(count - 2);
    if (key.isNew()
        ? !absurd
        : pace > LEAP_MILLIS && first - key.clock.newest() <= GateKey.ALIKE * pace) {
      return true;
    }
    if (!isAhead(first, now) && !key.isWary() && heldLeapMillis != Long.MAX_VALUE) {
      return suspects.lastTime() - first >= proofMillis;
    }
    boolean wary = key.isWary() || (absurd && !key.isNew());
    return count >= SEVERAL
        && now - suspects.since >= (wary ? WARY_PATIENCE_MILLIS : PATIENCE_MILLIS);
  }

  void admitSuspects(GateKey key) {
    HeldRows suspects = key.suspects();
    if (suspects == null) {
      return;
    }
    key.doubts().suspects = null;
    for (int row = 0; row < suspects.size(); row++) {
      long time = suspects.time(row);
      if (row > 0 && time - suspects.time(row - 1) > LEAP_MILLIS) {
        key.noteGap(time - suspects.time(row - 1));
      }
      extendRun(key, time, holdsSuspects ? suspects.place(row) : SHOWN);
    }
  }

  private void dropSuspects(GateKey key) {
    HeldRows suspects = key.suspects();
    if (suspects == null) {
      return;
    }
    for (int row = 0; row < suspects.size(); row++) {
      gate.stray(suspects.time(row));
    }
    key.doubts().suspects = null;
    if (!holdsSuspects && key.isNew()) {
      gate.restore(null, suspects.time(0));
    }
    if (key.isWary() && !key.isNew()) {
      key.noteMistake(suspects.time(0) - key.clock.newest());
    }
  }

  /** Takes a row whose date is right. It shows the suspects wrong, unless it follows on them. */
  private void accept(GateKey key, long time, int place) {
    HeldRows suspects = key.suspects();
    if (suspects != null && time >= suspects.lastTime() && isNear(time, suspects.time(0))) {
      admitSuspects(key);
    }
    dropSuspects(key);
    extendRun(key, time, place);
  }

  private void extendRun(GateKey key, long time, int place) {
    if (key.isNew()) {
      key.since = time;
    }
    key.rows++;
    Checkpoint start = key.checkpoint();
    if (start != null && start.wantsDates()) {
      start.addDate(time);
    }
    if (place == SHOWN) {
      key.clock.advance(time, now);
    } else {
      gate.admit(key, time, place);
    }
  }

  private void beginRun(GateKey key, long time) {
    Doubts doubts = key.doubts();
    Checkpoint start = new Checkpoint(pool);
    start.newest = key.clock.newest();
    start.arrival = key.clock.arrival();
    start.takenAt = now;
    start.lastRow = PROBATION_ROWS + (doubts.suspects == null ? 0L : doubts.suspects.size());
    if (key.waiting != null && !key.waiting.isEmpty() && holdsSuspects) {
      start.waiting = key.waiting.toList();
    }
    doubts.checkpoint = start;
    doubts.returning = null;
    doubts.leaptAhead = isAhead(time, now);
    key.isFirstRun = key.isNew();
    key.restartCount(time);
    if (holdsSuspects || !key.isNew() || doubts.suspects == null) {
      gate.save(start);
    }
  }

  private void takeFarBehind(GateKey key, long time, int place) {
    Checkpoint start = key.checkpoint();
    boolean ahead =
        key.doubts != null
            && key.doubts.leaptAhead
            && isAhead(key.clock.newest(), key.clock.arrival());
    boolean returns = (ahead && isNear(time, now)) || isBeforeLeap(key, start, time, ahead);
    if (returns
        && ahead
        && !isAhead(time, now)
        && start != null
        && now - start.takenAt < YOUNG_RUN_MILLIS) {
      rewind(key, start, time);
      take(key, time, place, now);
    } else if (returns) {
      takeReturning(key, time, place);
    } else if (key.clock.newest() - time > ERA_MILLIS) {
      reject(time, place);
    } else {
      gate.admit(key, time, place);
    }
  }

  /** Whether a row is where the key would be if it had not leapt to its run. */
  private boolean isBeforeLeap(GateKey key, @Nullable Checkpoint start, long time, boolean ahead) {
    if (!ahead && (!timing.mayWait() || isNear(key.clock.newest(), key.clock.arrival()))) {
      return false;
    }
    boolean beforeRun = time < key.since - behindMillis;
    if (start != null && start.newest != Long.MIN_VALUE) {
      return time >= start.newest - behindMillis
          && (beforeRun || isNear(time, start.newest + (now - start.arrival)));
    }
    return key.isFirstRun
        && beforeRun
        && (start != null || key.rows <= PROBATION_ROWS)
        && time >= (ahead ? now - ERA_MILLIS : key.since - KeyClock.LIVE_WITHIN_MILLIS);
  }

  /** One such row is merely late. Several that follow on each other show the leap wrong. */
  private void takeReturning(GateKey key, long time, int place) {
    HeldRows returning = key.doubts().returning;
    if (returning == null
        || time < returning.lastTime() - TimeGate.SHORT_WAIT_MILLIS
        || time > returning.lastTime() + LEAP_MILLIS) {
      returning = new HeldRows(pool);
      key.doubts().returning = returning;
    }
    returning.add(time, place, now);
    if (returning.size() < SEVERAL || time <= returning.time(0)) {
      key.doubts().returning = returning.size() < PROBATION_ROWS ? returning : null;
      gate.admit(key, time, place);
      return;
    }
    rewind(key, key.checkpoint(), returning.time(0));
    for (int row = 0; row < returning.size(); row++) {
      boolean passes = holdsSuspects || row == returning.size() - 1;
      extendRun(key, returning.time(row), passes ? returning.place(row) : SHOWN);
    }
  }

  /** Undoes the run, for a row of this date. */
  private void rewind(GateKey key, @Nullable Checkpoint start, long time) {
    listRun(key);
    dropSuspects(key);
    long aheadMillis = key.clock.newest() - time;
    Doubts doubts = key.doubts();
    doubts.checkpoint = null;
    doubts.returning = null;
    doubts.leaptAhead = false;
    key.clock.setBack(start == null ? Long.MIN_VALUE : start.newest, now);
    key.waiting = start == null || start.waiting == null ? null : RowQueue.of(start.waiting, pool);
    if (key.disorder != null) {
      key.disorder.goBackTo(key.clock.newest(), time);
    }
    key.isFirstRun = key.isNew();
    key.forgetGaps();
    key.restartCount(time);
    if (aheadMillis > 0) {
      key.noteMistake(aheadMillis);
    }
    gate.restore(start, time);
  }

  /** A run that has outlasted its probation did its work, and only its last row is listed. */
  private void listRun(GateKey key) {
    Checkpoint start = key.checkpoint();
    long count = start != null || key.rows <= PROBATION_ROWS ? key.rows : 1;
    for (int row = 0; row < count; row++) {
      if (start != null && row < start.dateCount()) {
        gate.stray(start.date(row));
      } else if (row == count - 1) {
        gate.stray(key.clock.newest());
      } else {
        gate.stray(row == 0 ? key.since : RowProblems.UNKNOWN_TIME);
      }
    }
  }
}
