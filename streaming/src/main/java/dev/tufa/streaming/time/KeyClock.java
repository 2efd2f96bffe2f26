package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Step;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.Function;

/**
 * One key's own time. It is the date of its newest row; and if that row was dated near its arrival,
 * it runs on with the wall clock once the key has been idle for a while.
 */
public final class KeyClock implements KeyState {
  /** Wide enough for local time that was sent without its zone. */
  public static final long LIVE_WITHIN_MILLIS = 15 * 3_600_000L;

  private static final long PAUSED = Long.MAX_VALUE;

  private long newest = Long.MIN_VALUE;
  private long arrival = Step.NO_CLOCK;

  /** The wall clock reading before which the clock does not run on. */
  private long idleFrom = Long.MIN_VALUE;

  /** The stored values of a TIMESTAMP or DATE column are milliseconds when multiplied by this. */
  public static long millisPerUnit(DataType timeType) {
    return timeType.kind() == DataType.Kind.DATE ? Values.MILLIS_PER_DAY : 1;
  }

  /** The date of the newest row, or Long.MIN_VALUE before the first. */
  public long newest() {
    return newest;
  }

  public long arrival() {
    return arrival;
  }

  /** Notes that a row dated {@code time} arrived when the wall clock read {@code clock}. */
  public void advance(long time, long clock) {
    newest = Math.max(newest, time);
    arrival = clock;
  }

  /** Keeps the clock from running on, because rows of its key wait elsewhere. */
  public void pause(long time) {
    newest = Math.max(newest, time);
    idleFrom = PAUSED;
  }

  /** Lets it run on again, from the arrival of the key's last row. */
  public void resume(long time, long clock) {
    advance(time, clock);
    idleFrom = idleFrom == PAUSED ? Long.MIN_VALUE : idleFrom;
  }

  /** Whether the newest row was dated near its arrival. */
  public boolean isLive() {
    return whenReaches(newest, arrival, newest, 0) != Long.MAX_VALUE;
  }

  /** Takes the clock back to an earlier date. */
  void setBack(long time, long clock) {
    newest = time;
    arrival = clock;
  }

  /** The wall clock reading at which the key has been idle that long, whatever its rows' dates. */
  long whenIdle(long idleTimeoutMillis) {
    return arrival == Step.NO_CLOCK
        ? Long.MAX_VALUE
        : Math.max(idleFrom, arrival + Math.min(idleTimeoutMillis, Long.MAX_VALUE / 2));
  }

  /**
   * The wall clock reading at which the key, left idle, reaches a time; Long.MAX_VALUE if never.
   */
  public long whenReaches(long time, long idleTimeoutMillis) {
    return Math.max(idleFrom, whenReaches(newest, arrival, time, idleTimeoutMillis));
  }

  /**
   * Holds back the clocks of all keys until the rows that an outage held up can have come. That is
   * enough where a timer only finishes rows; where it reports that none came, it must leave out the
   * whole outage.
   */
  public static <S extends KeyState> void holdAll(
      KeyedState<S> state, Function<S, KeyClock> clockOf, Outage outage, long idleTimeoutMillis) {
    long until = outage.backlogBy(idleTimeoutMillis);
    state.visit(
        until,
        slot -> {
          KeyClock clock = clockOf.apply(state.get(slot));
          if (outage.cutOff(clock.arrival)) {
            clock.idleFrom = Math.max(clock.idleFrom, until);
            state.changed(slot);
          }
        });
  }

  /** The same, for a key whose newest row's date and arrival are kept elsewhere. */
  public static long whenReaches(long newest, long arrival, long time, long idleTimeoutMillis) {
    boolean live =
        arrival != Step.NO_CLOCK
            && newest >= arrival - LIVE_WITHIN_MILLIS
            && newest <= arrival + LIVE_WITHIN_MILLIS;
    long untimed = arrival + Math.max(0, time - newest);
    return live && idleTimeoutMillis < Long.MAX_VALUE - Math.max(0, untimed)
        ? untimed + idleTimeoutMillis
        : Long.MAX_VALUE;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeLong(newest);
    out.writeLong(arrival);
    out.writeLong(idleFrom);
  }

  @Override
  public void read(DataInput in) throws IOException {
    newest = in.readLong();
    arrival = in.readLong();
    idleFrom = in.readLong();
  }

  @Override
  public long memoryBytes() {
    return 40;
  }
}
