package dev.tufa.streaming.operator;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.io.FastByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An operator's state, by key. Each key has a slot, a small number that is valid until the key is
 * removed. Slots differ after a restore, so no result may depend on their order.
 *
 * <p>An operator calls {@link #group}, takes each run's state by {@link #get}, and calls {@link
 * #changed} or {@link #remove} when done with it.
 */
public final class KeyedState<S extends KeyState> {
  private static final int SLOT_OVERHEAD_BYTES = 120;

  private static final int SHARED_SLOT_BYTES = 24;

  /** Receives the keys that changed. */
  public interface ChangeSink {
    /** {@code state} is null for a key that was removed. */
    void accept(byte[] key, byte @Nullable [] state);
  }

  private final KeyIndex keys;
  private final KeyRuns runs;
  private final Supplier<S> factory;
  private final IntArrayList changedSlots = new IntArrayList();
  private final List<byte[]> removedKeys = new ArrayList<>();
  private @Nullable KeyState[] states = new KeyState[0];
  private long[] deadlines = new long[0];
  private long[] sizes = new long[0];
  private boolean[] listed = new boolean[0];
  private boolean[] saved = new boolean[0];
  private long nextDeadline = Long.MAX_VALUE;
  private long memoryBytes;

  /** The states that have the same slots, with this one. */
  private List<KeyedState<?>> sharers = List.of(this);

  private @Nullable SeenKeys seen;

  /** With no key columns, all rows share one state. */
  public KeyedState(Schema input, List<Integer> keyColumns, Supplier<S> factory) {
    this.keys = new KeyIndex(input, keyColumns);
    this.runs = new KeyRuns();
    this.factory = factory;
  }

  /**
   * Takes its slots from another state, and whatever that one's operator has {@code seen} of a
   * batch, so that no key is stored or looked up twice. Both must still be empty. Says whether the
   * keys' types allow it.
   */
  public boolean shareKeysWith(KeyedState<?> other, SeenKeys seen) {
    if (!keys.shareSlotsOf(other.keys)) {
      return false;
    }
    this.seen = seen;
    List<KeyedState<?>> all = new ArrayList<>(other.sharers);
    all.add(this);
    all.forEach(each -> each.sharers = all);
    return true;
  }

  /** Sorts a batch's rows into one run per key. The result is valid until the next call. */
  public KeyRuns group(Batch rows) {
    KeyRuns known = seen == null ? null : seen.runsOf(rows, keys.columns(), runs, slotLimit());
    if (known != null) {
      return known;
    }
    keys.group(rows, runs);
    return runs;
  }

  /** The slot of one row's key, for operators that look at few of a batch's rows. */
  public int slotOf(Batch rows, int row) {
    return keys.slotOf(rows, row);
  }

  /** The slot of the key with these stored values. */
  public int slotOf(List<@Nullable Object> values) {
    return keys.slotOf(values.toArray());
  }

  /** Fills {@code target} with each row's slot, for operators that do little with a row. */
  public void slotsOf(Batch rows, int[] target) {
    if (seen == null || !seen.slotsOf(rows, keys.columns(), target)) {
      keys.slotsOf(rows, target);
    }
  }

  /** Orders two slots by their keys. */
  public int compareKeys(int first, int second) {
    return keys.slots().compare(first, second);
  }

  /** The state in a slot, made on first use. */
  @SuppressWarnings("unchecked")
  public S get(int slot) {
    if (slot >= states.length) {
      grow(slot + 1);
    }
    KeyState state = states[slot];
    if (state == null) {
      state = factory.get();
      states[slot] = state;
    }
    return (S) state;
  }

  /** After this, and until a key is added, several threads may {@link #get} different slots. */
  public void reserveSlots() {
    if (slotLimit() > states.length) {
      grow(slotLimit());
    }
  }

  private void grow(int needed) {
    int old = states.length;
    int capacity = Math.max(needed, old * 2);
    states = Arrays.copyOf(states, capacity);
    sizes = Arrays.copyOf(sizes, capacity);
    listed = Arrays.copyOf(listed, capacity);
    saved = Arrays.copyOf(saved, capacity);
    deadlines = Arrays.copyOf(deadlines, capacity);
    Arrays.fill(deadlines, old, capacity, Long.MAX_VALUE);
  }

  /** The stored values of a slot's key columns. */
  public List<@Nullable Object> key(int slot) {
    return keys.slots().values(slot);
  }

  /** Notes that a key's state was written to: it is measured, timed and due for a snapshot. */
  public void changed(int slot) {
    measure(slot);
    if (!listed[slot]) {
      listed[slot] = true;
      changedSlots.add(slot);
    }
  }

  private void measure(int slot) {
    S state = get(slot);
    long size = (seen == null ? SLOT_OVERHEAD_BYTES : SHARED_SLOT_BYTES) + state.memoryBytes();
    memoryBytes += size - sizes[slot];
    sizes[slot] = size;
    deadlines[slot] = state.deadline();
    nextDeadline = Math.min(nextDeadline, deadlines[slot]);
  }

  /** Forgets a key. */
  public void remove(int slot) {
    if (slot < states.length) {
      if (saved[slot]) {
        removedKeys.add(keys.encode(slot));
      }
      saved[slot] = false;
      states[slot] = null;
      memoryBytes -= sizes[slot];
      sizes[slot] = 0;
      deadlines[slot] = Long.MAX_VALUE;
    }
    if (sharers.stream()
        .noneMatch(each -> slot < each.states.length && each.states[slot] != null)) {
      keys.slots().remove(slot);
      sharers.forEach(each -> each.keys.forget(slot));
    }
  }

  /** The slots whose deadline has come, in the order of their keys. */
  public IntList due(long clock) {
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
      due.sort(this::compareKeys);
    }
    return due;
  }

  /** No key's deadline is earlier than this. */
  public long nextDeadline() {
    return nextDeadline;
  }

  /** The slots in use, lowest first. */
  public IntList slots() {
    IntArrayList slots = new IntArrayList();
    for (int slot = 0; slot < states.length; slot++) {
      if (states[slot] != null) {
        slots.add(slot);
      }
    }
    return slots;
  }

  /** One more than the highest slot. */
  public int slotLimit() {
    return keys.slots().limit();
  }

  /** What the keys themselves take, for an operator that keeps its states elsewhere. */
  public long keyBytes() {
    return keys.slots().memoryBytes();
  }

  /** The keys by slot; a slot that is not in use has any. Text is held as objects. */
  public Batch allKeys() {
    return keys.slots().all();
  }

  public int keyCount() {
    return keys.slots().size();
  }

  public long memoryBytes() {
    return memoryBytes;
  }

  /** Hands over the keys that were removed, and then those that changed, since the last call. */
  public void drainChanges(ChangeSink sink) {
    removedKeys.forEach(key -> sink.accept(key, null));
    removedKeys.clear();
    for (int i = 0; i < changedSlots.size(); i++) {
      int slot = changedSlots.getInt(i);
      listed[slot] = false;
      KeyState state = states[slot];
      if (state != null) {
        saved[slot] = true;
        sink.accept(keys.encode(slot), ValueCodec.toBytes(state::write));
      }
    }
    changedSlots.clear();
  }

  /** The columns of the operator's input that make a key. */
  public List<Integer> keyColumns() {
    return IntList.of(keys.columns().clone());
  }

  /** The stored values in a key that {@link #drainChanges} gave. */
  public List<@Nullable Object> valuesOf(byte[] key) {
    return Arrays.asList(keys.valuesOf(key));
  }

  /** Puts back one key of a snapshot. */
  public void restore(byte[] key, byte[] state) {
    restore(key, state, SavedBytes.FORMAT);
  }

  /** The same, from a snapshot that may be of an earlier format. */
  public void restore(byte[] key, byte[] state, int format) {
    int slot = keys.decode(key);
    read(slot, state, format);
    saved[slot] = true;
    measure(slot);
  }

  private void read(int slot, byte[] state, int format) {
    FastByteArrayInputStream bytes = new FastByteArrayInputStream(state);
    try {
      get(slot).read(new SavedBytes(bytes, format));
    } catch (IOException e) {
      throw new TufaException(ErrorCode.DAMAGED_DATA, "A key's saved state is cut short.", e);
    }
    if (bytes.available() > 0) {
      throw new TufaException(ErrorCode.DAMAGED_DATA, "A key's saved state has another layout.");
    }
  }

  /** A copy of one key's state, for {@link #replace}. */
  public byte[] bytesOf(int slot) {
    return ValueCodec.toBytes(get(slot)::write);
  }

  /** Gives a key that has a state a new one: made from a copy, or blank. */
  public void replace(int slot, byte @Nullable [] state) {
    states[slot] = null;
    if (state != null) {
      read(slot, state, SavedBytes.FORMAT);
    }
  }
}
