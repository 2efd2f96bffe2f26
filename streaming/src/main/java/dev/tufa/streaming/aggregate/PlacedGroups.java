package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * Groups whose rows come in any order, each with its place in the right one. Every group knows the
 * lowest place of its rows. Not thread-safe.
 */
final class PlacedGroups {
  final GroupAggregate groups;
  private final boolean keepsPlaces;

  /** By slot. */
  long[] firsts = {};

  /** No key has a first place from a portion after the one that starts here. */
  private long newestStart = Long.MIN_VALUE;

  private long reportedBytes;

  PlacedGroups(GroupAggregate groups, boolean keepsPlaces) {
    this.keepsPlaces = keepsPlaces;
    this.groups = groups;
  }

  /** See {@link SharedGroups.Adder#add}. */
  void add(Batch rows, long start, Supplier<long[]> places) {
    int known = groups.keyCount();
    GroupAggregate.Slots found = groups.add(rows);
    if (groups.keyCount() > known) {
      newestStart = Math.max(newestStart, start);
    }
    if (!keepsPlaces || newestStart < start) {
      return;
    }
    long[] lowest = reserve();
    int[] slots = found.slots();
    Stretches stretches = found.stretches();
    long[] byRow = null;
    for (int i = 0, count = stretches == null ? rows.size() : stretches.count; i < count; i++) {
      long first = lowest[slots[i]];
      if (first >= start) {
        byRow = byRow == null ? places.get() : byRow;
        int end = stretches == null ? i + 1 : stretches.starts[i + 1];
        for (int row = stretches == null ? i : stretches.starts[i]; row < end; row++) {
          first = byRow[row] < first ? byRow[row] : first;
        }
        lowest[slots[i]] = first;
      }
    }
  }

  private long[] reserve() {
    int known = firsts.length;
    firsts = LongArrays.grow(firsts, groups.keyCount());
    Arrays.fill(firsts, known, firsts.length, Long.MAX_VALUE);
    return firsts;
  }

  /** See {@link GroupAggregate#merge}. */
  void merge(PlacedGroups other, Batch keys, int[] chosen, int count) {
    int[] slots = groups.merge(other.groups, keys, chosen, count);
    if (!keepsPlaces) {
      return;
    }
    long[] lowest = reserve();
    long[] others = other.reserve();
    for (int i = 0; i < count; i++) {
      lowest[slots[i]] = Math.min(lowest[slots[i]], others[chosen[i]]);
    }
    newestStart = Math.max(newestStart, other.newestStart);
  }

  /** In bytes, since the last call. */
  long growth() {
    long before = reportedBytes;
    reportedBytes = groups.memoryBytes() + (long) Long.BYTES * firsts.length;
    return reportedBytes - before;
  }
}
