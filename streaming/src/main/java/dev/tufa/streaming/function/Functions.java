package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The catalogue of aggregate and window functions. */
public final class Functions {
  private static final List<FunctionDefinition> ALL =
      Stream.of(
              singles(),
              Stream.of(CoMoments.Reading.values()).map(CoMoments.Reading::definition),
              Stream.of(Reduction.Rule.values())
                  .filter(rule -> rule != Reduction.Rule.LAST)
                  .map(Reduction.Rule::definition),
              Stream.of(StepFunction.values()).map(StepFunction::definition),
              Stream.of(ListAggregate.values()).map(ListAggregate::definition))
          .flatMap(family -> family)
          .toList();

  private static Stream<FunctionDefinition> singles() {
    return Stream.of(
        aggregate("count", 0, 1, Count::plan),
        aggregate("sum", 1, 1, Functions::planSum),
        aggregate("avg", 1, 1, Moment.MEAN::plan),
        aggregate("min", 1, 1, arguments -> Extreme.plan(arguments, false)),
        aggregate("max", 1, 1, arguments -> Extreme.plan(arguments, true)),
        aggregate("stddev", 1, 1, Moment.SAMPLE_DEVIATION::plan),
        aggregate("stddev_samp", 1, 1, Moment.SAMPLE_DEVIATION::plan),
        aggregate("stddev_pop", 1, 1, Moment.POPULATION_DEVIATION::plan),
        aggregate("variance", 1, 1, Moment.SAMPLE_VARIANCE::plan),
        aggregate("var_samp", 1, 1, Moment.SAMPLE_VARIANCE::plan),
        aggregate("var_pop", 1, 1, Moment.POPULATION_VARIANCE::plan),
        aggregate("first_value", 1, 1, arguments -> EdgeValue.plan(arguments, false)),
        aggregate("last_value", 1, 1, arguments -> EdgeValue.plan(arguments, true)),
        aggregate("first", 1, 2, arguments -> Reduction.planEdge(arguments, false)),
        aggregate("last", 1, 2, arguments -> Reduction.planEdge(arguments, true)),
        aggregate("count_if", 1, 1, TrueCount::plan),
        aggregate("ewma", 2, 2, SmoothedMean::plan),
        aggregate("approx_percentile", 2, 2, ApproximatePercentile::plan),
        aggregate("min_by", 2, 2, Reduction.Rule.ARG_MIN::plan),
        aggregate("max_by", 2, 2, Reduction.Rule.ARG_MAX::plan),
        aggregate("median", 1, 1, RankStatistic::planMedian),
        aggregate("percentile", 2, 3, RankStatistic::planPercentile),
        aggregate(HistogramQuantile.NAME, 3, 3, HistogramQuantile::plan),
        aggregate("mad", 1, 1, RankStatistic::planMad),
        ChangeFinderFunction.OUTLIER,
        ChangeFinderFunction.CHANGE_POINT,
        ChangeFinderFunction.HIVEMALL,
        AnomalyReading.ANOMALY_SCORE.definition(),
        AnomalyReading.IS_ANOMALY.definition(),
        AnomalyReading.IN_INCIDENT.definition(),
        AnomalyReading.ANOMALY_KIND.definition(),
        AnomalyReading.ANOMALY_CAUSES.definition(),
        AnomalyReading.EXPECTED_VALUE.definition(),
        AnomalyReading.LOWER_BOUND.definition(),
        AnomalyReading.UPPER_BOUND.definition(),
        ChangeScores.Reading.CHANGE_SCORE.definition(),
        ChangeScores.Reading.IS_CHANGE_POINT.definition(),
        new ChangeStart(),
        RatioReading.RATIO_ANOMALY_SCORE.definition(),
        RatioReading.IS_RATIO_ANOMALY.definition(),
        RatioReading.IN_RATIO_INCIDENT.definition(),
        new BreachTime(),
        sequential("alert_state", 2, AlertState.MAX_ARGUMENTS, AlertState::plan),
        sequential("lag", 1, 3, Lag::plan),
        sequential("row_number", 0, 0, Numbering.ROW_NUMBER::plan),
        sequential("rank", 0, 0, Numbering.RANK::plan),
        sequential("dense_rank", 0, 0, Numbering.DENSE_RANK::plan));
  }

  private Functions() {}

  public static List<FunctionDefinition> all() {
    return ALL;
  }

  /** The function with this name, in any letter case. */
  public static Optional<FunctionDefinition> find(String name) {
    return ALL.stream().filter(function -> function.name().equalsIgnoreCase(name)).findFirst();
  }

  /** How many of a built-in aggregate's arguments may differ by row. The rest are constants. */
  public static int varyingArguments(FunctionDefinition aggregate) {
    return switch (aggregate.name()) {
      case "percentile", "approx_percentile", "ewma" -> 1;
      case "first", "last" -> 2;
      default -> aggregate.minArguments();
    };
  }

  /** Whether an argument of a built-in aggregate may differ by row. */
  public static boolean mayVary(FunctionDefinition aggregate, int argument) {
    return aggregate.name().equals(HistogramQuantile.NAME)
        ? argument > 0
        : argument < varyingArguments(aggregate);
  }

  private static FunctionDefinition aggregate(
      String name, int minArguments, int maxArguments, Function<Arguments, Builtin.Typed> planner) {
    return new Builtin(name, minArguments, maxArguments, false, planner);
  }

  private static FunctionDefinition sequential(
      String name, int minArguments, int maxArguments, Function<Arguments, Builtin.Typed> planner) {
    return new Builtin(name, minArguments, maxArguments, true, planner);
  }

  private static Builtin.Typed planSum(Arguments arguments) {
    Argument value = arguments.get(0);
    if (value.type().isInteger() || value.type().kind() == DataType.Kind.BOOLEAN) {
      return IntegerSum.plan(value);
    }
    return value.type().kind() == DataType.Kind.DECIMAL
        ? DecimalSum.plan(value)
        : Moment.SUM.plan(arguments);
  }
}
