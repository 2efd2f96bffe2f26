package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.CallGroup;
import dev.tufa.streaming.function.Calls;
import dev.tufa.streaming.function.Digest;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY over input that ends. The output is the keys and then the results, one row per key in
 * order of first sight. With no keys there is always one row.
 */
public final class GroupAggregate implements Operator {
  private static final int SLOT_BYTES = 48;

  private final Schema keySchema;
  private final Calls calls;
  private final CallGroup<?>[] groups;
  private final KeyedState<Summaries> state;
  private final OpenSummaries summaries;
  private final Batch nothing;
  private final boolean isCompact;
  private final Stretches stretches;
  private final RowSelector keySelector;

  /** Of a key's summaries, on average, when they were last measured. */
  private long bytesPerKey;

  private long rowsUnmeasured;

  public GroupAggregate(Schema input, List<Integer> keys, List<Call> calls) {
    this.keySchema = input.select(keys);
    this.stretches = new Stretches(keys);
    this.keySelector = new RowSelector(keys::contains);
    this.calls = Calls.ofWholeGroup(calls);
    this.groups = this.calls.groups();
    this.state = new KeyedState<>(input, keys, () -> new Summaries(groups));
    this.summaries = new OpenSummaries(this.calls, state);
    this.isCompact = Arrays.stream(groups).allMatch(CallGroup::isCompact);
    this.bytesPerKey = new Summaries(groups).memoryBytes();
    this.nothing = Batch.empty(keySchema).plus(this.calls.results().toArray(Vector[]::new));
  }

  @Override
  public Batch process(Batch rows, Step step) {
    add(rows);
    return step.kind() == Step.Kind.END ? finish(step.problems()) : nothing;
  }

  /**
   * The slots of some rows' keys. They are lent.
   *
   * @param stretches if they are given, the slots are theirs, and not the rows'
   */
  record Slots(int[] slots, @Nullable Stretches stretches) {}

  Slots add(Batch rows) {
    int known = state.keyCount();
    boolean isCut = stretches.find(rows);
    int[] slots =
        isCut
            ? summaries.begin(rows, keySelector.select(rows, stretches.starts, stretches.count))
            : summaries.begin(rows);
    openFrom(known);
    if (isCut) {
      summaries.add(stretches);
    } else {
      summaries.addUpTo(rows.size());
    }
    rowsUnmeasured += rows.size();
    return new Slots(slots, isCut ? stretches : null);
  }

  private void openFrom(int first) {
    for (int slot = first; groups.length > 0 && slot < state.keyCount(); slot++) {
      summaries.open(slot, state.get(slot));
    }
  }

  /** Where there are no keys. Says whether every call could: see {@link CallGroup#taking}. */
  boolean addDigests(IntFunction<@Nullable Digest> digests) {
    int known = state.keyCount();
    Summaries totals = state.get(state.slotOf(List.of()));
    openFrom(known);
    Runnable[] takings = new Runnable[groups.length];
    for (int i = 0; i < groups.length; i++) {
      Runnable taking = groups[i].taking(totals.get(i), digests);
      if (taking == null) {
        return false;
      }
      takings[i] = taking;
    }
    Arrays.stream(takings).forEach(Runnable::run);
    return true;
  }

  /**
   * Takes in some groups of another of the same kind, and returns their slots here.
   *
   * @param keys the other's {@link #keys}, in their places among the columns of the input
   */
  int[] merge(GroupAggregate other, Batch keys, int[] chosen, int count) {
    int known = state.keyCount();
    int[] slots = new int[count];
    state.slotsOf(keySelector.select(keys, chosen, count), slots);
    openFrom(known);
    for (int group = 0; group < groups.length; group++) {
      for (int i = 0; i < count; i++) {
        state.get(slots[i]).get(group).merge(other.state.get(chosen[i]).get(group));
      }
    }
    return slots;
  }

  int keyCount() {
    return state.keyCount();
  }

  @Override
  public long memoryBytes() {
    int keys = state.keyCount();
    if (!isCompact && rowsUnmeasured > keys) {
      rowsUnmeasured = 0;
      bytesPerKey =
          IntStream.range(0, keys).mapToLong(slot -> state.get(slot).memoryBytes()).sum()
              / Math.max(1, keys);
    }
    long perKey = groups.length == 0 ? 0 : SLOT_BYTES + bytesPerKey + 8L * nothing.width();
    return 2 * state.keyBytes() + perKey * keys;
  }

  Batch finish(RowProblems problems) {
    int count = keySchema.size() == 0 ? 1 : state.keyCount();
    calls.resetResults(count);
    for (int slot = 0; slot < count; slot++) {
      for (int i = 0; i < groups.length; i++) {
        TufaException failure = groups[i].report(state.get(slot).get(i), slot);
        if (failure != null) {
          problems.failed(0, failure);
        }
      }
    }
    return new Batch(keys(), count).plus(calls.results().toArray(Vector[]::new));
  }

  /** By slot. */
  Vector[] keys() {
    int count = state.keyCount();
    Vector[] keys = state.allKeys().columns().clone();
    for (int i = 0; i < keys.length; i++) {
      if (keySchema.type(i).storage() == DataType.Storage.TEXT) {
        Vector text = Vector.of(keySchema.type(i), count);
        for (int slot = 0; slot < count; slot++) {
          text.setFrom(slot, keys[i], slot);
        }
        keys[i] = text;
      }
    }
    return keys;
  }
}
