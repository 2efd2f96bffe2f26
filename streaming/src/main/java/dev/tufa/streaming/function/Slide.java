package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import org.jspecify.annotations.Nullable;

/**
 * The successive frames of some rows of one key.
 *
 * <p>The frame stood at {@code start} up to {@code end} of {@code rows}. Then, for each i below
 * {@code count}, it moves to {@code starts[i]} up to {@code ends[i]}, and its results go to
 * position {@code at + i} of the run. Neither bound ever moves back. Of a frame that no row leaves,
 * only the rows from {@code end} on can be read. Indexes into the rows mean nothing in the next
 * slide.
 */
public final class Slide {
  private static final int SCRATCH_ARRAYS = 3;

  public final Run run;
  public Vector[] rows = {};
  public long[] order = {};
  public int[] starts = {};
  public int[] ends = {};
  public int start;
  public int end;
  public int at;
  public int count;

  private @Nullable BulkExchange bulk;
  private final double[][] scratch = new double[SCRATCH_ARRAYS][0];

  Slide(Run run) {
    this.run = run;
  }

  void reserve(int frames) {
    count = frames;
    if (starts.length < frames) {
      starts = IntArrays.grow(starts, frames, 0);
      ends = new int[starts.length];
    }
  }

  BulkExchange bulk() {
    if (bulk == null) {
      bulk = new BulkExchange();
    }
    return bulk;
  }

  /** Working room for one number per frame. */
  double[] scratch(int index) {
    if (scratch[index].length < count) {
      scratch[index] = new double[starts.length];
    }
    return scratch[index];
  }
}
