package dev.tufa.streaming.join;

/** The order in which a {@link StreamJoin} gives its rows. The more of it, the longer they wait. */
public enum JoinOrdering {
  /** An inner join within an interval gives each pair as soon as both rows have come. */
  NONE,
  /** By the left rows' times, within each key. */
  BY_KEY,
  /** By the left rows' times. */
  ACROSS_KEYS
}
