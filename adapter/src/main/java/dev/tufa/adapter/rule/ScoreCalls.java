package dev.tufa.adapter.rule;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.function.LeadingCauses;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.function.AnomalyReading;
import dev.tufa.streaming.function.RatioReading;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/** What a rule adds to its calls of {@code anomaly_score} and its kin. */
final class ScoreCalls {
  /** The member of {@code details} that names the leading columns of an array. */
  static final String CAUSES = "causes";

  private ScoreCalls() {}

  static Optional<AnomalyReading> readingOf(MetricCall call) {
    return Stream.of(AnomalyReading.values()).filter(reading -> reads(call, reading)).findFirst();
  }

  /** Which argument of a score may be its time, or -1 if the call is no score. */
  static int timeArgument(MetricCall call) {
    if (Stream.of(RatioReading.values()).anyMatch(reading -> reads(call, reading))) {
      return 2;
    }
    return readingOf(call).isPresent() ? 1 : -1;
  }

  private static boolean reads(MetricCall call, Enum<?> reading) {
    return reading.name().equalsIgnoreCase(call.function());
  }

  /** Another reading of the same model. */
  static MetricCall as(Enum<?> reading, MetricCall call) {
    return new MetricCall(
        call.kind(),
        reading.name().toLowerCase(Locale.ROOT),
        call.arguments(),
        call.distinct(),
        call.ignoresNulls(),
        call.window());
  }

  /**
   * {@code in_incident} for {@code is_anomaly}, likewise for ratios, and any other call as it is.
   */
  static MetricCall held(MetricCall call) {
    if (reads(call, RatioReading.IS_RATIO_ANOMALY)) {
      return as(RatioReading.IN_RATIO_INCIDENT, call);
    }
    return reads(call, AnomalyReading.IS_ANOMALY) ? as(AnomalyReading.IN_INCIDENT, call) : call;
  }

  static boolean scoresArray(MetricCall call, ExpressionTypes types) {
    return readingOf(call).filter(AnomalyReading::takesArrays).isPresent()
        && !call.arguments().isEmpty()
        && (call.arguments().get(0).getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR
            || types
                .of(call.arguments().get(0))
                .filter(type -> type.kind() == DataType.Kind.ARRAY)
                .isPresent());
  }

  /** SQL that names the leading elements of a call's array, given the SQL for their shares. */
  static String leadingCauses(MetricCall call, String shares, Function<SqlNode, String> label) {
    SqlNode array = call.arguments().get(0);
    List<SqlNode> elements =
        array.getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR
            ? ((SqlCall) array).getOperandList()
            : List.of();
    String names =
        elements.isEmpty()
            ? ""
            : elements.stream()
                .map(label)
                .map(SqlText::string)
                .collect(joining(", ", ", ARRAY[", "]"));
    return LeadingCauses.INSTANCE.getName() + "(" + shares + names + ")";
  }
}
