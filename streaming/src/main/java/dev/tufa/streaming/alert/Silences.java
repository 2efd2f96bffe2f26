package dev.tufa.streaming.alert;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.breach.Transition;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.SavedBytes;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.KeyClock;
import dev.tufa.streaming.time.Rewinder;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys that had no row for more than a limit. A gap between two rows shows when the
 * second comes. A live key's silence also shows by the clock, without any row.
 *
 * <p>Time in an outage does not count, by the clock or in a gap. A key that does not buffer may
 * have lost a row in it, so once in each silence it is also given the longest pause that it has
 * shown.
 *
 * <p>The output is the time, the keys, {@code state}, {@code since} and {@code last_seen}: one row
 * when a silence passes the limit, and one when it ends.
 */
public final class Silences implements Operator, Rewinder.Aware {
  private static final long NEVER = Long.MIN_VALUE;

  private final int timeColumn;
  private final long millisPerUnit;
  private final long limitMillis;
  private final long graceMillis;
  private final KeyedState<Watch> state;
  private final RowBuffer output;
  private int[] slots = {};

  /** {@code graceMillis} is how long rows may be held up on their way here. */
  public Silences(
      Schema input, List<Integer> keys, int timeColumn, long limitMillis, long graceMillis) {
    if (limitMillis <= 0) {
      throw new TufaException(ErrorCode.INVALID_PARAMETER, "SILENT FOR must be above zero.");
    }
    this.timeColumn = timeColumn;
    this.millisPerUnit = KeyClock.millisPerUnit(input.type(timeColumn));
    this.limitMillis = limitMillis;
    this.graceMillis = graceMillis;
    state = new KeyedState<>(input, keys, Watch::new);
    state.allowColdKeys();
    output = new RowBuffer(schema(input, keys, timeColumn));
  }

  public static Schema schema(Schema input, List<Integer> keys, int timeColumn) {
    return Schema.of(new Column(input.column(timeColumn).name(), DataType.TIMESTAMP))
        .plus(input.select(keys).columns())
        .plus(
            List.of(
                new Column("state", DataType.VARCHAR),
                new Column("since", DataType.TIMESTAMP),
                new Column("last_seen", DataType.TIMESTAMP)));
  }

  @Override
  public Batch process(Batch rows, Step step) {
    slots = IntArrays.grow(slots, rows.size(), 0);
    state.slotsOf(rows, slots);
    LongVector times = rows.longs(timeColumn);
    for (int row = 0; row < rows.size(); row++) {
      if (!times.isNull(row)) {
        hear(slots[row], times.values[row] * millisPerUnit, step.clock(), rows.cause(row));
      }
      state.changed(slots[row]);
    }
    if (step.kind() == Step.Kind.TICK) {
      IntList due = state.due(step.clock());
      due.sort(Comparator.comparingLong((Integer slot) -> state.get(slot).clock.newest()));
      for (int slot : due.toIntArray()) {
        raise(slot, 0);
        state.changed(slot);
      }
    }
    return output.drain();
  }

  private void hear(int slot, long time, long clock, int cause) {
    Watch key = state.get(slot);
    long newest = key.clock.newest();
    if (!key.open && newest != NEVER) {
      long gap = time - newest;
      if (gap <= limitMillis) {
        key.longestPause = Math.max(key.longestPause, gap);
      } else if (gap - key.excusedMillis() > limitMillis) {
        raise(slot, cause);
      }
    }
    if (key.open) {
      // A backlog may end a silence with a row that is dated before the silence was raised.
      emit(slot, Math.max(time, newest + limitMillis), Transition.CLEARED, cause);
      key.open = false;
    }
    key.clock.advance(time, clock);
    key.postponedMillis = 0;
  }

  /** A silence that was raised is ended by the row with which the key goes on. */
  @Override
  public void carryOver(KeyState undone, KeyState restored, long time) {
    Watch from = (Watch) undone;
    Watch to = (Watch) restored;
    to.open = from.open;
    if (to.open && to.clock.newest() == NEVER) {
      to.clock.advance(time - limitMillis, from.clock.arrival());
    }
  }

  @Override
  public void allowFor(Outage outage) {
    if (outage.lostMillis() == 0) {
      return;
    }
    state.visit(
        Long.MAX_VALUE - 1,
        slot -> {
          Watch key = state.get(slot);
          if (outage.cutOff(key.clock.arrival())) {
            key.allowFor(outage);
            state.changed(slot);
          }
        });
  }

  private void raise(int slot, int cause) {
    Watch key = state.get(slot);
    key.open = true;
    emit(slot, key.clock.newest() + limitMillis, Transition.RAISED, cause);
  }

  private void emit(int slot, long time, Transition transition, int cause) {
    long lastSeen = state.get(slot).clock.newest();
    List<@Nullable Object> row = new ArrayList<>();
    row.add(time);
    row.addAll(state.key(slot));
    row.addAll(List.of(transition.name(), lastSeen + limitMillis, lastSeen));
    output.add(row.toArray(), cause);
  }

  @Override
  public KeyedState<?> state() {
    return state;
  }

  private final class Watch implements KeyState {
    final KeyClock clock = new KeyClock();
    boolean open;

    /** The longest gap that was no silence; 0 if there has been none. */
    long longestPause;

    /** What outages have added to the wait for the next row. */
    long postponedMillis;

    /** The outages that may lie in a gap which begins before {@link #lostBefore}, a row's date. */
    long lostMillis;

    long lostBefore = NEVER;

    long excusedMillis() {
      return clock.newest() < lostBefore ? lostMillis : 0;
    }

    void allowFor(Outage outage) {
      long lostRow = postponedMillis > 0 ? 0 : longestPause > 0 ? longestPause : limitMillis;
      long lost = outage.lostMillis() + lostRow;
      postponedMillis = Math.min(postponedMillis + lost, outage.end() - clock.arrival());
      lostMillis = excusedMillis() + lost;
      lostBefore =
          Math.max(lostBefore, outage.end() + Math.max(0, clock.newest() - clock.arrival()));
    }

    @Override
    public long deadline() {
      if (open) {
        return Long.MAX_VALUE;
      }
      // A row that an outage has held up is live however old it is.
      long heard = excusedMillis() > 0 ? clock.arrival() : clock.newest();
      return KeyClock.whenReaches(
          heard, clock.arrival(), heard + limitMillis + 1 + postponedMillis, graceMillis);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeBoolean(open);
      clock.write(out);
      out.writeLong(longestPause);
      out.writeLong(postponedMillis);
      out.writeLong(lostMillis);
      out.writeLong(lostBefore);
    }

    @Override
    public void read(DataInput in) throws IOException {
      open = in.readBoolean();
      clock.read(in);
      if (!SavedBytes.isFormatOne(in)) {
        longestPause = in.readLong();
        postponedMillis = in.readLong();
        lostMillis = in.readLong();
        lostBefore = in.readLong();
      }
    }

    @Override
    public long memoryBytes() {
      return 56 + clock.memoryBytes();
    }
  }
}
