package dev.tufa.adapter.plan;

import dev.tufa.adapter.analysis.Subquery;
import dev.tufa.adapter.expression.Purity;
import dev.tufa.adapter.plan.WindowPlanner.Planned;
import dev.tufa.streaming.join.JoinKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexVisitorImpl;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Turns the subqueries of expressions into joins, which add columns to the rows that they test. */
final class SubqueryPlanner {
  private final BiFunction<RelNode, Outer, Plan> planner;
  private final PlanShapes shapes;
  private final RexBuilder builder;
  private final Joins joins;

  SubqueryPlanner(BiFunction<RelNode, Outer, Plan> planner, PlanShapes shapes) {
    this.planner = planner;
    this.shapes = shapes;
    builder = shapes.builder;
    joins = new Joins(shapes);
  }

  /** The outermost calls of subqueries. */
  static List<RexNode> callsIn(List<RexNode> nodes) {
    Set<RexNode> calls = new LinkedHashSet<>();
    new RexVisitorImpl<Boolean>(true) {
      @Override
      public Boolean visitCall(RexCall call) {
        return call.getOperator() instanceof Subquery
            ? Boolean.valueOf(calls.add(call))
            : super.visitCall(call);
      }
    }.visitEach(nodes);
    return List.copyOf(calls);
  }

  /** Replaces each subquery by an expression over added columns, unless it tests an OVER. */
  Planned plan(Plan input, List<RexNode> items) {
    Lowering lowering = new Lowering(forDomains(input, items), null);
    List<RexNode> lowered = lowering.apply(items);
    return new Planned(lowering.rows, lowered);
  }

  /** The input, with one more column for each expression. */
  Plan asColumns(Plan input, List<RexNode> items) {
    Planned planned =
        plan(input, Stream.concat(shapes.columns(input).stream(), items.stream()).toList());
    return shapes.project(planned.input(), planned.items());
  }

  /** Rows from which a domain is made are read twice. */
  private static Plan forDomains(Plan input, List<RexNode> nodes) {
    Predicate<RexCall> isCorrelated =
        call -> call.getOperator() instanceof Subquery subquery && !subquery.parameters.isEmpty();
    return nodes.stream().anyMatch(node -> Purity.hasCall(node, isCorrelated))
        ? Repeatable.of(input)
        : input;
  }

  Plan where(Plan tested, List<RexNode> terms) {
    Plan input = forDomains(tested, terms);
    Plan rows = input;
    for (RexNode term : terms) {
      Lowering lowering = new Lowering(input, term);
      lowering.rows = rows;
      RexNode condition = term.accept(lowering);
      rows = shapes.project(new Plan.Filter(lowering.rows, condition), shapes.columns(input));
    }
    return rows;
  }

  /** The distinct {@code values} of some rows, under the names that a subquery has for them. */
  Outer outer(Plan rows, List<RexNode> references, List<RexNode> values) {
    return references.isEmpty()
        ? Outer.NONE
        : Outer.of(shapes.group(rows, values, List.of()), references);
  }

  /** Joins rows to those of a subquery's, which end in a domain, that are for their values. */
  Plan joinBack(Plan rows, List<RexNode> values, Plan found, JoinKind kind, List<RexNode> more) {
    List<RexNode> domain = Util.last(shapes.columns(found), values.size());
    List<RexNode> terms = new ArrayList<>(joins.alike(values, domain, rows.schema().size()));
    terms.addAll(more);
    return joins.join(rows, found, kind, terms);
  }

  private final class Lowering extends RexShuttle {
    private final Plan input;
    private final @Nullable RexNode condition;
    private final Map<RexNode, RexNode> lowered = new HashMap<>();
    private Plan rows;

    /** Of {@code condition}, it matters only whether it is true. */
    Lowering(Plan input, @Nullable RexNode condition) {
      this.input = input;
      this.condition = condition;
      rows = input;
    }

    @Override
    public RexNode visitCall(RexCall call) {
      if (!(call.getOperator() instanceof Subquery subquery) || RexOver.containsOver(call)) {
        return super.visitCall(call);
      }
      RexNode known = lowered.get(call);
      if (known == null) {
        known = lower(subquery, visitList(call.getOperands()), call);
        lowered.put(call, known);
      }
      return known;
    }

    private RexNode lower(Subquery subquery, List<RexNode> operands, RexCall call) {
      List<RexNode> values = Util.last(operands, subquery.parameters.size());
      if (subquery.form == Subquery.Form.EXISTS) {
        RexNode direct = existsDirectly(subquery, values);
        if (direct != null) {
          return direct;
        }
      }
      Outer outer = outer(input, subquery.parameters, values);
      Plan once = planner.apply(subquery.rel, outer);
      boolean isQuantified = operands.size() > values.size();
      Plan found = isQuantified ? Repeatable.of(once) : once;
      List<RexNode> own = Util.skipLast(shapes.columns(found), outer.width());
      List<RexNode> domain = outer.columnsIn(found, shapes);
      return switch (subquery.form) {
        case VALUE ->
            givesOneRow(subquery.rel) && own.size() == 1
                ? joined(values, found, JoinKind.LEFT, List.of())
                : summed("single_value", values, found, own, domain);
        case ARRAY ->
            builder.makeCall(
                call.getType(),
                SqlStdOperatorTable.COALESCE,
                List.of(
                    summed("array_agg", values, found, own, domain),
                    builder.makeCall(
                        call.getType(), SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR, List.of())));
        case EXISTS ->
            joined(
                values,
                domain.isEmpty()
                    ? new Plan.Limit(found, null, builder.makeExactLiteral(BigDecimal.ONE))
                    : found,
                JoinKind.MARK,
                List.of());
        case UNIQUE -> not(joined(values, repeated(found, own), JoinKind.MARK, List.of()));
        case ANY, ALL ->
            quantified(
                subquery,
                Util.skipLast(operands, values.size()),
                values,
                found,
                call.equals(condition));
      };
    }

    /** Where only the WHERE names the outer query, it can be the condition of one join. */
    private @Nullable RexNode existsDirectly(Subquery subquery, List<RexNode> values) {
      RelNode rel = subquery.rel;
      while (rel instanceof Project project) {
        rel = project.getInput();
      }
      if (values.isEmpty()
          || !(rel instanceof Filter filter)
          || Subquery.isIn(filter.getCondition())
          || !Outer.referencesIn(filter.getInput()).isEmpty()) {
        return null;
      }
      RexNode on =
          Outer.of(rows, subquery.parameters)
              .bind(RexUtil.shift(filter.getCondition(), width()), values, builder);
      Plan found = planner.apply(filter.getInput(), Outer.NONE);
      return joined(List.of(), found, JoinKind.MARK, RelOptUtil.conjunctions(on));
    }

    private int width() {
      return rows.schema().size();
    }

    /** Joins, and gives the first column that this adds. */
    private RexNode joined(List<RexNode> values, Plan found, JoinKind kind, List<RexNode> terms) {
      int width = width();
      rows = joinBack(rows, values, found, kind, terms);
      return shapes.column(rows, width);
    }

    private RexNode summed(
        String function,
        List<RexNode> values,
        Plan found,
        List<RexNode> own,
        List<RexNode> domain) {
      RexNode item = own.size() == 1 ? own.get(0) : builder.makeCall(SqlStdOperatorTable.ROW, own);
      Plan summed = shapes.group(found, domain, List.of(Map.entry(function, List.of(item))));
      return joined(values, domainLast(summed, domain.size()), JoinKind.LEFT, List.of());
    }

    private Plan repeated(Plan found, List<RexNode> own) {
      List<RexNode> present =
          own.stream()
              .map(item -> builder.makeCall(SqlStdOperatorTable.IS_NOT_NULL, item))
              .toList();
      Plan counted =
          shapes.group(
              joins.where(found, present),
              shapes.columns(found),
              List.of(Map.entry("count", List.of())));
      RexNode twice =
          builder.makeCall(
              SqlStdOperatorTable.GREATER_THAN,
              Util.last(shapes.columns(counted)),
              builder.makeExactLiteral(BigDecimal.ONE));
      return shapes.project(new Plan.Filter(counted, twice), shapes.columns(found));
    }

    /** One row decides: a true comparison for ANY, a false one for ALL. Else NULL may. */
    private RexNode quantified(
        Subquery subquery,
        List<RexNode> tested,
        List<RexNode> values,
        Plan found,
        boolean isCondition) {
      boolean isAny = subquery.form == Subquery.Form.ANY;
      UnaryOperator<RexNode> deciding = test -> isAny ? test : not(test);
      RexNode decided =
          isAny && subquery.comparison == SqlKind.EQUALS
              ? hasRow(subquery, tested, values, found, deciding)
              : hasExtreme(subquery, tested, values, found, deciding);
      if (isAny && isCondition) {
        return decided;
      }
      RexNode unknown =
          hasExtreme(
              subquery,
              tested,
              values,
              found,
              test -> builder.makeCall(SqlStdOperatorTable.IS_NULL, test));
      return builder.makeCall(
          SqlStdOperatorTable.CASE,
          decided,
          builder.makeLiteral(isAny),
          unknown,
          builder.makeNullLiteral(decided.getType()),
          builder.makeLiteral(!isAny));
    }

    /** Whether {@code outcome} holds of the comparison with any row. */
    private RexNode hasRow(
        Subquery subquery,
        List<RexNode> tested,
        List<RexNode> values,
        Plan found,
        UnaryOperator<RexNode> outcome) {
      RexNode test = outcome.apply(compare(subquery, tested, found, 0));
      return joined(values, found, JoinKind.MARK, RelOptUtil.conjunctions(test));
    }

    /**
     * The same, for an outcome that holds of the least or greatest value, NaN or NULL if of any.
     */
    private RexNode hasExtreme(
        Subquery subquery,
        List<RexNode> tested,
        List<RexNode> values,
        Plan found,
        UnaryOperator<RexNode> outcome) {
      if (tested.size() > 1) {
        return hasRow(subquery, tested, values, found, outcome);
      }
      List<RexNode> keys = shapes.columns(found);
      List<RexNode> item = List.of(keys.remove(0));
      keys.add(0, builder.makeCall(SqlStdOperatorTable.EQUALS, item.get(0), item.get(0)));
      Plan extremes =
          domainLast(
              shapes.group(found, keys, List.of(Map.entry("min", item), Map.entry("max", item))),
              keys.size());
      RexNode test =
          builder.makeCall(
              SqlStdOperatorTable.OR,
              outcome.apply(compare(subquery, tested, extremes, 0)),
              outcome.apply(compare(subquery, tested, extremes, 1)));
      return joined(values, extremes, JoinKind.MARK, List.of(test));
    }

    private RexNode compare(Subquery subquery, List<RexNode> tested, Plan found, int first) {
      List<RexNode> parts = new ArrayList<>();
      for (RexNode value : tested) {
        RexNode other = RexUtil.shift(shapes.column(found, first + parts.size()), width());
        parts.add(
            builder.makeCall(
                RelOptUtil.op(subquery.comparison, SqlStdOperatorTable.EQUALS), value, other));
      }
      return subquery.comparison == SqlKind.NOT_EQUALS
          ? RexUtil.composeDisjunction(builder, parts)
          : RexUtil.composeConjunction(builder, parts);
    }
  }

  private Plan domainLast(Plan group, int keys) {
    List<RexNode> columns = shapes.columns(group);
    Collections.rotate(columns, -keys);
    return shapes.project(group, columns);
  }

  private RexNode not(RexNode test) {
    return builder.makeCall(SqlStdOperatorTable.NOT, test);
  }

  private static boolean givesOneRow(RelNode rel) {
    if (rel instanceof Project || rel instanceof Filter) {
      return givesOneRow(rel.getInput(0));
    }
    return rel instanceof Aggregate aggregate
        ? aggregate.getGroupCount() == 0 && aggregate.getGroupSets().size() == 1
        : rel instanceof Sort sort
            && sort.fetch instanceof RexLiteral limit
            && RexLiteral.longValue(limit) <= 1;
  }
}
