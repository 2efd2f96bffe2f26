package dev.tufa.adapter.rule;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.streaming.aggregate.EmptyWindows;
import dev.tufa.streaming.time.Span;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlWindow;
import org.jspecify.annotations.Nullable;

/** Works out at which empty windows an alert's conditions on windows can change its state. */
final class EmptyWindowNeeds {
  private static final long HOUR_MILLIS = 3_600_000;
  private static final Set<SqlKind> SEE_NULL =
      EnumSet.of(
          SqlKind.IS_NULL,
          SqlKind.IS_NOT_NULL,
          SqlKind.IS_UNKNOWN,
          SqlKind.IS_TRUE,
          SqlKind.IS_NOT_TRUE,
          SqlKind.IS_FALSE,
          SqlKind.IS_NOT_FALSE,
          SqlKind.IS_DISTINCT_FROM,
          SqlKind.IS_NOT_DISTINCT_FROM,
          SqlKind.CASE);
  private static final Set<String> FILL_NULL = Set.of("coalesce", "nvl", "ifnull", "if");

  private final FunctionTable functions;
  private final Windowing windowing;
  private final Set<Integer> later = new TreeSet<>();
  private long first = 1;
  private boolean matter;

  EmptyWindowNeeds(FunctionTable functions, Windowing windowing) {
    this.functions = functions;
    this.windowing = windowing;
  }

  /** {@code durations} are FOR, IN and SAMPLED EVERY, as far as they were written. */
  void add(SqlNode condition, List<Span> durations) {
    long settled = 1 + reach(condition);
    if (durations.size() > 1) {
      settled += steps(durations.get(1).millis());
    } else if (!durations.isEmpty() && durations.get(0).amount() > 0) {
      later.add(steps(durations.get(0).millis()));
    }
    first = Math.max(first, settled);
  }

  /**
   * None if every condition is NULL in an empty window. That changes no incident, and {@code prev}
   * then reaches over a gap as it does in a detector.
   */
  EmptyWindows result() {
    if (!matter) {
      return EmptyWindows.NONE;
    }
    // Steps of a calendar differ in length, and are few.
    return isRegular()
        ? new EmptyWindows(Ints.saturatedCast(first), List.copyOf(later))
        : EmptyWindows.ALL;
  }

  private boolean isRegular() {
    return windowing.step().unit() == Span.Unit.MILLIS
        && (windowing.zone().equals(ZoneOffset.UTC) || windowing.step().amount() < HOUR_MILLIS);
  }

  private int steps(long millis) {
    return isRegular()
        ? Ints.saturatedCast(
            LongMath.divide(millis, windowing.step().amount(), RoundingMode.CEILING))
        : 0;
  }

  /** How many windows back an expression looks. It also notes whether an empty one matters. */
  private long reach(SqlNode node) {
    MetricCall call = MetricCall.of(node, functions).orElse(null);
    if (call != null && call.kind() == MetricCall.Kind.AGGREGATE) {
      matter |= call.function().contains("count") || call.function().equals("sum");
      return 0;
    }
    matter |=
        node.isA(SEE_NULL)
            || (node instanceof SqlCall scalar
                && FILL_NULL.contains(scalar.getOperator().getName().toLowerCase(Locale.ROOT)));
    return (call == null ? 0 : ownReach(call))
        + MetricCall.children(node, functions).mapToLong(this::reach).max().orElse(0);
  }

  private long ownReach(MetricCall call) {
    SqlWindow window = call.window();
    if (call.function().equals("lag") || call.kind() == MetricCall.Kind.MOVING) {
      return call.arguments().size() > 1 ? distance(call.arguments().get(1)) : 1;
    }
    return window != null && window.getLowerBound() instanceof SqlCall bound
        ? distance(bound.operand(0))
        : 0;
  }

  private long distance(@Nullable SqlNode length) {
    if (length instanceof SqlIntervalLiteral interval) {
      return steps(interval.getValueAs(Long.class));
    }
    return length instanceof SqlNumericLiteral rows
        ? Math.max(0, Ints.saturatedCast(rows.getValueAs(Long.class)))
        : 0;
  }
}
