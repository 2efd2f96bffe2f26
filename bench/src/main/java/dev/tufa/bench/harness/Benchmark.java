package dev.tufa.bench.harness;

import java.time.Duration;

/** One part of the benchmarks. It checks every output before a time counts. */
public interface Benchmark {
  /** The word that selects this part on the command line. */
  String name();

  /** Whether a run that names no part includes this one. */
  default boolean runsByDefault() {
    return true;
  }

  /** After this long the part is taken to hang. */
  default Duration limit() {
    return Duration.ofMinutes(4);
  }

  void run(Choices choices, Report report) throws Exception;
}
