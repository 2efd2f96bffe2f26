package dev.tufa.streaming.time;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.IntFunction;

/**
 * Has the rows that a {@link TimeGate} admits wait for earlier ones, and lets them out in order.
 */
final class Waits {
  private final KeyedState<GateKey> state;
  private final RowPool pool;
  private final GateOutput output;
  private final Listeners listeners;
  private final long latenessMillis;
  private final boolean learnsWait;

  Waits(
      KeyedState<GateKey> state,
      RowPool pool,
      GateOutput output,
      Listeners listeners,
      Timing timing) {
    this.state = state;
    this.pool = pool;
    this.output = output;
    this.listeners = listeners;
    latenessMillis = timing.boundedLateness();
    learnsWait = timing.learnsWait();
  }

  void admit(GateKey key, int slot, long time, int place, int cause, long clock) {
    long oldNewest = key.clock.newest();
    key.clock.advance(time, clock);
    long newest = key.clock.newest();
    if (learnsWait && time < newest && key.disorder == null) {
      key.disorder = new Disorder(newest);
    }
    Disorder disorder = key.disorder;
    if (disorder != null) {
      long oldPassed = disorder.passed;
      disorder.see(time, newest);
      disorder.passed = Math.max(oldPassed, newest - disorder.waitMillis);
      key.disorder = disorder.isOver() ? null : disorder;
      queue(key, slot, time, place, cause, oldPassed, disorder.passed);
    } else if (latenessMillis > 0 || key.waiting != null) {
      long oldPassed = oldNewest == Long.MIN_VALUE ? oldNewest : oldNewest - latenessMillis;
      queue(key, slot, time, place, cause, oldPassed, newest - latenessMillis);
    } else {
      output.add(place, cause);
    }
  }

  /** Lets out the key's rows that are dated up to {@code passed}, and keeps the others. */
  private void queue(
      GateKey key, int slot, long time, int place, int cause, long oldPassed, long passed) {
    RowQueue waiting = key.waiting;
    if (waiting == null) {
      waiting = new RowQueue(pool);
      key.waiting = waiting;
    }
    boolean wasEmpty = waiting.isEmpty();
    waiting.add(time, place);
    while (waiting.earliest() <= passed) {
      output.add(waiting.remove(), cause);
    }
    boolean isEmpty = waiting.isEmpty();
    if (isEmpty) {
      key.waiting = null;
    }
    if (wasEmpty != isEmpty || (!isEmpty && passed >= listeners.nextStop(oldPassed))) {
      tell(key, slot, cause, passed);
    }
  }

  private void tell(GateKey key, int slot, int cause, long passed) {
    long arrival = key.isWaiting() ? Step.NO_CLOCK : key.clock.arrival();
    listeners.tell(cause, slot, key.clock.newest(), passed, arrival);
  }

  /** Frees the rows of keys that are idle. */
  void releaseIdle(IntList keySlots, int cause) {
    releaseAll(keySlots, cause);
    for (int slot : keySlots.toIntArray()) {
      GateKey key = state.get(slot);
      if (key.disorder != null) {
        key.disorder.passed = key.clock.newest();
      }
      tell(key, slot, cause, key.clock.newest() - latenessMillis);
    }
  }

  /** Frees all rows of some keys, by time and then in the order that the keys are given. */
  void releaseAll(IntList keySlots, int cause) {
    IntFunction<RowQueue> queues = i -> requireNonNull(state.get(keySlots.getInt(i)).waiting);
    PriorityQueue<Integer> next =
        new PriorityQueue<>(
            Comparator.<Integer>comparingLong(i -> queues.apply(i).earliest())
                .thenComparing(i -> i));
    for (int i = 0; i < keySlots.size(); i++) {
      if (state.get(keySlots.getInt(i)).isWaiting()) {
        next.add(i);
      }
    }
    while (!next.isEmpty()) {
      int i = next.remove();
      output.add(queues.apply(i).remove(), cause);
      if (!queues.apply(i).isEmpty()) {
        next.add(i);
      }
    }
    for (int each : keySlots.toIntArray()) {
      state.get(each).waiting = null;
      state.changed(each);
    }
  }
}
