package dev.tufa.bench.workload;

/**
 * The way that events reach a rule. Only Tufa is served: its peers stay in process and in memory.
 */
public enum Setting {
  SERVED,
  ON_DISK,
  LIVE,
  HISTORY
}
