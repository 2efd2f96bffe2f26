package dev.tufa.formats.metrics;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts the outcomes of one request. Not thread-safe. */
public final class Receipt {
  private final long[] counts = new long[Outcome.values().length];
  private @Nullable String firstFault;

  public void add(Outcome outcome, long count) {
    counts[outcome.ordinal()] += count;
  }

  /** Counts what is invalid. Only the first fault is put into words. */
  public void refuse(long count, Supplier<String> fault) {
    add(Outcome.INVALID, count);
    if (firstFault == null) {
      firstFault = fault.get();
    }
  }

  public long count(Outcome outcome) {
    return counts[outcome.ordinal()];
  }

  public @Nullable String firstFault() {
    return firstFault;
  }
}
