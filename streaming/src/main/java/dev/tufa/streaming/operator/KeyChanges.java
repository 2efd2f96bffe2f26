package dev.tufa.streaming.operator;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;

/** What has become of the slots of a {@link KeyedState} since its last snapshot. */
final class KeyChanges {
  private final IntArrayList changedSlots = new IntArrayList();
  private final List<byte[]> removedKeys = new ArrayList<>();

  /** By slot, the number of its last change. */
  private long[] changedAt = {};

  private boolean[] saved = {};
  private long changes;
  private long drainedAt;
  private int maxRemovals = Integer.MAX_VALUE;
  private boolean hasLostRemovals;

  void grow(int capacity) {
    changedAt = Arrays.copyOf(changedAt, capacity);
    saved = Arrays.copyOf(saved, capacity);
  }

  void noteChange(int slot) {
    if (!isChanged(slot)) {
      changedSlots.add(slot);
    }
    changedAt[slot] = ++changes;
  }

  long changedAt(int slot) {
    return changedAt[slot];
  }

  boolean isChanged(int slot) {
    return changedAt[slot] > drainedAt;
  }

  /** Whether some snapshot may have the slot's key. */
  boolean isSaved(int slot) {
    return saved[slot];
  }

  void setSaved(int slot, boolean isSaved) {
    saved[slot] = isSaved;
  }

  /** Past so many they are not listed, and the next snapshot must be a full one. */
  void limitRemovals(int most) {
    maxRemovals = most;
  }

  void noteRemoval(byte[] key) {
    hasLostRemovals |= removedKeys.size() >= maxRemovals;
    if (hasLostRemovals) {
      removedKeys.clear();
    } else {
      removedKeys.add(key);
    }
  }

  boolean hasLostRemovals() {
    return hasLostRemovals;
  }

  void drainRemovals(KeyedState.ChangeSink sink) {
    removedKeys.forEach(key -> sink.accept(key, null));
    removedKeys.clear();
    hasLostRemovals = false;
  }

  /** A slot that is handed over may have been emptied since. */
  void drainSlots(IntConsumer slots) {
    changedSlots.forEach(slots);
    changedSlots.clear();
    drainedAt = changes;
  }
}
