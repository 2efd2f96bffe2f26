package dev.tufa.streaming.operator;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.io.FastByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An operator's state, by key. Each key has a slot, a small number that is valid until the key is
 * removed. Slots differ after a restore, so no result may depend on their order.
 *
 * <p>An operator calls {@link #group}, takes each run's state by {@link #get}, and calls {@link
 * #changed} or {@link #remove} when done with it. A key that is in the {@link ColdTier} has no slot
 * until one is asked for, and {@link #get} brings its state back.
 */
public final class KeyedState<S extends KeyState> {
  private static final int SLOT_OVERHEAD_BYTES = 120;

  private static final int SHARED_SLOT_BYTES = 32;

  private static final int MAX_LISTED_REMOVALS = 100_000;

  /** Receives the keys that changed. */
  public interface ChangeSink {
    /** {@code state} is null for a key that was removed. */
    void accept(byte[] key, byte @Nullable [] state);
  }

  final StateCells cells = new StateCells();
  final KeyChanges changes = new KeyChanges();

  private final KeyIndex keys;
  private final KeyRuns runs;
  private final ByteWriter writer = new ByteWriter();
  private final Supplier<S> factory;
  private @Nullable Runnable afterMove;
  private @Nullable ColdTier cold;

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

  /**
   * For an operator that keeps no slot from step to step, and finds all its keys by {@link #visit}.
   */
  public void allowColdKeys() {
    allowColdKeys(() -> {});
  }

  /** The same, for one that has something to tidy after keys have left. */
  public void allowColdKeys(Runnable tidy) {
    afterMove = tidy;
  }

  /** Null if keys may not go to disk. The state must still be empty. */
  public @Nullable ColdTier openColdTier(@Nullable Path folder) {
    if (afterMove != null && keys.columns().length > 0) {
      cold = new ColdTier(this, folder, afterMove);
      changes.limitRemovals(MAX_LISTED_REMOVALS);
    }
    return cold;
  }

  public @Nullable ColdTier coldTier() {
    return cold;
  }

  /** Brings back at once the states of all the rows' keys, if any are on disk. */
  public void fetch(Batch rows) {
    if (cold != null && cold.keyCount() > 0) {
      int[] slots = new int[rows.size()];
      slotsOf(rows, slots);
      Arrays.stream(slots).forEach(this::get);
    }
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
    KeyState state = cells.get(slot);
    return (S) (state != null ? state : make(slot));
  }

  private KeyState make(int slot) {
    ColdKeys.Entry entry = takeFromDisk(slot);
    return entry == null ? renew(slot) : load(slot, entry);
  }

  private ColdKeys.@Nullable Entry takeFromDisk(int slot) {
    return cold == null || cold.keyCount() == 0 ? null : cold.take(keys.encode(slot));
  }

  /** Puts a blank state in a slot, in place of any other. */
  private KeyState renew(int slot) {
    reserve(slot + 1);
    if (cold != null && !cells.holds(slot)) {
      cold.noteHeld(1, ownKeyBytes(slot));
    }
    KeyState state = factory.get();
    cells.put(slot, state);
    return state;
  }

  private long ownKeyBytes(int slot) {
    return seen == null ? keys.slots().textLength(slot) : 0;
  }

  private KeyState load(int slot, ColdKeys.Entry entry) {
    KeyState state = read(slot, entry.state(), SavedBytes.FORMAT);
    changes.setSaved(slot, entry.isSaved());
    if (entry.isChanged()) {
      changes.noteChange(slot);
    }
    measure(slot);
    return state;
  }

  /** Gives a slot to a key that has been taken from the disk. */
  int bringBack(ColdKeys.Entry entry) {
    int slot = keys.decode(entry.key());
    load(slot, entry);
    return slot;
  }

  /** After this, and until a key is added, several threads may {@link #get} different slots. */
  public void reserveSlots() {
    reserve(slotLimit());
  }

  private void reserve(int slots) {
    if (slots > cells.capacity()) {
      cells.grow(Math.max(slots, 2 * cells.capacity()));
      changes.grow(cells.capacity());
    }
  }

  /** The stored values of a slot's key columns. */
  public List<@Nullable Object> key(int slot) {
    return keys.slots().values(slot);
  }

  /** Notes that a key's state was written to: it is measured, timed and due for a snapshot. */
  public void changed(int slot) {
    measure(slot);
    changes.noteChange(slot);
  }

  /** The same, where the state's size and deadline are what they were. */
  public void changedInPlace(int slot) {
    changes.noteChange(slot);
  }

  private void measure(int slot) {
    S state = get(slot);
    long size = (seen == null ? SLOT_OVERHEAD_BYTES : SHARED_SLOT_BYTES) + state.memoryBytes();
    cells.measure(slot, size, state.deadline());
  }

  /** Forgets a key. */
  public void remove(int slot) {
    ColdKeys.Entry entry = cells.holds(slot) ? null : takeFromDisk(slot);
    if (entry != null ? entry.isSaved() : cells.holds(slot) && changes.isSaved(slot)) {
      changes.noteRemoval(keys.encode(slot));
    }
    release(slot);
  }

  /** Frees a slot, and says nothing of it to snapshots. */
  void release(int slot) {
    if (cells.holds(slot)) {
      if (cold != null) {
        cold.noteHeld(-1, -ownKeyBytes(slot));
      }
      changes.setSaved(slot, false);
      cells.clear(slot);
    }
    for (KeyedState<?> each : sharers) {
      if (each.cells.holds(slot)) {
        return;
      }
    }
    keys.slots().remove(slot);
    sharers.forEach(each -> each.keys.forget(slot));
  }

  /**
   * The slots whose deadline has come, in the order of their keys. In a job, at most {@link
   * ColdTier#KEYS_PER_TICK}.
   */
  public IntList due(long clock) {
    IntList due = cold == null ? cells.due(clock) : cold.due(clock);
    due.sort(this::compareKeys);
    return due;
  }

  /** No key's deadline is earlier than this. */
  public long nextDeadline() {
    return Math.min(cells.nextDeadline(), cold == null ? Long.MAX_VALUE : cold.nextDeadline());
  }

  /** The slots in use, lowest first. Keys on disk have none. */
  public IntList slots() {
    return cells.slots();
  }

  /**
   * Between steps, and in no order, acts on the slot of each key whose deadline is at most {@code
   * clock}. With Long.MAX_VALUE that is every key.
   */
  public void visit(long clock, IntConsumer action) {
    slots().intStream().filter(slot -> cells.deadlineOf(slot) <= clock).forEach(action);
    if (cold != null) {
      cold.visit(clock, action);
    }
  }

  /** Between steps, and in no order, hands over each key's stored values. */
  public void forEachKey(Consumer<List<@Nullable Object>> visitor) {
    slots().forEach((int slot) -> visitor.accept(key(slot)));
    if (cold != null) {
      cold.forEachKey(key -> visitor.accept(valuesOf(key)));
    }
  }

  /** Between steps, forgets the keys whose stored values are picked. */
  public void removeIf(Predicate<List<@Nullable Object>> picked) {
    slots().intStream().filter(slot -> picked.test(key(slot))).forEach(this::remove);
    if (cold != null) {
      cold.removeIf(key -> picked.test(valuesOf(key)));
    }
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

  /** How many keys have slots. */
  public int keyCount() {
    return keys.slots().size();
  }

  /** With those on disk. */
  public long knownKeyCount() {
    return cold == null ? keyCount() : cold.heldCount() + cold.keyCount();
  }

  public long memoryBytes() {
    return cells.bytes() + (cold == null ? 0 : cold.heldKeyBytes());
  }

  /** Hands over the keys that were removed, and then those that changed, since the last call. */
  public void drainChanges(ChangeSink sink) {
    drain(false, sink);
  }

  /** If not, {@link #drainChanges} would miss keys that were removed. */
  public boolean knowsItsChanges() {
    return !changes.hasLostRemovals();
  }

  /** The same as {@link #drainChanges}, or else every key. */
  public void drain(boolean all, ChangeSink sink) {
    changes.drainRemovals(all ? (key, none) -> {} : sink);
    if (cold != null) {
      cold.drain(all, sink);
    }
    if (all) {
      slots()
          .intStream()
          .filter(slot -> !changes.isChanged(slot))
          .forEach(slot -> save(slot, sink));
    }
    changes.drainSlots(slot -> save(slot, sink));
  }

  private void save(int slot, ChangeSink sink) {
    if (cells.holds(slot)) {
      changes.setSaved(slot, true);
      sink.accept(keys.encode(slot), bytesOf(slot));
    }
  }

  byte[] encodeKey(int slot) {
    return keys.encode(slot);
  }

  /** The columns of the operator's input that make a key. */
  public List<Integer> keyColumns() {
    return IntList.of(keys.columns().clone());
  }

  /** The stored values in a key that {@link #drainChanges} gave. */
  public List<@Nullable Object> valuesOf(byte[] key) {
    return Arrays.asList(keys.valuesOf(key));
  }

  /**
   * Puts back one key of a snapshot of this format, in place of what an older one had. A null state
   * takes the key away.
   */
  public void restore(byte[] key, byte @Nullable [] state, int format) {
    int slot = keys.decode(key);
    if (cold != null && !cells.holds(slot)) {
      cold.take(key);
    }
    if (state == null) {
      release(slot);
    } else {
      read(slot, state, format);
      changes.setSaved(slot, true);
      measure(slot);
    }
  }

  private KeyState read(int slot, byte[] state, int format) {
    FastByteArrayInputStream bytes = new FastByteArrayInputStream(state);
    KeyState filled = renew(slot);
    try {
      filled.read(new SavedBytes(bytes, format));
    } catch (IOException e) {
      throw new TufaException(ErrorCode.DAMAGED_DATA, "A key's saved state is cut short.", e);
    }
    if (bytes.available() > 0) {
      throw new TufaException(ErrorCode.DAMAGED_DATA, "A key's saved state has another layout.");
    }
    return filled;
  }

  /** A copy of one key's state, for {@link #replace}. */
  public byte[] bytesOf(int slot) {
    return writer.toBytes(get(slot)::write);
  }

  /** Gives a key that has a state a new one: made from a copy, or blank. */
  public void replace(int slot, byte @Nullable [] state) {
    if (state == null) {
      renew(slot);
    } else {
      read(slot, state, SavedBytes.FORMAT);
    }
  }
}
