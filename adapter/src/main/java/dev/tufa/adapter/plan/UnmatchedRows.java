package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.RuleFunctions;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.breach.Transition;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * What becomes, further up an alert's plan, of the rows that get NULLs from a joined table: for
 * want of a match in a LEFT JOIN, or because the table holds them.
 */
final class UnmatchedRows {
  /** Calcite does not know that these are NULL where their first argument is. */
  private static final Set<String> NULL_FOR_NULL =
      Set.of("ABS", "ROUND", "SQRT", "POWER", "EXP", "LN", "LOG10");

  private final Plan.Lookup lookup;
  private final ImmutableBitSet nulls;

  private UnmatchedRows(Plan.Lookup lookup, ImmutableBitSet nulls) {
    this.lookup = lookup;
    this.nulls = nulls;
  }

  /** Whether rows without a match can never end an incident, as under {@code v > high}. */
  static boolean cannotClear(Program alert, Plan.Lookup lookup) {
    return new UnmatchedRows(lookup, tableColumns(lookup)).cannot(Transition.CLEARED, alert);
  }

  /**
   * Sets of the table's columns, as the join numbers them. A row that is NULL throughout one can
   * neither begin nor end an incident.
   */
  static Set<ImmutableBitSet> limits(Program alert, Plan.Lookup lookup) {
    Predicate<ImmutableBitSet> blinds =
        columns -> {
          var rows = new UnmatchedRows(lookup, columns);
          return rows.cannot(Transition.CLEARED, alert) && rows.cannot(Transition.RAISED, alert);
        };
    ImmutableBitSet all = tableColumns(lookup);
    if (!blinds.test(all)) {
      return Set.of();
    }
    Set<ImmutableBitSet> sets = new LinkedHashSet<>();
    ImmutableBitSet fewest = all;
    for (int column : all) {
      if (blinds.test(ImmutableBitSet.of(column))) {
        sets.add(ImmutableBitSet.of(column));
      }
      if (blinds.test(fewest.clear(column))) {
        fewest = fewest.clear(column);
      }
    }
    if (!fewest.isEmpty()) {
      sets.add(fewest);
    }
    return sets;
  }

  private static ImmutableBitSet tableColumns(Plan.Lookup lookup) {
    int first = lookup.input().schema().size();
    return ImmutableBitSet.range(first, first + lookup.table().schema().size());
  }

  private boolean cannot(Transition transition, Program alert) {
    Plan.Window state =
        (Plan.Window)
            alert.parts().stream()
                .filter(KeyPath::holdsAlertState)
                .reduce((inner, outer) -> outer)
                .orElse(null);
    if (state == null) {
      return false;
    }
    List<List<Argument>> conditions = conditionsIn(state.calls().get(0).call().arguments());
    boolean raises = transition == Transition.RAISED;
    boolean truth = raises || conditions.size() > 1;
    Stream<Argument> parts = conditions.get(raises ? 0 : conditions.size() - 1).stream();
    Predicate<Argument> isNever =
        part -> !part.isConstant() && isNever(truth, state.input(), part.column());
    // One part that was last true, and stays NULL, keeps the whole from being false.
    return truth ? parts.allMatch(isNever) : parts.anyMatch(isNever);
  }

  /** Each as its parts. */
  private static List<List<Argument>> conditionsIn(List<Argument> arguments) {
    List<List<Argument>> conditions = new ArrayList<>();
    for (int i = 1; i < arguments.size(); i++) {
      if (arguments.get(i).type().kind() == DataType.Kind.BOOLEAN) {
        if (!"OR".equals(arguments.get(i - 1).value())) {
          conditions.add(new ArrayList<>());
        }
        conditions.get(conditions.size() - 1).add(arguments.get(i));
      }
    }
    return conditions;
  }

  private boolean isNever(boolean truth, Plan part, int column) {
    if (part instanceof Plan.Project project) {
      return isNever(truth, project.input(), project.items().get(column));
    } else if (part instanceof Plan.Union) {
      return part.inputs().stream().allMatch(arm -> isNever(truth, arm, column));
    } else if (part.equals(lookup)) {
      return nulls.get(column);
    } else if (part instanceof Plan.Stage stage) {
      int copied = Sections.inputColumn(stage, column);
      if (copied >= 0) {
        return isNever(truth, stage.input(), copied);
      }
      Call call = StateIds.callOf(stage, column);
      return call != null
          && !call.function().name().equals("count")
          && call.arguments().stream()
              .anyMatch(each -> !each.isConstant() && isNull(stage.input(), each.column()));
    }
    return false;
  }

  private boolean isNull(Plan part, int column) {
    return isNever(true, part, column) && isNever(false, part, column);
  }

  private boolean isNever(boolean truth, Plan input, RexNode expression) {
    if (expression instanceof RexInputRef column) {
      return isNever(truth, input, column.getIndex());
    } else if (expression instanceof RexCall call
        && (call.isA(SqlKind.AND) || call.isA(SqlKind.OR))) {
      Stream<RexNode> terms = call.getOperands().stream();
      return call.isA(SqlKind.AND) == truth
          ? terms.anyMatch(term -> isNever(truth, input, term))
          : terms.allMatch(term -> isNever(truth, input, term));
    }
    return new Strong() {
      @Override
      public boolean isNull(RexInputRef column) {
        return UnmatchedRows.this.isNull(input, column.getIndex());
      }

      @Override
      public boolean isNull(RexNode node) {
        return (node instanceof RexCall call
                && (RuleFunctions.has(call.getOperator())
                    || NULL_FOR_NULL.contains(
                        call.getOperator().getName().toUpperCase(Locale.ROOT))))
            ? isNull(call.getOperands().get(0))
            : super.isNull(node);
      }
    }.isNull(expression);
  }
}
