package dev.tufa.streaming.join;

import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says that a column of one side lies between two values of the other. All are longs, or all are
 * doubles, and NULL and NaN lie nowhere.
 *
 * @param ofLeft whether {@code column} is the left side's
 * @param isAsOf whether there is one edge, and only the row that is nearest to it is joined
 */
public record JoinBand(
    boolean ofLeft, int column, @Nullable Edge low, @Nullable Edge high, boolean isAsOf) {
  /** The furthest value inside: a column of the other side, moved by so many steps of its type. */
  public record Edge(int column, long shift) {}

  /** The band that finds the row of the other side whose range is the last to start in time. */
  JoinBand lastStart() {
    Edge start = Objects.requireNonNull(low);
    return new JoinBand(!ofLeft, start.column, null, new Edge(column, -start.shift), true);
  }

  /** The columns of one side that it reads. */
  public IntStream columnsOf(boolean left) {
    return left == ofLeft
        ? IntStream.of(column)
        : Stream.of(low, high).filter(Objects::nonNull).mapToInt(Edge::column);
  }
}
