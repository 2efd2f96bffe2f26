package dev.tufa.adapter.plan;

import dev.tufa.adapter.analysis.AsOf;
import dev.tufa.adapter.expression.Purity;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.join.JoinBand;
import dev.tufa.streaming.join.JoinKey;
import dev.tufa.streaming.join.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;

/** Builds the joins and filters of history, moving each term to where it costs least. */
final class Joins {
  private final PlanShapes shapes;

  Joins(PlanShapes shapes) {
    this.shapes = shapes;
  }

  /** The terms number the left side's columns first. */
  Plan join(Plan left, Plan right, JoinKind kind, List<RexNode> terms) {
    int width = left.schema().size();
    List<RexNode> shared = new ArrayList<>(terms);
    boolean isAsOf = shared.removeIf(AsOf::isMark);
    Plan fewerLeft = kind.keepsLeft() ? left : where(left, takeLeft(shared, width));
    Plan fewerRight = kind.keepsRight() ? right : where(right, takeRight(shared, width));

    JoinTerms sorted = JoinTerms.of(shared, width, shapes.builder);
    PlanShapes.Extension leftKeys = shapes.new Extension(left);
    PlanShapes.Extension rightKeys = shapes.new Extension(right);
    List<JoinKey> keys =
        sorted.keys().stream()
            .map(key -> key.between(leftKeys.columnOf(key.left()), rightKeys.columnOf(key.right())))
            .toList();
    Bands finder = new Bands(leftKeys, rightKeys);
    List<JoinBand> bands =
        isAsOf
            ? List.of(finder.nearest(Bands.matchOf(sorted.rest(), width, shapes.builder)))
            : finder.between(sorted.rest(), width, shapes.builder);
    Plan keyedLeft = leftKeys.on(fewerLeft);
    int added = keyedLeft.schema().size() - width;
    RexNode rest = isAsOf ? null : RexUtil.composeConjunction(shapes.builder, sorted.rest(), true);
    Plan join =
        new Plan.Join(
            keyedLeft,
            rightKeys.on(fewerRight),
            kind,
            keys,
            bands,
            rest == null ? null : RexUtil.shift(rest, width, added));
    List<RexNode> columns = shapes.columns(join);
    columns.subList(width, width + added).clear();
    return shapes.project(
        join, columns.subList(0, width + (kind == JoinKind.MARK ? 1 : right.schema().size())));
  }

  /** Terms that hold where each of {@code left} is in one group with its fellow of a right side. */
  List<RexNode> alike(List<RexNode> left, List<RexNode> right, int leftWidth) {
    return IntStream.range(0, left.size())
        .mapToObj(
            i ->
                shapes.builder.makeCall(
                    SqlStdOperatorTable.IS_NOT_DISTINCT_FROM,
                    left.get(i),
                    RexUtil.shift(right.get(i), leftWidth)))
        .toList();
  }

  /** The rows whose last column has this value, without that column. */
  Plan keepMarked(Plan marked, boolean value) {
    List<RexNode> columns = shapes.columns(marked);
    RexNode mark = Util.last(columns);
    RexNode kept = value ? mark : shapes.builder.makeCall(SqlStdOperatorTable.NOT, mark);
    return shapes.project(new Plan.Filter(marked, kept), Util.skipLast(columns));
  }

  /** The rows for which all the terms are true. */
  Plan where(Plan input, List<RexNode> terms) {
    if (terms.isEmpty()) {
      return input;
    } else if (terms.stream().anyMatch(RexNode::isAlwaysFalse)) {
      return Plan.Rows.of(Batch.empty(input.schema()), input.schema());
    }
    List<RexNode> rest = new ArrayList<>(terms);
    Plan narrowed = input;
    if (input instanceof Plan.Project project && project.input() instanceof Plan.Join join) {
      List<RexNode> lowered =
          take(rest, term -> readsOnlyCopies(term, project.items())).stream()
              .map(term -> PlanShapes.substitute(term, project.items()))
              .toList();
      narrowed = new Plan.Project(where(join, lowered), project.items(), project.schema());
    } else if (input instanceof Plan.Join join) {
      int width = join.left().schema().size();
      narrowed =
          new Plan.Join(
              join.kind().keepsRight() ? join.left() : where(join.left(), takeLeft(rest, width)),
              join.kind().keepsLeft() || join.isAsOf()
                  ? join.right()
                  : where(join.right(), takeRight(rest, width)),
              join.kind(),
              join.keys(),
              join.bands(),
              join.condition());
    }
    RexNode condition = RexUtil.composeConjunction(shapes.builder, rest, true);
    return condition == null
        ? narrowed
        : shapes.filter(
            FirstPlaces.narrow(shapes.narrow(narrowed, condition), condition), condition);
  }

  private static boolean readsOnlyCopies(RexNode term, List<RexNode> items) {
    return RelOptUtil.InputFinder.bits(term).asList().stream()
        .allMatch(column -> items.get(column) instanceof RexInputRef);
  }

  static List<RexNode> takeLeft(List<RexNode> terms, int leftWidth) {
    return take(terms, term -> JoinTerms.isLeft(term, leftWidth));
  }

  static List<RexNode> takeRight(List<RexNode> terms, int leftWidth) {
    return RexUtil.shift(take(terms, term -> JoinTerms.isRight(term, leftWidth)), -leftWidth);
  }

  /** Removes the terms that fit and may be moved, and returns them. */
  static List<RexNode> take(List<RexNode> terms, Predicate<RexNode> fits) {
    List<RexNode> taken = terms.stream().filter(fits.and(Purity::isPure)).toList();
    terms.removeAll(taken);
    return taken;
  }
}
