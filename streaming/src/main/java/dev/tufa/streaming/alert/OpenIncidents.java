package dev.tufa.streaming.alert;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.breach.Transition;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.KeyClock;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The last stage of an alert. It passes every row on, and remembers the raise of each incident that
 * is open. Requests take effect in the tick that follows them.
 */
public final class OpenIncidents implements Operator {
  private final AlertColumns columns;
  private final KeyedState<KeptRows> state;
  private final RowBuffer output;
  private final List<LongConsumer> requests = new ArrayList<>();

  public OpenIncidents(Schema alert) {
    columns = new AlertColumns(alert);
    state = new KeyedState<>(alert, columns.keys(), () -> new KeptRows(alert));
    output = new RowBuffer(alert);
  }

  /** The rows that raised the open incidents, in the order of their keys. */
  public List<@Nullable Object[]> raises() {
    return Arrays.stream(sortedSlots()).mapToObj(this::raiseOf).toList();
  }

  /** Ends the incidents of these keys, with a reason in place of their details. */
  public void close(Predicate<List<@Nullable Object>> keys, String details) {
    closeAt(clock -> keys, details);
  }

  /** The same, for keys that are picked by the clock reading at which it happens. */
  public void closeAt(LongFunction<Predicate<List<@Nullable Object>>> picker, String details) {
    requests.add(
        clock -> {
          Predicate<List<@Nullable Object>> keys = picker.apply(clock);
          for (int slot : sortedSlots()) {
            if (keys.test(state.key(slot))) {
              output.add(clearOf(raiseOf(slot), clock, details), 0);
              state.remove(slot);
            }
          }
        });
  }

  /**
   * Makes up for a time in which this operator's rows went unheard: it clears what only {@code
   * heard} holds open, and raises what only this one does. What both hold open keeps the start that
   * was heard.
   */
  public void reconcileWith(Supplier<OpenIncidents> heard, String details) {
    requests.add(
        clock -> {
          Map<List<@Nullable Object>, @Nullable Object[]> told = heard.get().raisesByKey();
          Set<List<@Nullable Object>> open = raisesByKey().keySet();
          told.forEach(
              (key, raise) -> {
                if (!open.contains(key)) {
                  output.add(clearOf(raise, clock, details), 0);
                }
              });
          for (int slot : sortedSlots()) {
            @Nullable Object[] raise = told.get(state.key(slot));
            if (raise == null) {
              output.add(raiseOf(slot), 0);
            } else {
              remember(slot, raise);
            }
          }
        });
  }

  private Map<List<@Nullable Object>, @Nullable Object[]> raisesByKey() {
    Map<List<@Nullable Object>, @Nullable Object[]> byKey = new TreeMap<>(Values::compare);
    raises().forEach(raise -> byKey.put(columns.keyOf(raise), raise));
    return byKey;
  }

  private void remember(int slot, @Nullable Object[] raise) {
    state.get(slot).rows.clear();
    state.get(slot).rows.add(raise);
    state.changed(slot);
  }

  private int[] sortedSlots() {
    IntList slots = state.slots();
    slots.sort(state::compareKeys);
    return slots.toIntArray();
  }

  private @Nullable Object[] raiseOf(int slot) {
    return state.get(slot).rows.get(0);
  }

  private @Nullable Object[] clearOf(@Nullable Object[] raise, long clock, String details) {
    long now =
        Math.floorDiv(clock, KeyClock.millisPerUnit(columns.schema().type(AlertColumns.TIME)));
    @Nullable Object[] clear = raise.clone();
    clear[AlertColumns.TIME] = Math.max(now, (Long) requireNonNull(raise[AlertColumns.TIME]));
    clear[columns.state()] = Transition.CLEARED.name();
    clear[columns.details()] = details;
    return clear;
  }

  @Override
  public Batch process(Batch rows, Step step) {
    for (int row = 0; row < rows.size(); row++) {
      @Nullable Object[] values = rows.row(row);
      int slot = state.slotOf(rows, row);
      if (columns.isRaise(values)) {
        remember(slot, values);
      } else {
        // The incident may have been raised by a rule that this one replaced.
        state.get(slot).rows.forEach(raise -> values[columns.since()] = raise[columns.since()]);
        state.remove(slot);
      }
      output.add(values, rows.cause(row));
    }
    requests.forEach(request -> request.accept(step.clock()));
    requests.clear();
    return output.drain();
  }

  @Override
  public KeyedState<?> state() {
    return state;
  }
}
