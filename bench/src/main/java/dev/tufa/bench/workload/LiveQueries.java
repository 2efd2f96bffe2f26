package dev.tufa.bench.workload;

/** An engine that runs any live query of its own language over {@link Events}. */
public interface LiveQueries {
  /**
   * Gives the results, each a time and a key, to {@code answer}. Returns the nanoseconds that
   * count.
   */
  long run(String query, Events events, Answer answer) throws Exception;
}
