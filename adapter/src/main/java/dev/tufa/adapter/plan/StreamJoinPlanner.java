package dev.tufa.adapter.plan;

import dev.tufa.adapter.analysis.AsOf;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.join.JoinBand;
import dev.tufa.streaming.join.JoinKey;
import dev.tufa.streaming.join.JoinKind;
import dev.tufa.streaming.join.JoinOrdering;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/** Plans a live join of two streams, and refuses one that would have to keep every row. */
final class StreamJoinPlanner {
  private final PlanShapes shapes;
  private final Plan left;
  private final Plan right;
  private final int width;

  /** The left side is the one whose rows wait: the first, or in a RIGHT JOIN the second. */
  StreamJoinPlanner(Plan left, Plan right, PlanShapes shapes) {
    this.shapes = shapes;
    this.left = left;
    this.right = right;
    width = left.schema().size();
  }

  Plan plan(Join join, JoinOrdering ordering) {
    if (join.getJoinType() == JoinRelType.FULL || !join.getJoinType().projectsRight()) {
      throw refusal("a " + join.getJoinType() + " JOIN of streams. Use JOIN or LEFT JOIN");
    }
    List<RexNode> written = new ArrayList<>(shapes.columns(left));
    written.addAll(
        join.getJoinType() == JoinRelType.RIGHT ? 0 : width,
        RexUtil.shift(shapes.columns(right), width));
    List<RexNode> terms =
        new ArrayList<>(
            RelOptUtil.conjunctions(PlanShapes.substitute(join.getCondition(), written)));
    JoinKind kind = join.getJoinType() == JoinRelType.INNER ? JoinKind.INNER : JoinKind.LEFT;
    return shapes.project(join(kind, terms, ordering), written);
  }

  private Plan join(JoinKind kind, List<RexNode> terms, JoinOrdering ordering) {
    boolean isAsOf = terms.removeIf(AsOf::isMark);
    List<RexNode> ofLeft = kind.keepsLeft() ? List.of() : Joins.takeLeft(terms, width);
    List<RexNode> ofRight = new ArrayList<>(Joins.takeRight(terms, width));
    // An ASOF join may have a time among its keys; for another, equal times are the interval.
    JoinBand interval = isAsOf ? null : takeInterval(terms);
    JoinTerms sorted = JoinTerms.of(terms, width, shapes.builder);
    JoinBand band = interval != null ? interval : nearest(sorted.rest());

    PlanShapes.Extension leftKeys = shapes.new Extension(left);
    PlanShapes.Extension rightKeys = shapes.new Extension(right);
    List<JoinKey> keys = new ArrayList<>();
    for (JoinTerms.Key key : sorted.keys()) {
      keys.add(key.between(leftKeys.columnOf(key.left()), rightKeys.columnOf(key.right())));
      if (key.term().isA(SqlKind.EQUALS)) {
        // Keys are kept as groups are, so those that equal nothing must not get there.
        ofRight.add(shapes.builder.makeCall(SqlStdOperatorTable.EQUALS, key.right(), key.right()));
      }
    }
    Plan keyedLeft = leftKeys.on(where(left, ofLeft));
    Plan keyedRight = rightKeys.on(where(right, ofRight));
    int added = keyedLeft.schema().size() - width;
    RexNode rest = isAsOf ? null : RexUtil.composeConjunction(shapes.builder, sorted.rest(), true);
    Plan join =
        new Plan.StreamJoin(
            Merges.orderedFor(
                keyedLeft,
                keys.stream().map(JoinKey::left).toList(),
                Plan.StreamJoin.leftTime(band)),
            Merges.orderedFor(
                keyedRight, keys.stream().map(JoinKey::right).toList(), band.column()),
            kind,
            keys,
            band,
            rest == null ? null : RexUtil.shift(rest, width, added),
            ordering);
    List<RexNode> columns = shapes.columns(join);
    columns.subList(width, width + added).clear();
    return shapes.project(join, columns.subList(0, width + right.schema().size()));
  }

  private Plan where(Plan input, List<RexNode> terms) {
    RexNode condition = RexUtil.composeConjunction(shapes.builder, terms, true);
    return condition == null ? input : shapes.filter(input, condition);
  }

  private JoinBand nearest(List<RexNode> terms) {
    Comparison match = Bands.matchOf(terms, width, shapes.builder);
    if (!isOfTimes(match)) {
      throw refusal("an ASOF JOIN by anything but its streams' times. Compare those");
    } else if (!match.boundsFromAbove()) {
      throw refusal(
          "an ASOF JOIN that looks ahead, whose rows might wait for ever. Swap its sides, or join within an interval");
    }
    return new JoinBand(false, columnOf(match.right()), null, edge(match), true);
  }

  /** Removes the two terms that bound the right side's time by the left's. */
  private JoinBand takeInterval(List<RexNode> terms) {
    for (RexNode first : terms) {
      Comparison low = ofTimes(first);
      for (RexNode second : low != null && low.boundsFromBelow() ? terms : List.<RexNode>of()) {
        Comparison high = ofTimes(second);
        if (low != null
            && high != null
            && high.boundsFromAbove()
            && columnOf(high.left()) == columnOf(low.left())
            && columnOf(high.right()) == columnOf(low.right())) {
          terms.removeAll(List.of(first, second));
          return new JoinBand(false, columnOf(low.right()), edge(low), edge(high), false);
        }
      }
    }
    throw refusal(
        "this join of streams, which would have to keep every row. Use ASOF JOIN; or bound one stream's time by the other's from both ends, as in ON ... AND b.time BETWEEN a.time - INTERVAL '1' MINUTE AND a.time; or keep one side in a table");
  }

  private @Nullable Comparison ofTimes(RexNode term) {
    Comparison comparison = Comparison.of(term, width, shapes.builder);
    return comparison != null && isOfTimes(comparison) ? comparison : null;
  }

  private boolean isOfTimes(Comparison comparison) {
    return comparison.left() instanceof RexInputRef own
        && comparison.right() instanceof RexInputRef other
        && Merges.datesRows(left, own.getIndex())
        && Merges.datesRows(right, other.getIndex());
  }

  private static int columnOf(RexNode time) {
    return ((RexInputRef) time).getIndex();
  }

  private static JoinBand.Edge edge(Comparison bound) {
    return new JoinBand.Edge(columnOf(bound.left()), bound.reach());
  }

  private static TufaException refusal(String what) {
    return new TufaException(
        ErrorCode.UNSUPPORTED, Planner.CANNOT_RUN + what + "; or remove STREAM.");
  }
}
