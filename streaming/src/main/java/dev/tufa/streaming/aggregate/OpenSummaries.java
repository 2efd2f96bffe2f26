package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.function.CallGroup;
import dev.tufa.streaming.function.Calls;
import dev.tufa.streaming.function.Summary;
import dev.tufa.streaming.operator.KeyedState;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.objects.ObjectArrays;

/**
 * Adds each row of a batch to the summaries that are open for its key. The rows are taken as they
 * lie, one call at a time, which is cheaper than sorting them by key first.
 */
final class OpenSummaries {
  private final Calls calls;
  private final CallGroup<?>[] groups;
  private final KeyedState<?> keys;
  private final boolean keyless;

  /** By group of calls, and then by slot. */
  private final Summary[][] open;

  private int[] slots = {};
  private int added;

  OpenSummaries(Calls calls, KeyedState<?> keys) {
    this.calls = calls;
    this.groups = calls.groups();
    this.keys = keys;
    keyless = keys.keyColumns().isEmpty();
    open = new Summary[groups.length][0];
  }

  /** Starts on a batch, and returns each row's slot. */
  int[] begin(Batch rows) {
    slots = IntArrays.grow(slots, rows.size(), 0);
    keys.slotsOf(rows, slots);
    calls.take(rows);
    added = 0;
    return slots;
  }

  /** Starts on a batch whose rows have their stretch's key, and returns each stretch's slot. */
  int[] begin(Batch rows, Batch firstOfEachStretch) {
    slots = IntArrays.grow(slots, firstOfEachStretch.size(), 0);
    keys.slotsOf(firstOfEachStretch, slots);
    calls.take(rows);
    return slots;
  }

  void add(Stretches stretches) {
    int[] starts = stretches.starts;
    for (int i = 0; i < groups.length; i++) {
      for (int stretch = 0; stretch < stretches.count; stretch++) {
        open[i][slots[stretch]].add(groups[i].inputs(), starts[stretch], starts[stretch + 1]);
      }
    }
  }

  /** Names the summary for those rows of a key that have not been added yet. */
  void open(int group, int slot, Summary summary) {
    if (slot >= open[group].length) {
      open[group] = ObjectArrays.grow(open[group], slot + 1);
    }
    open[group][slot] = summary;
  }

  void open(int slot, Summaries summaries) {
    for (int group = 0; group < groups.length; group++) {
      open(group, slot, summaries.get(group));
    }
  }

  void addUpTo(int row) {
    for (int i = 0; i < groups.length && added < row; i++) {
      if (keyless) {
        open[i][0].add(groups[i].inputs(), added, row);
      } else {
        groups[i].addEach(open[i], slots, added, row);
      }
    }
    added = row;
  }

  /** Makes sure that a row has been added, and if it must add any, adds all up to {@code limit}. */
  void addThrough(int row, int limit) {
    if (row >= added) {
      addUpTo(limit);
    }
  }

  /** Adds the rows before this one, which is left out. */
  void skip(int row) {
    addUpTo(row);
    added = row + 1;
  }
}
