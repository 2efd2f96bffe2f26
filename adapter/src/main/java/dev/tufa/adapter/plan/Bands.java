package dev.tufa.adapter.plan;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.join.JoinBand;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;

/** Finds the {@link JoinBand}s in a join's terms, and adds their values to the sides as columns. */
record Bands(PlanShapes.Extension left, PlanShapes.Extension right) {
  /** The one term that an ASOF join has beside its keys. */
  static Comparison matchOf(List<RexNode> terms, int leftWidth, RexBuilder builder) {
    Comparison match = terms.size() == 1 ? Comparison.of(terms.get(0), leftWidth, builder) : null;
    if (match == null || match.kind() == SqlKind.EQUALS) {
      throw new TufaException(
          ErrorCode.INVALID_QUERY,
          "An ASOF JOIN needs one comparison of its sides' times, whole numbers or doubles, such as a.time >= b.time, and beside it only equal keys. Put other conditions in WHERE.");
    }
    return match;
  }

  JoinBand nearest(Comparison match) {
    JoinBand.Edge edge = edge(match, left);
    return new JoinBand(
        false,
        right.columnOf(match.right()),
        match.boundsFromBelow() ? edge : null,
        match.boundsFromAbove() ? edge : null,
        true);
  }

  /** For each side that the terms bound from both ends, one band. */
  List<JoinBand> between(List<RexNode> terms, int leftWidth, RexBuilder builder) {
    List<Comparison> all =
        terms.stream()
            .map(term -> Comparison.of(term, leftWidth, builder))
            .filter(Objects::nonNull)
            .toList();
    return Stream.of(
            between(all, false), between(all.stream().map(Comparison::mirrored).toList(), true))
        .flatMap(Optional::stream)
        .toList();
  }

  private Optional<JoinBand> between(List<Comparison> all, boolean ofLeft) {
    PlanShapes.Extension own = ofLeft ? left : right;
    PlanShapes.Extension other = ofLeft ? right : left;
    for (Comparison low : all) {
      for (Comparison high : all) {
        if (low.boundsFromBelow() && high.boundsFromAbove() && low.right().equals(high.right())) {
          return Optional.of(
              new JoinBand(
                  ofLeft, own.columnOf(low.right()), edge(low, other), edge(high, other), false));
        }
      }
    }
    return Optional.empty();
  }

  private static JoinBand.Edge edge(Comparison bound, PlanShapes.Extension side) {
    return new JoinBand.Edge(side.columnOf(bound.left()), bound.reach());
  }
}
