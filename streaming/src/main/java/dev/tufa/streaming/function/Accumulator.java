package dev.tufa.streaming.function;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Computes one call over boxed rows, for operators that are not ours. */
public interface Accumulator {
  /** Takes in a row of stored values, which the call's column numbers refer to. */
  void add(@Nullable Object[] row);

  /** The stored form of the result so far. That of a sequential function is the last row's. */
  @Nullable Object result();

  /** The accumulators of one factory share working memory, so one thread uses them all. */
  static Supplier<Accumulator> factory(Call call) {
    Calls calls = Calls.ofWholeGroup(List.of(call));
    return call.function().isSequential()
        ? Accumulators.ofKernels(calls)
        : Accumulators.ofSummaries(calls);
  }
}
