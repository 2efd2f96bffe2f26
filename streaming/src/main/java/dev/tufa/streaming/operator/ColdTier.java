package dev.tufa.streaming.operator;

import dev.tufa.streaming.memory.MappedFile;
import dev.tufa.streaming.memory.SpillFile;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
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
 * Moves the keys of a {@link KeyedState} to disk between steps, least recently changed first, and
 * back when they have a row or are due. No result depends on which keys are where.
 */
public final class ColdTier implements AutoCloseable {
  /**
   * A tick serves at most so many keys, those that have been due longest, whether or not any are on
   * disk. So it needs bounded memory, and a replay with another heap gives the same rows.
   */
  public static final int KEYS_PER_TICK = 1 << 15;

  private static final int SAMPLES = 256;
  private static final long VISITING_BYTES = 4 << 20;

  private record Warm(int slot, byte[] key, long deadline, long hash) implements ColdKeys.Due {}

  private final KeyedState<?> state;
  private final Runnable afterMove;
  private final Supplier<MappedFile> files;
  private ColdKeys keys;
  private boolean hasOverdueKeys;
  private long heldCount;
  private long heldKeyBytes;

  ColdTier(KeyedState<?> state, @Nullable Path folder, Runnable afterMove) {
    this.state = state;
    this.afterMove = afterMove;
    files = () -> new MappedFile(SpillFile.forKeys(folder));
    keys = new ColdKeys(files);
  }

  /** Notes keys that came to the heap, or left it. */
  void noteHeld(int count, long keyBytes) {
    heldCount += count;
    heldKeyBytes += keyBytes;
  }

  long heldCount() {
    return heldCount;
  }

  long heldKeyBytes() {
    return heldKeyBytes;
  }

  /** Of those on disk. */
  long keyCount() {
    return keys.size();
  }

  long nextDeadline() {
    return keys.nextDeadline();
  }

  ColdKeys.@Nullable Entry take(byte[] key) {
    return keys.take(key);
  }

  void drain(boolean all, KeyedState.ChangeSink sink) {
    keys.drain(all, sink);
  }

  void forEachKey(Consumer<byte[]> visitor) {
    keys.forEach(entry -> visitor.accept(entry.key()));
  }

  void removeIf(Predicate<byte[]> picked) {
    keys.forEach(
        entry -> {
          if (picked.test(entry.key())) {
            keys.take(entry.key());
            if (entry.isSaved()) {
              state.changes.noteRemoval(entry.key());
            }
          }
        });
    keys = keys.compacted();
  }

  public long movableBytes() {
    return state.memoryBytes() - state.cells.largeBytes();
  }

  /** The mean of the keys that are on the heap. */
  public long bytesPerKey() {
    return movableBytes() / Math.max(1, heldCount);
  }

  /** Moves about this share of the keys on the heap to disk; at least one, if any can move. */
  public void moveOut(double share) {
    keys = keys.compacted();
    IntList slots = state.slots();
    slots.removeIf((int slot) -> !state.cells.isMovable(slot));
    if (slots.isEmpty()) {
      return;
    }
    long[] sample = new long[SAMPLES];
    Arrays.setAll(
        sample,
        i -> state.changes.changedAt(slots.getInt((int) ((long) slots.size() * i / SAMPLES))));
    Arrays.sort(sample);
    long newest = sample[(int) Math.min(SAMPLES - 1, share * SAMPLES)];
    slots.removeIf((int slot) -> share < 1 && state.changes.changedAt(slot) > newest);
    moveOut(slots);
  }

  private void moveOut(IntList slots) {
    for (Warm warm : inDueOrder(slots)) {
      int slot = warm.slot;
      keys.add(
          new ColdKeys.Entry(
              warm.key,
              state.bytesOf(slot),
              warm.deadline,
              warm.hash,
              state.changes.isChanged(slot),
              state.changes.isSaved(slot)));
      state.release(slot);
    }
    afterMove.run();
  }

  /** Keys that have no deadline come last, in no order. */
  private List<Warm> inDueOrder(IntList slots) {
    List<Warm> timed = new ArrayList<>();
    List<Warm> others = new ArrayList<>();
    for (int slot : slots.toIntArray()) {
      byte[] key = state.encodeKey(slot);
      Warm warm = new Warm(slot, key, state.cells.deadlineOf(slot), ColdKeys.hash(key));
      (warm.deadline == Long.MAX_VALUE ? others : timed).add(warm);
    }
    timed.sort(ColdKeys.DUE_ORDER);
    timed.addAll(others);
    return timed;
  }

  /** The slots that a tick serves, in no order. */
  IntList due(long clock) {
    for (int count = 0; count < KEYS_PER_TICK; count++) {
      ColdKeys.Entry entry = keys.takeDue(clock);
      if (entry == null) {
        break;
      }
      state.bringBack(entry);
    }
    IntList due = state.cells.due(clock);
    hasOverdueKeys = due.size() > KEYS_PER_TICK || keys.nextDeadline() <= clock;
    if (due.size() <= KEYS_PER_TICK) {
      return due;
    }
    state.cells.stillDue(clock);
    return IntArrayList.toList(
        inDueOrder(earliestOf(due)).stream().limit(KEYS_PER_TICK).mapToInt(Warm::slot));
  }

  /** Spares the later ones the cost of a hash. */
  private IntList earliestOf(IntList due) {
    long[] deadlines = due.intStream().mapToLong(state.cells::deadlineOf).sorted().toArray();
    due.removeIf((int slot) -> state.cells.deadlineOf(slot) > deadlines[KEYS_PER_TICK - 1]);
    return due;
  }

  /** Whether the last tick left keys for the next. */
  public boolean hasOverdueKeys() {
    return hasOverdueKeys;
  }

  /**
   * Gives the keys on disk that are due by then a slot, a few at a time, for an action between
   * steps.
   */
  void visit(long clock, IntConsumer action) {
    if (nextDeadline() > clock || keys.size() == 0) {
      return;
    }
    IntList visiting = new IntArrayList();
    long limit = state.memoryBytes() + VISITING_BYTES;
    keys.forEach(
        entry -> {
          if (entry.deadline() <= clock) {
            keys.take(entry.key());
            int slot = state.bringBack(entry);
            action.accept(slot);
            if (state.cells.isMovable(slot)) {
              visiting.add(slot);
            }
            if (!visiting.isEmpty() && state.memoryBytes() > limit) {
              moveOut(visiting);
              visiting.clear();
            }
          }
        });
    moveOut(visiting);
    keys = keys.compacted();
  }

  @Override
  public void close() {
    keys.close();
  }
}
