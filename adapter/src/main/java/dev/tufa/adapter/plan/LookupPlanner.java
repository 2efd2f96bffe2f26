package dev.tufa.adapter.plan;

import dev.tufa.adapter.analysis.AsOf;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.streaming.join.JoinKey;
import dev.tufa.streaming.join.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.jspecify.annotations.Nullable;

/** Plans a live join of a stream to a table. */
final class LookupPlanner {
  private LookupPlanner() {}

  /** Null if the join is of another shape. */
  static @Nullable Plan plan(Join join, Function<RelNode, Plan> planner, PlanShapes shapes) {
    boolean streamFirst = Planner.readsStream(join.getLeft());
    JoinRelType outer = streamFirst ? JoinRelType.LEFT : JoinRelType.RIGHT;
    Side side = Side.of(join.getInput(streamFirst ? 1 : 0), shapes.builder);
    if (side == null
        || AsOf.marks(join)
        || !Planner.readsStream(join)
        || (join.getJoinType() != JoinRelType.INNER && join.getJoinType() != outer)) {
      return null;
    }
    Plan stream = planner.apply(join.getInput(streamFirst ? 0 : 1));
    int width = stream.schema().size();

    // From here on, columns are numbered as the lookup gives them: the stream's, then the table's.
    List<RexNode> fromTable = side.items.stream().map(item -> RexUtil.shift(item, width)).toList();
    List<RexNode> columns =
        Stream.concat(
                streamFirst ? shapes.columns(stream).stream() : fromTable.stream(),
                streamFirst ? fromTable.stream() : shapes.columns(stream).stream())
            .toList();
    if (join.getJoinType() == outer
        && !fromTable.stream()
            .allMatch(item -> Strong.isNull(item, RelOptUtil.InputFinder.bits(item)))) {
      return null;
    }
    List<RexNode> rest =
        new ArrayList<>(
            side.conditions.stream().map(condition -> RexUtil.shift(condition, width)).toList());
    JoinTerms terms =
        JoinTerms.of(
            RelOptUtil.conjunctions(PlanShapes.substitute(join.getCondition(), columns)),
            width,
            shapes.builder);
    List<JoinKey> keys = new ArrayList<>();
    for (JoinTerms.Key key : terms.keys()) {
      if (key.left() instanceof RexInputRef own && key.right() instanceof RexInputRef listed) {
        keys.add(key.between(own.getIndex(), listed.getIndex()));
      } else {
        rest.add(key.term());
      }
    }
    rest.addAll(terms.rest());
    return shapes.project(
        new Plan.Lookup(
            stream,
            side.table,
            join.getJoinType() == outer ? JoinKind.LEFT : JoinKind.INNER,
            keys,
            RexUtil.composeConjunction(shapes.builder, rest, true)),
        columns);
  }

  /** A table under filters and projections, as expressions over the table's own columns. */
  private record Side(RowsRelation table, List<RexNode> items, List<RexNode> conditions) {
    static @Nullable Side of(RelNode rel, RexBuilder builder) {
      if (rel instanceof TableScan scan) {
        return Planner.tableOf(scan).relation() instanceof RowsRelation table
                && table.versions() != null
            ? new Side(table, List.copyOf(builder.identityProjects(rel.getRowType())), List.of())
            : null;
      }
      Side below = rel instanceof SingleRel single ? of(single.getInput(), builder) : null;
      if (below != null && rel instanceof Project project && !project.containsOver()) {
        return new Side(
            below.table,
            project.getProjects().stream()
                .map(item -> PlanShapes.substitute(item, below.items))
                .toList(),
            below.conditions);
      }
      if (below != null && rel instanceof Filter filter) {
        return new Side(
            below.table,
            below.items,
            Stream.concat(
                    below.conditions.stream(),
                    Stream.of(PlanShapes.substitute(filter.getCondition(), below.items)))
                .toList());
      }
      return null;
    }
  }
}
