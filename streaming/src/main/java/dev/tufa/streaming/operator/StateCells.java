package dev.tufa.streaming.operator;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * By slot, the states that a {@link KeyedState} has on the heap, with their sizes and deadlines.
 */
final class StateCells {
  /** A power of two. From this size on, a state would cost more to move to disk than it frees. */
  private static final long LARGE_BYTES = 1 << 21;

  private @Nullable KeyState[] states = new KeyState[0];
  private long[] deadlines = {};
  private long[] sizes = {};
  private long nextDeadline = Long.MAX_VALUE;
  private long bytes;
  private long largeBytes;

  int capacity() {
    return states.length;
  }

  void grow(int capacity) {
    int old = states.length;
    states = Arrays.copyOf(states, capacity);
    sizes = Arrays.copyOf(sizes, capacity);
    deadlines = Arrays.copyOf(deadlines, capacity);
    Arrays.fill(deadlines, old, capacity, Long.MAX_VALUE);
  }

  @Nullable KeyState get(int slot) {
    return slot < states.length ? states[slot] : null;
  }

  boolean holds(int slot) {
    return get(slot) != null;
  }

  void put(int slot, KeyState state) {
    states[slot] = state;
  }

  void clear(int slot) {
    states[slot] = null;
    measure(slot, 0, Long.MAX_VALUE);
  }

  void measure(int slot, long size, long deadline) {
    long old = sizes[slot];
    if ((size | old) >= LARGE_BYTES) {
      largeBytes += (size >= LARGE_BYTES ? size : 0) - (old >= LARGE_BYTES ? old : 0);
    }
    bytes += size - old;
    sizes[slot] = size;
    deadlines[slot] = deadline;
    nextDeadline = Math.min(nextDeadline, deadline);
  }

  long bytes() {
    return bytes;
  }

  /** Of the states that are not {@link #isMovable movable}. */
  long largeBytes() {
    return largeBytes;
  }

  boolean isMovable(int slot) {
    return holds(slot) && sizes[slot] < LARGE_BYTES;
  }

  IntList slots() {
    IntArrayList slots = new IntArrayList();
    for (int slot = 0; slot < states.length; slot++) {
      if (states[slot] != null) {
        slots.add(slot);
      }
    }
    return slots;
  }

  long deadlineOf(int slot) {
    return deadlines[slot];
  }

  /** No deadline is earlier than this. */
  long nextDeadline() {
    return nextDeadline;
  }

  /** The caller must measure or clear each of them, or say that some are {@link #stillDue}. */
  IntList due(long clock) {
    IntArrayList due = new IntArrayList();
    if (clock >= nextDeadline) {
      nextDeadline = Long.MAX_VALUE;
      for (int slot = 0; slot < deadlines.length; slot++) {
        if (deadlines[slot] <= clock) {
          due.add(slot);
        } else {
          nextDeadline = Math.min(nextDeadline, deadlines[slot]);
        }
      }
    }
    return due;
  }

  void stillDue(long clock) {
    nextDeadline = Math.min(nextDeadline, clock);
  }
}
