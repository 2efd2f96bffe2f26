package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.expression.RuleFunctions;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.Frame;
import dev.tufa.streaming.function.Functions;
import dev.tufa.streaming.window.SortKey;
import dev.tufa.streaming.window.WindowCall;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Sarg;

/** Builds projections, filters and gates, moving each to where it costs least. */
final class PlanShapes {
  static final Set<SqlKind> BOUNDING =
      EnumSet.of(
          SqlKind.EQUALS,
          SqlKind.LESS_THAN,
          SqlKind.LESS_THAN_OR_EQUAL,
          SqlKind.GREATER_THAN,
          SqlKind.GREATER_THAN_OR_EQUAL);

  final RexBuilder builder;
  final boolean live;

  PlanShapes(RexBuilder builder, boolean live) {
    this.builder = builder;
    this.live = live;
  }

  RexInputRef column(Plan plan, int index) {
    return column(plan.schema().column(index), index);
  }

  private RexInputRef column(Column column, int index) {
    return new RexInputRef(
        index, SqlTypes.toCalcite(builder.getTypeFactory(), column.type(), true));
  }

  List<RexNode> columns(Plan plan) {
    return columns(plan.schema());
  }

  List<RexNode> columns(Schema schema) {
    List<RexNode> columns = new ArrayList<>();
    schema.columns().forEach(column -> columns.add(column(column, columns.size())));
    return columns;
  }

  /** A function's result column, as Calcite's own definition of that function has it. */
  RexNode asDeclared(RexNode result, SqlAggFunction function, RelDataType declared) {
    RexNode cast =
        SqlTypes.of(result.getType()).equals(SqlTypes.of(declared))
            ? new RexInputRef(
                ((RexInputRef) result).getIndex(),
                function.getKind() == SqlKind.SUM0 ? result.getType() : declared)
            : builder.makeCast(
                builder.getTypeFactory().createTypeWithNullability(declared, true), result);
    return function.getKind() == SqlKind.SUM0
        ? builder.makeCall(SqlStdOperatorTable.COALESCE, cast, builder.makeZeroLiteral(declared))
        : cast;
  }

  Plan project(Plan input, List<RexNode> items) {
    if (items.size() == input.schema().size()
        && IntStream.range(0, items.size())
            .allMatch(
                i ->
                    items.get(i) instanceof RexInputRef ref
                        && ref.getIndex() == i
                        && SqlTypes.of(ref.getType()).equals(input.schema().type(i)))) {
      return input;
    }
    if (input instanceof Plan.Project below
        && below.items().stream().allMatch(RexInputRef.class::isInstance)) {
      return project(
          below.input(), items.stream().map(item -> substitute(item, below.items())).toList());
    }
    return new Plan.Project(
        input,
        List.copyOf(items),
        new Schema(
            items.stream().map(item -> new Column("value", SqlTypes.of(item.getType()))).toList()));
  }

  static RexNode substitute(RexNode node, List<RexNode> columns) {
    return node.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return columns.get(column.getIndex());
          }
        });
  }

  Plan filter(Plan input, RexNode condition) {
    if (input instanceof Plan.Project project
        && condition instanceof RexInputRef flag
        && project.items().get(flag.getIndex()) instanceof RexCall computed) {
      // QUALIFY arrives as a column, which need not be stored only to be tested.
      List<RexNode> items = new ArrayList<>(project.items());
      items.set(flag.getIndex(), builder.makeLiteral(true));
      return new Plan.Project(new Plan.Filter(project.input(), computed), items, project.schema());
    }
    ImmutableBitSet used = RelOptUtil.InputFinder.bits(condition);
    if (input instanceof Plan.Project project
        && used.asList().stream().allMatch(i -> project.items().get(i) instanceof RexInputRef)
        && (project.input() instanceof Plan.Hop
            || project.items().stream().allMatch(RexInputRef.class::isInstance))) {
      return new Plan.Project(
          filter(project.input(), substitute(condition, project.items())),
          project.items(),
          project.schema());
    }
    if (input instanceof Plan.Hop hop && used.length() <= hop.input().schema().size()) {
      return hop.on(filter(hop.input(), condition));
    }
    return new Plan.Filter(input, condition);
  }

  /** The distinct values of some keys, and then the results of built-in aggregates, by name. */
  Plan group(Plan input, List<RexNode> keys, List<Map.Entry<String, List<RexNode>>> aggregates) {
    Extension extension = new Extension(input);
    List<Integer> columns = keys.stream().map(extension::columnOf).toList();
    List<Call> calls =
        aggregates.stream()
            .map(
                call ->
                    new Call(
                        Functions.find(call.getKey()).orElseThrow(),
                        call.getValue().stream().map(extension::argument).toList()))
            .toList();
    return new Plan.Group(extension.on(input), columns, calls);
  }

  /** The input, with each row's number among those of its key. */
  static Plan numbered(Plan input, List<Integer> keys, List<SortKey> order) {
    Call number = new Call(Functions.find("row_number").orElseThrow(), List.of());
    return new Plan.Window(input, keys, order, List.of(new WindowCall(number, Frame.ROWS_SO_FAR)));
  }

  /** Tells the scan below what a condition says of its offsets and times. */
  Plan narrow(Plan input, RexNode condition) {
    Plan narrowed = input;
    for (RexNode term : RelOptUtil.conjunctions(condition)) {
      boolean isRange =
          term.isA(SqlKind.SEARCH)
              && requireNonNull(
                          ((RexLiteral) ((RexCall) term).getOperands().get(1))
                              .getValueAs(Sarg.class))
                      .complexity()
                  <= 2;
      for (RexNode part :
          isRange
              ? RelOptUtil.conjunctions(RexUtil.expandSearch(builder, null, term))
              : List.of(term)) {
        if (part.isA(BOUNDING)) {
          List<RexNode> sides = ((RexCall) part).getOperands();
          narrowed =
              narrow(
                  narrow(narrowed, sides.get(0), part.getKind(), sides.get(1)),
                  sides.get(1),
                  part.getKind().reverse(),
                  sides.get(0));
        }
      }
    }
    return narrowed;
  }

  private Plan narrow(Plan plan, RexNode side, SqlKind comparison, RexNode value) {
    DataType type = SqlTypes.of(value.getType());
    if (side instanceof RexInputRef column
        && RelOptUtil.InputFinder.bits(value).isEmpty()
        && RexUtil.isDeterministic(value)
        && (type.isInteger()
            ? SqlTypes.of(side.getType()).isInteger()
            : type.kind() == SqlTypes.of(side.getType()).kind())) {
      return bound(plan, column.getIndex(), comparison, value);
    }
    return plan;
  }

  private Plan bound(Plan plan, int column, SqlKind comparison, RexNode value) {
    if (plan instanceof Plan.Scan scan
        && (scan.isOffset(column) || (scan.isTime(column) && !live))) {
      return new Plan.Scan(
          scan.stream(),
          scan.withOffset(),
          Stream.concat(
                  scan.bounds().stream(), Stream.of(new Plan.Bound(column, comparison, value)))
              .toList());
    } else if (plan instanceof Plan.Project project
        && project.items().get(column) instanceof RexInputRef source) {
      return new Plan.Project(
          bound(project.input(), source.getIndex(), comparison, value),
          project.items(),
          project.schema());
    } else if (plan instanceof Plan.Filter filter) {
      return new Plan.Filter(bound(filter.input(), column, comparison, value), filter.condition());
    } else if (plan instanceof Plan.Union union) {
      return new Plan.Union(
          union.inputs().stream().map(arm -> bound(arm, column, comparison, value)).toList(),
          union.schema());
    } else if (plan instanceof Plan.Aligned union) {
      return new Plan.Aligned(
          union.inputs().stream().map(arm -> bound(arm, column, comparison, value)).toList(),
          union.keys(),
          union.timeColumn());
    } else if (plan instanceof Plan.StreamJoin join && column < join.left().schema().size()) {
      return join.on(bound(join.left(), column, comparison, value));
    } else if (!(plan instanceof Plan.Stage stage) || column >= stage.input().schema().size()) {
      return plan;
    } else if (plan instanceof Plan.Hop hop) {
      return hop.on(bound(hop.input(), column, comparison, value));
    } else if (plan instanceof Plan.Widening widening) {
      return widening.on(bound(widening.input(), column, comparison, value));
    } else if (live && plan instanceof Plan.Window window) {
      // A window above which the bound is written sees the rows before it, as it does on history.
      return new Plan.Window(
          bound(
              window.input(),
              column,
              Program.FROM_BELOW.contains(comparison) ? Plan.Bound.EVERY_ROW : comparison,
              value),
          window.keys(),
          window.order(),
          window.calls());
    } else if (plan instanceof Plan.Gate gate) {
      return gate.on(bound(gate.input(), column, comparison, value));
    }
    return plan;
  }

  /** See {@link Gates#before}. History needs none. */
  Plan gated(Plan input, List<Integer> keys, int timeColumn) {
    return live ? Gates.before(input, keys, timeColumn) : input;
  }

  /** Adds expressions to a plan as columns, where they are not columns already. */
  final class Extension {
    private final Plan input;
    private final List<RexNode> items;

    Extension(Plan input) {
      this.input = input;
      this.items = columns(input);
    }

    int columnOf(RexNode node) {
      if (node instanceof RexInputRef column) {
        return column.getIndex();
      }
      if (!items.contains(node)) {
        items.add(node);
      }
      return items.indexOf(node);
    }

    Argument argument(RexNode node) {
      if (node instanceof RexCall call
          && call.getOperator().equals(RuleFunctions.NAN_TO_NULL)
          && !(call.getOperands().get(0) instanceof RexLiteral)) {
        // The function copies its input anyway, so this needs no column of its own.
        return argument(call.getOperands().get(0)).withNanAsNull();
      }
      DataType type = SqlTypes.of(node.getType());
      return node instanceof RexLiteral literal
          ? Argument.ofConstant(type, SqlTypes.valueOf(literal))
          : Argument.ofColumn(type, columnOf(node));
    }

    /** Applies the extension to the input, or to a plan with the same columns. */
    Plan on(Plan plan) {
      return items.size() == input.schema().size() ? plan : project(plan, items);
    }
  }
}
