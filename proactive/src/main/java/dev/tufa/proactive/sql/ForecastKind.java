package dev.tufa.proactive.sql;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.adapter.rule.RowExpression;
import dev.tufa.adapter.rule.RuleArithmetic;
import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.adapter.rule.RuleSource;
import dev.tufa.proactive.forecast.ForecastOperator;
import dev.tufa.proactive.forecast.ForecastSettings;
import dev.tufa.proactive.model.Forecaster;
import dev.tufa.proactive.network.Graph;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.Span;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;

/**
 * {@code CREATE FORECAST name ON source [PARTITION BY ...] PREDICT value STEP duration HORIZON
 * steps [GRAPH table] [WITH (...)]}.
 */
public final class ForecastKind implements ObjectKind {
  private static final int MAX_HORIZON = 60;
  private static final int DEFAULT_TRAIN_STEPS = 288;
  private static final int MAX_TRAIN_STEPS = 100_000;
  private static final int MAX_LATE_STEPS = 1000;
  private static final long MAX_STEP_MILLIS = 3660 * Values.MILLIS_PER_DAY;

  /** {@code value} is an expression over one row. */
  private record Target(String value, String sql, boolean summed, SourceLocation position) {}

  @Override
  public String keyword() {
    return "FORECAST";
  }

  @Override
  public Blueprint design(Creation creation) {
    SqlReader reader = creation.reader();
    RuleSource source = readSource(creation);
    Target target = readTarget(creation, source);
    Grid grid = readStep(reader);
    int horizon = readHorizon(reader);
    Graph graph = readGraph(creation, source);
    CheckedOptions options =
        CheckedOptions.read(
            reader, "train_steps", "refit_steps", "above", "below", "lateness", "model");
    reader.end();

    RuleProgram program = plan(creation, source, target).beforeStage();

    int trainSteps =
        options.integer(
            "train_steps", horizon + Forecaster.MIN_SAMPLES, MAX_TRAIN_STEPS, DEFAULT_TRAIN_STEPS);
    long lateness = options.clause().duration("lateness").map(Span::millis).orElse(0L);
    if (lateness / grid.startOf(1) > MAX_LATE_STEPS) {
      throw source
          .position()
          .error(
              ErrorCode.LIMIT_EXCEEDED,
              "The lateness is over " + MAX_LATE_STEPS + " steps. Shorten it.");
    }
    double below = options.finite("below", Double.NEGATIVE_INFINITY);
    double above = options.finite("above", Double.POSITIVE_INFINITY);
    if (below > above) {
      throw options.clause().invalid("below", "must not exceed above");
    }
    ForecastSettings settings =
        new ForecastSettings(
            Schema.of(new Column(source.time().name(), DataType.TIMESTAMP))
                .plus(source.keys())
                .plus(List.of(new Column("value", DataType.DOUBLE))),
            graph,
            grid,
            lateness,
            program.stream().timing().idleTimeoutMillis(),
            target.summed,
            new Forecaster.Plan(
                horizon,
                trainSteps,
                options.word("model", "network", "last_value").equals("network")),
            options.integer("refit_steps", 1, Integer.MAX_VALUE, trainSteps / 4),
            below,
            above);
    JobOptions jobOptions = Derived.options(options.clause());
    OperatorFactory<ForecastOperator> operators =
        new OperatorFactory<>(
            program,
            () -> new ForecastOperator(settings),
            operator ->
                program.newPlan(
                    new RuleProgram.Stage(operator, "forecast", 0, operator::setUp, false)));
    Store store = creation.catalog().store();
    return new Blueprint(
        program.logOf(settings.output(), 0),
        Set.of(source.relation().name()),
        entry -> new Forecast(store, entry, settings, operators, jobOptions));
  }

  private static RuleSource readSource(Creation creation) {
    RuleSource source = RuleSource.read(creation);
    source.output(ForecastSettings.RESULTS); // Refuses a key with one of their names.
    for (Column key : source.keys()) {
      if (key.type().storage() == DataType.Storage.OBJECT && !key.type().isNumeric()) {
        throw source
            .position()
            .error(
                ErrorCode.UNSUPPORTED,
                "A forecast's key cannot be of type "
                    + key.type()
                    + ". CAST "
                    + key.name()
                    + " to VARCHAR in a view.");
      }
    }
    return source;
  }

  private static Target readTarget(Creation creation, RuleSource source) {
    SqlReader reader = creation.reader();
    reader.expect("PREDICT");
    SourceLocation position = reader.position();
    if (reader.accept("COUNT", "(", "*", ")")) {
      return new Target("1", "1", true, position);
    }
    boolean summed = reader.accept("SUM", "(");
    boolean bracketed = summed || reader.accept("AVG", "(");
    Fragment value = reader.expression();
    if (bracketed) {
      reader.expect(")");
    }
    String exact = new RuleArithmetic(creation.scope(), source.relation().name()).text(value);
    DataType type = RowExpression.typeOf(creation, source.relation(), "PREDICT", value);
    if (!type.isNumeric()) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "PREDICT needs a number, but " + value.text() + " is " + type + ".");
    }
    return new Target(value.text(), exact, summed, position);
  }

  private static Grid readStep(SqlReader reader) {
    reader.expect("STEP");
    SourceLocation position = reader.position();
    Span step = reader.duration();
    long millis =
        step.unit() == Span.Unit.MONTHS
            ? Math.min(step.amount(), 1000) * 30 * Values.MILLIS_PER_DAY
            : step.millis();
    if (millis == 0 || millis > MAX_STEP_MILLIS) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER, "STEP must be from 1 millisecond to 10 years.");
    }
    return step.unit() == Span.Unit.MONTHS
        ? new Grid(step, 0, ZoneOffset.UTC)
        : Grid.ofMillis(millis, 0);
  }

  private static int readHorizon(SqlReader reader) {
    reader.expect("HORIZON");
    SourceLocation position = reader.position();
    double steps = reader.number().doubleValue();
    if (steps < 1 || steps > MAX_HORIZON || steps != Math.rint(steps)) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER,
          "HORIZON counts steps, from 1 to "
              + MAX_HORIZON
              + ". To look further, use a longer STEP.");
    }
    return (int) steps;
  }

  private static Graph readGraph(Creation creation, RuleSource source) {
    SourceLocation position = creation.reader().position();
    if (!creation.reader().accept("GRAPH")) {
      return Graph.EMPTY;
    }
    if (source.keys().size() != 1) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "GRAPH needs PARTITION BY with one column, which names the nodes.");
    }
    return new CopiedTables(creation, source.keys().get(0).type()).graph();
  }

  private static RuleProgram plan(Creation creation, RuleSource source, Target target) {
    String select =
        "SELECT CAST("
            + SqlText.name(source.time().name())
            + " AS TIMESTAMP), "
            + source.keyNames().stream().map(key -> SqlText.name(key) + ", ").collect(joining());
    String from = " FROM " + SqlText.name(source.relation().name());
    // All keys share one clock, so they wait for the stream's lateness together.
    RuleSource whole =
        new RuleSource(source.relation(), source.time(), List.of(), source.position());
    RuleProgram.of(creation, whole, select + "1" + from); // A fault of the source shows here.
    try {
      return RuleProgram.of(creation, whole, select + "CAST(" + target.sql + " AS DOUBLE)" + from);
    } catch (TufaException e) {
      throw target.position.error(
          e.code(), "In PREDICT " + target.value + ": " + SqlErrors.withoutLocation(e));
    }
  }

  @Override
  public List<RowsRelation> systemTables(Catalog catalog) {
    return Forecast.systemTables(catalog);
  }
}
