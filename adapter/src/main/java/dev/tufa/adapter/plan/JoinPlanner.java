package dev.tufa.adapter.plan;

import com.google.common.collect.Maps;
import dev.tufa.adapter.analysis.AsOf;
import dev.tufa.adapter.analysis.Subquery;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.join.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Plans the joins and filters of a query on history. */
final class JoinPlanner {
  private final BiFunction<RelNode, Outer, Plan> planner;
  private final PlanShapes shapes;
  private final Joins joins;
  private final SubqueryPlanner subqueries;

  JoinPlanner(BiFunction<RelNode, Outer, Plan> planner, PlanShapes shapes) {
    this.planner = planner;
    this.shapes = shapes;
    joins = new Joins(shapes);
    subqueries = new SubqueryPlanner(planner, shapes);
  }

  /** A filter or an inner join, together with the inner joins just below it. */
  Plan inner(RelNode rel, Outer outer) {
    int width = rel.getRowType().getFieldCount();
    List<Integer> domain = IntStream.range(width, width + outer.width()).boxed().toList();
    List<JoinOrder.Part> parts = new ArrayList<>();
    List<RexNode> written = new ArrayList<>();
    collect(
        rel instanceof Filter filter ? filter.getInput() : rel, 0, outer, domain, parts, written);
    if (rel instanceof Filter filter) {
      written.addAll(termsOf(filter.getCondition()));
    }
    List<RexNode> values = List.of();
    if (outer.domain() != null) {
      values = RexUtil.shift(shapes.columns(outer.domain()), width);
      if (parts.stream().noneMatch(part -> part.columns().containsAll(domain))) {
        parts.add(new JoinOrder.Part(outer.domain(), domain));
      }
    }
    List<RexNode> plain = new ArrayList<>();
    List<RexNode> withSubqueries = new ArrayList<>();
    for (RexNode term : written) {
      (Subquery.isIn(term) ? withSubqueries : plain).add(outer.bind(term, values, shapes.builder));
    }
    Plan plan =
        parts.size() == 1
            ? joins.where(parts.get(0).plan(), plain)
            : JoinOrder.join(parts, plain, shapes);
    return subqueries.where(plan, withSubqueries);
  }

  private void collect(
      RelNode rel,
      int first,
      Outer outer,
      List<Integer> domain,
      List<JoinOrder.Part> parts,
      List<RexNode> terms) {
    if (rel instanceof Join join && isPlainInner(join)) {
      int middle = first + join.getLeft().getRowType().getFieldCount();
      collect(join.getLeft(), first, outer, domain, parts, terms);
      collect(join.getRight(), middle, outer, domain, parts, terms);
      terms.addAll(RexUtil.shift(termsOf(join.getCondition()), first));
      return;
    }
    boolean depends = outer.isNamedBy(rel);
    Stream<Integer> own = IntStream.range(first, first + rel.getRowType().getFieldCount()).boxed();
    parts.add(
        new JoinOrder.Part(
            planner.apply(rel, depends ? outer : Outer.NONE),
            Stream.concat(own, depends ? domain.stream() : Stream.empty()).toList()));
  }

  /** Whether its sides and its terms can be taken in any order. */
  static boolean isPlainInner(Join join) {
    return join.getJoinType() == JoinRelType.INNER && !AsOf.marks(join);
  }

  private static List<RexNode> termsOf(RexNode condition) {
    return RelOptUtil.conjunctions(condition);
  }

  /** An outer or ASOF join; or a semi- or anti-join, which only Calcite's own planner writes. */
  Plan outer(Join join, Outer outer) {
    JoinKind kind = kindOf(join.getJoinType());
    boolean leftLeads = kind != JoinKind.RIGHT;
    Outer leftSees = leftLeads || outer.isNamedBy(join.getLeft()) ? outer : Outer.NONE;
    Outer rightSees = kind.keepsRight() || outer.isNamedBy(join.getRight()) ? outer : Outer.NONE;
    Plan left = planner.apply(join.getLeft(), leftSees);
    Plan right = planner.apply(join.getRight(), rightSees);
    int width = left.schema().size();
    List<RexNode> leftDomain = leftSees.columnsIn(left, shapes);
    List<RexNode> rightDomain = rightSees.columnsIn(right, shapes);
    List<RexNode> columns = new ArrayList<>(Util.skipLast(shapes.columns(left), leftSees.width()));
    columns.addAll(RexUtil.shift(Util.skipLast(shapes.columns(right), rightSees.width()), width));
    List<RexNode> domain = leftLeads ? leftDomain : RexUtil.shift(rightDomain, width);
    List<RexNode> terms =
        new ArrayList<>(
            termsOf(
                outer.bind(
                    PlanShapes.substitute(join.getCondition(), columns), domain, shapes.builder)));
    if (leftDomain.size() == rightDomain.size()) {
      terms.addAll(joins.alike(leftDomain, rightDomain, width));
    }
    Plan joined = joinWithSubqueries(left, right, kind, terms);
    if (kind == JoinKind.MARK) {
      return joins.keepMarked(joined, join.getJoinType() == JoinRelType.SEMI);
    }
    for (int i = 0; i < domain.size(); i++) {
      columns.add(
          kind == JoinKind.FULL
              ? shapes.builder.makeCall(
                  SqlStdOperatorTable.COALESCE,
                  domain.get(i),
                  RexUtil.shift(rightDomain.get(i), width))
              : domain.get(i));
    }
    return shapes.project(joined, columns);
  }

  /** Each subquery of the terms becomes a column of the side that it names. */
  private Plan joinWithSubqueries(Plan left, Plan right, JoinKind kind, List<RexNode> terms) {
    int width = left.schema().size();
    List<RexNode> calls = SubqueryPlanner.callsIn(terms);
    if (calls.isEmpty()) {
      return joins.join(left, right, kind, terms);
    }
    List<RexNode> ofRight = calls.stream().filter(call -> JoinTerms.isRight(call, width)).toList();
    List<RexNode> ofLeft = calls.stream().filter(call -> !ofRight.contains(call)).toList();
    if (ofLeft.stream().anyMatch(call -> RelOptUtil.InputFinder.bits(call).length() > width)) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "A subquery in the ON of an outer join can name only one of its sides. Use LEFT JOIN LATERAL.");
    }
    Plan wideLeft = subqueries.asColumns(left, ofLeft);
    Plan wideRight = subqueries.asColumns(right, RexUtil.shift(ofRight, -width));
    List<RexNode> all = shapes.columns(wideLeft.schema().plus(wideRight.schema().columns()));
    int rightEnd = all.size() - ofRight.size();
    List<RexNode> columns = new ArrayList<>(all.subList(0, width));
    columns.addAll(all.subList(width + ofLeft.size(), rightEnd));
    RexShuttle replacer =
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            return ofLeft.contains(call)
                ? all.get(width + ofLeft.indexOf(call))
                : ofRight.contains(call)
                    ? all.get(rightEnd + ofRight.indexOf(call))
                    : super.visitCall(call);
          }

          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return columns.get(column.getIndex());
          }
        };
    return shapes.project(joins.join(wideLeft, wideRight, kind, replacer.apply(terms)), columns);
  }

  /** Null unless each row can be worked out from its left row alone. */
  @Nullable Plan lateralLive(Correlate join) {
    JoinKind kind = kindOf(join.getJoinType());
    boolean isRowByRow =
        kind == JoinKind.LEFT
            ? isBareUnnest(join.getRight())
            : kind == JoinKind.INNER && goesRowByRow(join.getRight());
    Plan plan = isRowByRow ? lateral(join, Outer.NONE) : null;
    return plan == null
            || Program.partsOf(plan).stream()
                .anyMatch(part -> part instanceof Plan.Join || part instanceof Plan.Rows)
        ? null
        : plan;
  }

  /** LATERAL, and UNNEST of a column. */
  Plan lateral(Correlate join, Outer outer) {
    Plan left = planner.apply(join.getLeft(), outer);
    List<RexNode> domain = outer.columnsIn(left, shapes);
    List<RexNode> references = Outer.referencesIn(join.getRight());
    List<RexNode> values =
        references.stream()
            .map(
                reference ->
                    Outer.leftColumn(join, reference) >= 0
                        ? shapes.column(left, Outer.leftColumn(join, reference))
                        : outer.bind(reference, domain, shapes.builder))
            .toList();
    JoinKind kind = kindOf(join.getJoinType());
    int leftWidth = join.getLeft().getRowType().getFieldCount();
    int rightWidth = join.getRight().getRowType().getFieldCount();
    Plan joined;
    int leftStart = 0;
    int rightStart = left.schema().size();
    boolean pads = kind == JoinKind.LEFT && isBareUnnest(join.getRight());
    if (pads || (kind == JoinKind.INNER && goesRowByRow(join.getRight()))) {
      // The left rows themselves can be the domain, and nothing need be joined back to them.
      Map<RexNode, Integer> columns =
          Maps.toMap(
              references, name -> ((RexInputRef) values.get(references.indexOf(name))).getIndex());
      joined = planner.apply(join.getRight(), new Outer(left, columns));
      joined = pads ? keepingEmpty(joined) : joined;
      leftStart = rightWidth;
      rightStart = 0;
    } else {
      Plan rows = Repeatable.of(left);
      Outer inner = subqueries.outer(rows, references, values);
      Plan right = planner.apply(join.getRight(), inner);
      joined = subqueries.joinBack(rows, values, right, kind, List.of());
    }
    if (kind == JoinKind.MARK) {
      return joins.keepMarked(joined, join.getJoinType() == JoinRelType.SEMI);
    }
    List<RexNode> all = shapes.columns(joined);
    List<RexNode> columns = new ArrayList<>(all.subList(leftStart, leftStart + leftWidth));
    columns.addAll(all.subList(rightStart, rightStart + rightWidth));
    columns.addAll(RexUtil.shift(domain, leftStart));
    return shapes.project(joined, columns);
  }

  private static boolean isBareUnnest(RelNode rel) {
    if (rel instanceof Project project) {
      return project.getProjects().stream().allMatch(RexInputRef.class::isInstance)
          && isBareUnnest(project.getInput());
    }
    return rel instanceof Uncollect unnest
        && unnest.getInput() instanceof Project arrays
        && !arrays.containsOver()
        && arrays.getInput() instanceof Values one
        && one.getTuples().size() == 1
        && !Outer.referencesIn(arrays).isEmpty();
  }

  private static Plan keepingEmpty(Plan unnested) {
    return unnested instanceof Plan.Project project
        ? new Plan.Project(keepingEmpty(project.input()), project.items(), project.schema())
        : new Plan.Unnest(unnested.inputs().get(0), ((Plan.Unnest) unnested).arrays(), true);
  }

  private static boolean goesRowByRow(RelNode rel) {
    return rel instanceof Values
        || ((rel instanceof Uncollect
                || rel instanceof Filter
                || (rel instanceof Project project && !project.containsOver()))
            && goesRowByRow(rel.getInput(0)));
  }

  private static JoinKind kindOf(JoinRelType type) {
    return switch (type) {
      case INNER, LEFT, RIGHT, FULL -> JoinKind.valueOf(type.name());
      case SEMI, ANTI -> JoinKind.MARK;
      default -> throw new TufaException(ErrorCode.UNSUPPORTED, type + " joins are not supported.");
    };
  }
}
