package dev.tufa.proactive.sql;

import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.adapter.rule.RuleSource;
import dev.tufa.proactive.controller.ControllerOperator;
import dev.tufa.proactive.controller.ControllerSettings;
import dev.tufa.proactive.controller.Feedback;
import dev.tufa.proactive.decision.Policy;
import dev.tufa.proactive.decision.Reward;
import dev.tufa.proactive.forecast.ForecastSettings;
import dev.tufa.proactive.network.Graph;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * {@code CREATE CONTROLLER name ON forecast GRAPH table CAPACITY number|table [FEEDBACK stream]
 * [WITH (...)]}.
 */
public final class ControllerKind implements ObjectKind {
  /** Each way out of a node is an alternative to every other, so the work grows with the square. */
  private static final int MAX_WAYS_OUT = 256;

  @Override
  public String keyword() {
    return "CONTROLLER";
  }

  @Override
  public Blueprint design(Creation creation) {
    SqlReader reader = creation.reader();
    RuleSource source = RuleSource.read(creation);
    ForecastSettings forecast = forecastOf(creation, source);
    Column node = forecast.input().column(1);
    CopiedTables tables = new CopiedTables(creation, node.type());
    Graph graph = readGraph(reader, tables, node.type());
    reader.expect("CAPACITY");
    Map<Object, Double> capacities = tables.capacities(graph);
    Feedback feedback = reader.accept("FEEDBACK") ? readFeedback(creation, node) : null;
    CheckedOptions options =
        CheckedOptions.read(
            reader,
            "reward",
            "threshold",
            "key_nodes",
            "radius",
            "group_size",
            "turnover",
            "detour_cost",
            "discount",
            "compliance",
            "workers");
    reader.end();
    if (feedback != null && options.clause().text("compliance").isPresent()) {
      throw options
          .clause()
          .invalid("compliance", "cannot be given with FEEDBACK, from which it is learnt");
    }

    ControllerSettings settings =
        new ControllerSettings(
            source.time(),
            node,
            forecast.plan().horizon(),
            graph,
            capacities,
            feedback == null ? options.number("compliance", 0, 1, 1) : Double.NaN,
            policy(options));
    // Refuses a key that has the name of a result.
    new RuleSource(source.relation(), source.time(), List.of(node), source.position())
        .output(settings.results());
    String sql =
        "SELECT "
            + SqlText.names(settings.input().names())
            + " FROM "
            + SqlText.name(source.relation().name());
    RuleProgram program = RuleProgram.of(creation, source, sql).passingSuspects();
    OperatorFactory<ControllerOperator> operators =
        new OperatorFactory<>(
            program,
            () -> new ControllerOperator(settings, feedback),
            operator -> program.newPlan().then(operator, "controller"));
    JobOptions jobOptions = Derived.options(options.clause());
    Store store = creation.catalog().store();
    return new Blueprint(
        operators.program.logOf(settings.output(), 0),
        feedback == null
            ? Set.of(source.relation().name())
            : Set.of(source.relation().name(), feedback.log().name()),
        entry -> new Controller(store, entry, operators, jobOptions));
  }

  private static ForecastSettings forecastOf(Creation creation, RuleSource source) {
    Listing listing = creation.scope().get(source.relation().name(), source.position());
    if (!(listing.object() instanceof Forecast forecast)) {
      throw source
          .position()
          .error(
              ErrorCode.INVALID_QUERY,
              "A controller reads a forecast, not the " + listing.describe() + ".");
    }
    if (!source.keys().isEmpty()) {
      throw source
          .position()
          .error(ErrorCode.SYNTAX, "A controller has its forecast's key. Leave out PARTITION BY.");
    }
    if (forecast.settings.keyCount() != 1) {
      throw source
          .position()
          .error(
              ErrorCode.INVALID_QUERY,
              "The "
                  + listing.describe()
                  + " needs PARTITION BY with one column, which names the nodes.");
    }
    return forecast.settings;
  }

  private static Graph readGraph(SqlReader reader, CopiedTables tables, DataType nodeType) {
    reader.expect("GRAPH");
    SourceLocation position = reader.position();
    Graph graph = tables.graph();
    if (graph.nodes().isEmpty()) {
      throw position.error(
          ErrorCode.INVALID_VALUE,
          "The graph has no links. Fill its table first: it is copied now.");
    }
    for (Object node : graph.nodes()) {
      if (graph.successors(node).size() > MAX_WAYS_OUT) {
        throw position.error(
            ErrorCode.LIMIT_EXCEEDED,
            "Node %s has more than %s ways out. Split it into several feeders."
                .formatted(Values.format(nodeType, node), MAX_WAYS_OUT));
      }
    }
    return graph;
  }

  private static Feedback readFeedback(Creation creation, Column node) {
    SourceLocation position = creation.reader().position();
    Relation relation = creation.scope().relation(creation.reader().objectName(), position);
    if (!(relation instanceof StreamRelation stream) || stream.log().source() != null) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "FEEDBACK must name a stream that rows are written to, and "
              + relation.name()
              + " is not one.");
    }
    DataType key = RuleSource.column(stream, node.name(), position).type();
    // Nodes are told apart by their stored values, in which 0.5 is not 0.50.
    boolean alike =
        key.kind() == node.type().kind()
            && (key.kind() != DataType.Kind.DECIMAL || key.scale() == node.type().scale());
    if (!alike && !(key.isInteger() && node.type().isInteger())) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "The feedback's column %s is %s, but the forecast's is %s."
              .formatted(node.name(), key, node.type()));
    }
    for (String count : List.of("advised", "obeyed")) {
      if (!RuleSource.column(stream, count, position).type().isNumeric()) {
        throw position.error(
            ErrorCode.INVALID_QUERY, "The feedback's column " + count + " must be a number.");
      }
    }
    Schema columns = stream.schema();
    return new Feedback(
        stream.log(),
        stream.layout(),
        columns.indexOf(node.name()),
        columns.indexOf("advised"),
        columns.indexOf("obeyed"));
  }

  private static Policy policy(CheckedOptions options) {
    Policy usual = Policy.DEFAULT;
    return new Policy(
        Reward.valueOf(options.word("reward", "delay", "evenness").toUpperCase(Locale.ROOT)),
        options.number("threshold", 0, 1000, usual.threshold()),
        options.integer("key_nodes", 1, 100_000, usual.keyNodes()),
        options.integer("radius", 0, 100, usual.radius()),
        options.integer("group_size", 1, 256, usual.groupSize()),
        options.number("turnover", 0, 1, usual.turnover()),
        options.number("detour_cost", 0, 1_000_000, usual.detourCost()),
        options.number("discount", 0, 1, usual.discount()),
        options.integer("workers", 1, 1024, Runtime.getRuntime().availableProcessors()));
  }

  @Override
  public List<RowsRelation> systemTables(Catalog catalog) {
    return List.of(Controller.systemTable(catalog));
  }
}
