package dev.tufa.storage.log;

import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Step;
import java.time.InstantSource;
import java.util.function.Consumer;

/**
 * The clock that stamps the entries of all the logs of a store. It moves in coarse steps, so that
 * rows share readings, and never falls. Stamps are taken inside transactions only, so entries
 * become visible in the order of their stamps.
 *
 * <p>It is also read in a transaction at every {@link #beat}. A long time between two such readings
 * is a stall, whatever held up the writers: the disk, the collector, a long commit, or a machine
 * that slept. A clock that is set by hand jumps on purpose, and has no stalls.
 */
final class LogClock {
  static final long STEP_MILLIS = 250;

  private static final long STALL_MILLIS = 1000;

  private final InstantSource wall;
  private final Consumer<Outage> stalls;
  private final boolean isReal;
  private volatile long last = Step.NO_CLOCK;
  private long lastReadMillis = Step.NO_CLOCK;
  private boolean lastUsedByRows = true;

  LogClock(InstantSource wall, Consumer<Outage> stalls) {
    this.wall = wall;
    this.stalls = stalls;
    isReal = wall.equals(InstantSource.system());
  }

  static long stepOf(long millis) {
    return Math.floorDiv(millis, STEP_MILLIS) * STEP_MILLIS;
  }

  long now() {
    return Math.max(last, stepOf(wall.millis()));
  }

  /** The latest stamp. */
  long last() {
    return last;
  }

  void advanceTo(long clock) {
    last = Math.max(last, clock);
  }

  /** Like {@link #now}, but inside a transaction, and it reports the stall that it ends. */
  synchronized long beat() {
    long millis = wall.millis();
    if (isReal && lastReadMillis != Step.NO_CLOCK && millis - lastReadMillis > STALL_MILLIS) {
      long since = Math.max(last, lastReadMillis);
      stalls.accept(new Outage(since, Math.max(since, millis), millis - lastReadMillis, false, 1));
    }
    lastReadMillis = millis;
    return Math.max(last, stepOf(millis));
  }

  synchronized long stamp() {
    last = beat();
    lastUsedByRows = true;
    return last;
  }

  /** A reading that no entry has had. */
  synchronized long uniqueStamp() {
    advanceTo(last + 1);
    return stamp();
  }

  /** The reading just after the last, however much time has passed. */
  synchronized long nextStamp() {
    advanceTo(last + 1);
    lastUsedByRows = true;
    return last;
  }

  /** A reading later than every plain stamp. A run of these shares one, so as not to race ahead. */
  synchronized long freshStamp() {
    last = lastUsedByRows ? uniqueStamp() : beat();
    lastUsedByRows = false;
    return last;
  }
}
