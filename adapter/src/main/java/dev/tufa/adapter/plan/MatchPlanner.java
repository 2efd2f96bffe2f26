package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.expression.Expression;
import dev.tufa.adapter.expression.Purity;
import dev.tufa.adapter.function.MatchMarks;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.rowpattern.Conditions;
import dev.tufa.streaming.rowpattern.MatchTerm;
import dev.tufa.streaming.rowpattern.RowPatternMatcher;
import dev.tufa.streaming.window.SortKey;
import dev.tufa.streaming.window.SortedInput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Turns the calls of {@link MatchMarks} into a {@link Plan.Matches}. The terms of a condition that
 * read only the row at hand are computed beforehand, for whole batches.
 */
final class MatchPlanner {
  private final PlanShapes shapes;
  private final Plan.Project inner;
  private final RexCall mark;
  private final MatchMarks.Clauses clauses;
  private final SourceLocation position;

  /** The matcher's input, over that of the inner SELECT. */
  private final List<RexNode> inputs = new ArrayList<>();

  private final List<MatchTerm> conditionTerms = new ArrayList<>();

  private MatchPlanner(Plan.Project inner, RexCall mark, PlanShapes shapes) {
    this.shapes = shapes;
    this.inner = inner;
    this.mark = mark;
    clauses = (MatchMarks.Clauses) mark.getOperator();
    position = SourceLocation.of(mark.getParserPosition());
  }

  static boolean isOne(RelNode rel) {
    return rel instanceof Filter filter
        && filter.getCondition() instanceof RexCall call
        && call.getOperator() instanceof MatchMarks.Clauses;
  }

  /** The inner SELECT's columns, for each row of the result. */
  static Plan plan(Filter filter, Plan inner, PlanShapes shapes) {
    return new MatchPlanner((Plan.Project) inner, (RexCall) filter.getCondition(), shapes)
        .plan(filter.getRowType().getFieldNames());
  }

  private Plan plan(List<String> names) {
    List<RexNode> operands =
        mark.getOperands().stream()
            .map(operand -> PlanShapes.substitute(operand, inner.items()))
            .toList();
    List<RexNode> keys = operands.subList(0, clauses.keyCount).stream().distinct().toList();

    List<MatchTerm> measures = new ArrayList<>();
    List<RexNode> results = new ArrayList<>();
    for (RexNode item : inner.items()) {
      MatchMarks.Reading reading = readingOf(item);
      if (keys.contains(item)) {
        results.add(new RexInputRef(keys.indexOf(item), item.getType()));
      } else if (reading != null
          ? reading.isMeasure()
          : clauses.clauses.showsAllRows()
              && !names.get(results.size()).startsWith(MatchMarks.PREFIX)) {
        results.add(new RexInputRef(keys.size() + measures.size(), item.getType()));
        measures.add(termOf(item));
      } else {
        results.add(shapes.builder.makeNullLiteral(item.getType()));
      }
    }

    List<RexNode> conditions = Util.last(operands, clauses.clauses.variables().size());
    List<RexNode> ofRow = new ArrayList<>();
    List<RexNode> ofMatch = new ArrayList<>();
    for (RexNode condition : conditions) {
      if (!SqlTypeUtil.isBoolean(condition.getType())) {
        throw position.error(
            ErrorCode.INVALID_QUERY,
            "The definition of "
                + clauses.clauses.variables().get(ofRow.size())
                + " must be a condition.");
      }
      Map<Boolean, List<RexNode>> parts =
          RelOptUtil.conjunctions(condition).stream()
              .collect(Collectors.partitioningBy(MatchPlanner::readsMatch));
      ofRow.add(RexUtil.composeConjunction(shapes.builder, requireNonNull(parts.get(false))));
      ofMatch.add(
          overTerms(RexUtil.composeConjunction(shapes.builder, requireNonNull(parts.get(true)))));
    }

    int keptWidth = inputs.size();
    List<Integer> keyColumns = keys.stream().map(this::columnOf).toList();
    List<SortKey> order =
        clauses.order.stream()
            .map(
                key ->
                    new SortKey(
                        columnOf(operands.get(key.column())), key.descending(), key.nullsFirst()))
            .toList();
    List<Integer> tests =
        ofRow.stream().map(test -> test.isAlwaysTrue() ? -1 : columnOf(test)).toList();
    int time = risingColumn(order);
    Plan input = shapes.project(inner.input(), inputs);
    Plan.Matches matches =
        new Plan.Matches(
            time < 0 ? input : gated(input, keys, time),
            new RowPatternMatcher.Columns(keptWidth, keyColumns, time, tests),
            order,
            clauses.clauses,
            conditionTerms,
            ofMatch,
            measures);
    try {
      operator(matches, Mode.LIVE);
    } catch (TufaException e) {
      throw position.error(e.code(), e.getMessage());
    }
    return shapes.project(matches, results);
  }

  /** Rows wait at the gate as they were stored, and not with what is computed from them. */
  private Plan gated(Plan input, List<RexNode> keys, int time) {
    if (inputs.get(time) instanceof RexInputRef stored
        && keys.stream().allMatch(RexInputRef.class::isInstance)) {
      List<Integer> columns = keys.stream().map(key -> ((RexInputRef) key).getIndex()).toList();
      return shapes.project(shapes.gated(inner.input(), columns, stored.getIndex()), inputs);
    }
    return input;
  }

  /** The column that the matcher needs to go by, or -1. */
  private int risingColumn(List<SortKey> order) {
    SortKey first = order.isEmpty() || order.get(0).descending() ? null : order.get(0);
    DataType type =
        first == null ? DataType.VARCHAR : SqlTypes.of(inputs.get(first.column()).getType());
    if (clauses.clauses.isTimed() && !type.isTime()) {
      throw position.error(
          ErrorCode.INVALID_QUERY, "WITHIN needs an ORDER BY that begins with a time, ascending.");
    } else if (shapes.live && clauses.clauses.toEnd()) {
      throw position.error(
          ErrorCode.UNSUPPORTED,
          "A live query cannot run a PATTERN with $, since a stream never ends. Remove $, or STREAM.");
    } else if (shapes.live
        && !order.isEmpty()
        && (order.size() > 1 || !(type.isTime() || type.isInteger()))) {
      throw position.error(
          ErrorCode.UNSUPPORTED,
          "A live MATCH_RECOGNIZE goes by one ascending time or integer. Change its ORDER BY, or remove STREAM.");
    }
    return first != null && (shapes.live || clauses.clauses.isTimed()) ? first.column() : -1;
  }

  private static MatchMarks.@Nullable Reading readingOf(RexNode node) {
    return node instanceof RexCall call && call.getOperator() instanceof MatchMarks.Term term
        ? term.reading
        : null;
  }

  private static boolean readsMatch(RexNode node) {
    return Purity.hasCall(node, call -> readingOf(call) != null);
  }

  /** The same expression over a row of the conditions' terms. */
  private RexNode overTerms(RexNode condition) {
    return condition.accept(
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            return readingOf(call) != null || call.getOperator().isDynamicFunction()
                ? refer(call)
                : super.visitCall(call);
          }

          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return refer(column);
          }

          @Override
          public RexNode visitDynamicParam(RexDynamicParam parameter) {
            return refer(parameter);
          }
        });
  }

  private RexNode refer(RexNode node) {
    MatchTerm term = termOf(node);
    if (!conditionTerms.contains(term)) {
      conditionTerms.add(term);
    }
    return new RexInputRef(conditionTerms.indexOf(term), node.getType());
  }

  private MatchTerm termOf(RexNode node) {
    DataType type = SqlTypes.of(node.getType());
    MatchMarks.Reading reading = readingOf(node);
    if (reading == null) {
      return MatchTerm.current(type, columnOf(node));
    }
    List<RexNode> operands = ((RexCall) node).getOperands();
    Call aggregate =
        reading.aggregate() == null
            ? null
            : new Call(
                reading.aggregate(),
                operands.stream().map(this::argumentOf).toList(),
                reading.isDistinct(),
                -1);
    int column = aggregate != null || operands.isEmpty() ? -1 : columnOf(operands.get(0));
    return new MatchTerm(
        reading.kind(),
        type,
        reading.variables(),
        reading.offset(),
        column,
        aggregate,
        reading.isFinal());
  }

  private Argument argumentOf(RexNode node) {
    DataType type = SqlTypes.of(node.getType());
    return node instanceof RexLiteral literal
        ? Argument.ofConstant(type, SqlTypes.valueOf(literal))
        : Argument.ofColumn(type, columnOf(node));
  }

  private int columnOf(RexNode node) {
    if (!inputs.contains(node)) {
      inputs.add(node);
    }
    return inputs.indexOf(node);
  }

  @CanIgnoreReturnValue
  static Operator operator(Plan.Matches stage, Mode mode) {
    Schema input = stage.input().schema();
    RexBuilder builder = new RexBuilder(SqlTypes.newFactory());
    Map<Integer, Conditions.Condition> byVariable = new HashMap<>();
    for (int variable = 0; variable < stage.conditions().size(); variable++) {
      RexNode condition = stage.conditions().get(variable);
      if (!condition.isAlwaysTrue()) {
        byVariable.put(
            variable,
            new Conditions.Condition(
                Expression.condition(builder, condition).bind(Bindings.NONE)::select,
                RelOptUtil.InputFinder.bits(condition).asList()));
      }
    }
    Operator matcher =
        new RowPatternMatcher(
            input,
            stage.columns(),
            stage.clauses(),
            new Conditions(stage.columns().kept(input), stage.conditionTerms(), byVariable),
            stage.measures(),
            mode,
            Lineage.idleTimeoutMillis(stage));
    return mode == Mode.UNORDERED && !stage.order().isEmpty()
        ? new SortedInput(input, stage.order(), matcher)
        : matcher;
  }
}
