package dev.tufa.streaming.rowpattern;

import org.jspecify.annotations.Nullable;

/**
 * One way to match the rows from {@code start} on: the place that took the last, and the way to the
 * row before.
 */
final class Path {
  static final Path NO_ROWS = new Path(Automaton.START, null, 0, null);

  final int place;
  final @Nullable Path before;
  final long start;

  /** What the conditions need to know of these rows. It is dropped once the path has gone on. */
  Conditions.@Nullable Memory memory;

  Path(int place, @Nullable Path before, long start, Conditions.@Nullable Memory memory) {
    this.place = place;
    this.before = before;
    this.start = start;
    this.memory = memory;
  }
}
