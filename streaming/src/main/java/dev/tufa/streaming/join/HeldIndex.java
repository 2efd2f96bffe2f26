package dev.tufa.streaming.join;

import dev.tufa.streaming.batch.Vector;
import java.util.List;

/** Finds the rows that a {@link HashJoin} holds, by their key and in their order. */
public interface HeldIndex {
  /** Stands for no row. */
  int NONE = LongIndex.NONE;

  /** Sets {@code firsts} to the first held row that has each row's key, or NONE. */
  void find(List<Vector> key, int size, int[] firsts);

  /** The next held row with this one's key, or NONE. */
  int following(int row);

  /** True only if no two rows have one key. */
  boolean isUnique();

  /** What it takes for this join alone. */
  long memoryBytes();
}
