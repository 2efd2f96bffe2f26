package dev.tufa.streaming.function;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The family of an aggregate function. A {@link Summary} is all it needs to serve any window. */
public non-sealed interface Aggregation<R> extends Family<R> {
  /** A summary of no rows. Its results are in the order of {@code readings}, which are distinct. */
  Summary newSummary(List<R> readings);

  /** Whether a summary's size is the same for any number of rows. */
  default boolean isCompact() {
    return true;
  }

  /** Whether the results are the same to the bit, however rows are ordered, split and merged. */
  default boolean takesAnyOrder() {
    return false;
  }

  /** The family that gives a reading of a whole group, which no live query has to agree with. */
  default Aggregation<R> forWholeGroup(R reading) {
    return this;
  }

  /** A faster way to follow this frame than merging summaries, if there is one. */
  default @Nullable Slider newSlider(List<R> readings, Frame frame) {
    return null;
  }

  /** A faster way to total many summaries that are not compact than merging them all anew. */
  default @Nullable RunningTotal newRunningTotal(List<R> readings) {
    return null;
  }
}
