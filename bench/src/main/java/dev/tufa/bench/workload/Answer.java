package dev.tufa.bench.workload;

import dev.tufa.bench.harness.Rounds;
import it.unimi.dsi.fastutil.HashCommon;

/**
 * The count and an order-free checksum of results of (time, key). Results past a horizon are left
 * out, because engines differ over the windows that are open when the input stops.
 */
public final class Answer {
  private final long horizon;
  private long count;
  private long checksum;

  public Answer(long horizon) {
    this.horizon = horizon;
  }

  /** An empty answer to the same question. */
  public Answer blank() {
    return new Answer(horizon);
  }

  public void add(long time, String key) {
    if (time <= horizon) {
      count++;
      checksum += HashCommon.murmurHash3(time * 1_000_003 + key.hashCode());
    }
  }

  /** Takes in the results of an answer to the same question. */
  public void addAll(Answer other) {
    count += other.count;
    checksum += other.checksum;
  }

  public long count() {
    return count;
  }

  /** Work that gives its results to an answer, and returns the nanoseconds that count. */
  public interface Attempt {
    long run(Answer found) throws Exception;
  }

  /** A round that fails unless the attempt gives this answer. */
  public Rounds.Round checking(String what, Attempt attempt) {
    return () -> {
      Answer found = blank();
      long nanos = attempt.run(found);
      check(found, what);
      return nanos;
    };
  }

  /** Throws unless another answer is the same. */
  public void check(Answer found, String what) {
    if (found.count != count || found.checksum != checksum) {
      throw new IllegalStateException(
          "%s gave %d rows with checksum %x, where a plain recomputation gives %d with %x"
              .formatted(what, found.count, found.checksum, count, checksum));
    }
  }
}
