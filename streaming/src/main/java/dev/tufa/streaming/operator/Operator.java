package dev.tufa.streaming.operator;

import dev.tufa.streaming.batch.Batch;
import org.jspecify.annotations.Nullable;

/**
 * One stage of a {@link Pipeline}: it is pushed a batch and returns the rows that follow from it.
 *
 * <p>Laws. The rows returned over a whole run do not depend on how the input was cut into batches,
 * nor on a snapshot and restore between two calls. An operator reads neither the wall clock nor an
 * unseeded random source. All that it remembers is in its {@link #state()}. Input and output are
 * lent (see {@link Batch}), and the output carries the {@link Batch#cause causes} of its rows.
 */
public interface Operator {
  /** The most rows that one key may hold, unless {@link #limitFrameRows} says otherwise. */
  int DEFAULT_MAX_FRAME_ROWS = 10_000_000;

  /** Handles the rows, which may be none, and then whatever the step's clock or end brings due. */
  Batch process(Batch rows, Step step);

  /** Null where nothing is remembered, and for operators that only bounded queries use. */
  default @Nullable KeyedState<?> state() {
    return null;
  }

  /** What is held now, and what the end of the input would add to that. An estimate. */
  default long memoryBytes() {
    KeyedState<?> state = state();
    return state == null ? 0 : state.memoryBytes();
  }

  /** Sets the most rows that one key may hold. Past it, {@link #process} throws. */
  default void limitFrameRows(int maxRows) {}

  /** Tells of an outage, before the first tick that follows it. Every timer must allow for it. */
  default void allowFor(Outage outage) {}

  /** Whether no further input can bring output, as when a LIMIT is reached. */
  default boolean isDone() {
    return false;
  }
}
