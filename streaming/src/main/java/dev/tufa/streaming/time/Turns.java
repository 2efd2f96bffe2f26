package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.Batch;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the followers of a {@link TimeGate} are to do in the current step, in order. */
final class Turns {
  /** Before the rows of a cause, a key's state is saved in a checkpoint, or restored from it. */
  static final class Turn {
    final int cause;
    final int slot;
    final @Nullable Checkpoint checkpoint;
    final boolean restores;
    final long time;

    /** Whether it comes to the same before the rows of any cause from the earliest to its own. */
    boolean isLoose;

    int earliestCause;

    Turn(int cause, int slot, @Nullable Checkpoint checkpoint, boolean restores, long time) {
      this.cause = cause;
      this.slot = slot;
      this.checkpoint = checkpoint;
      this.restores = restores;
      this.time = time;
    }
  }

  final List<Turn> all = new ArrayList<>();

  /** By slot, one more than the cause of the key's last row so far. All zero between steps. */
  private int[] quietFrom = {};

  void save(int cause, int slot, Checkpoint checkpoint) {
    all.add(new Turn(cause, slot, checkpoint, false, 0));
  }

  void restore(int cause, int slot, @Nullable Checkpoint checkpoint, long time) {
    all.add(new Turn(cause, slot, checkpoint, true, time));
  }

  /**
   * Lets each key be saved at any time since its previous row, as the rows of other keys do not
   * change it. Many keys can then be saved at one cut of the batch.
   */
  void loosen(Batch rows, int[] slots, int slotLimit) {
    if (all.isEmpty()) {
      return;
    }
    quietFrom = IntArrays.grow(quietFrom, slotLimit);
    int row = 0;
    for (Turn turn : all) {
      for (; row < rows.size() && rows.cause(row) < turn.cause; row++) {
        quietFrom[slots[row]] = rows.cause(row) + 1;
      }
      turn.isLoose = !turn.restores;
      turn.earliestCause = quietFrom[turn.slot];
    }
    for (int i = 0; i < row; i++) {
      quietFrom[slots[i]] = 0;
    }
  }
}
