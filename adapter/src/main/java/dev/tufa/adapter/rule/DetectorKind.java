package dev.tufa.adapter.rule;

import static dev.tufa.adapter.catalog.SystemTables.number;
import static dev.tufa.adapter.catalog.SystemTables.text;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.catalog.SystemTables;
import dev.tufa.adapter.notice.Wording;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.job.JobStats;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.WarmUp;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * {@code CREATE DETECTOR name ON source [PARTITION BY ...] [WINDOW ...] METRICS (...) [WITH
 * (...)]}.
 */
public final class DetectorKind implements ObjectKind {
  public static final int MAX_METRICS = 200;
  private static final List<Column> RESULTS =
      List.of(
          new Column("anomaly_type", DataType.INTEGER), text("anomaly_string"), text("details"));

  private record Metric(int index, Fragment expression, String name) {}

  private static final class Detector extends Derived implements Wording.Source {
    private final RuleFactory rule;
    private final List<Metric> metrics;
    private final Wording wording;

    Detector(
        Store store,
        CatalogEntry entry,
        RuleFactory rule,
        List<Metric> metrics,
        Wording wording,
        JobOptions options) {
      super(store, entry, rule.program(), rule.source().keyNames(), rule, options);
      this.rule = rule;
      this.metrics = metrics;
      this.wording = wording;
    }

    @Override
    public boolean isOutdated() {
      return rule.keepsWholeDivision();
    }

    @Override
    public Wording wording() {
      return wording;
    }

    @Override
    public String explain() {
      stats(); // The origin may wait for the job to see a first row.
      return rule.source().shown(rule.program().sql());
    }
  }

  @Override
  public String keyword() {
    return "DETECTOR";
  }

  @Override
  public Blueprint design(Creation creation) {
    SqlReader reader = creation.reader();
    RuleSource source = RuleSource.read(creation);
    Optional<Windowing.Clause> window = Windowing.Clause.read(reader);
    List<Metric> metrics = readMetrics(reader);
    WithClause options = reader.options();
    options.allowOnly(
        Stream.of(List.of(Wording.MESSAGE), Windowing.OPTIONS, Derived.OPTIONS)
            .flatMap(List::stream)
            .toArray(String[]::new));
    reader.end();
    Windowing windowing = Windowing.of(creation, window, options, source.time().type());
    IdleClauses.check(
        creation, metrics.stream().map(Metric::expression).toList(), /* needsAggregate= */ false);
    JobOptions jobOptions = Derived.options(options);
    Schema output = source.output(RESULTS);

    RuleFactory rule;
    try {
      rule =
          new RuleFactory(
              creation,
              source,
              windowing,
              Seasons.inZone(options, query -> write(query, metrics)),
              RuleProgram::passingSuspects);
    } catch (TufaException e) {
      metrics.forEach(metric -> MetricCheck.check(creation, source, windowing, metric.expression));
      throw e;
    }
    Wording wording =
        rule.wording(output).ofRule(rule.labels(), values -> describe(metrics, values), options);
    Store store = creation.catalog().store();
    return new Blueprint(
        rule.program().logOf(output, 0),
        Set.of(source.relation().name()),
        entry -> new Detector(store, entry, rule, metrics, wording, jobOptions),
        rule);
  }

  /** The metric that made a row. The row may be that of a rule which this one replaced. */
  private static String describe(List<Metric> metrics, Map<String, JsonNode> row) {
    String name = row.getOrDefault("anomaly_string", MissingNode.getInstance()).asText();
    return metrics.stream()
        .filter(metric -> metric.name.equals(name) && !metric.expression.text().equals(name))
        .map(metric -> name + ": " + metric.expression.text())
        .findFirst()
        .orElse(name);
  }

  private static List<Metric> readMetrics(SqlReader reader) {
    reader.expect("METRICS");
    AtomicInteger count = new AtomicInteger();
    return reader.bracketed(
        () -> {
          if (count.get() == MAX_METRICS) {
            throw reader
                .position()
                .error(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A detector has at most " + MAX_METRICS + " metrics. Split it.");
          }
          Fragment expression = reader.expression();
          String name =
              !reader.accept("AS")
                  ? expression.text().replaceAll("\\s*\\R\\s*", " ")
                  : reader.isAtString() ? reader.string() : reader.name();
          return new Metric(count.getAndIncrement(), expression, name);
        });
  }

  /**
   * One arm for each metric. Rows with one cause keep the arms' order, so window metrics go first.
   */
  private static String write(RuleQuery query, List<Metric> metrics) {
    List<RuleQuery.Evaluation> evaluations =
        metrics.stream().map(metric -> query.evaluate(metric.expression)).toList();
    String time = query.time();
    String keys =
        query.source.keyNames().stream().map(key -> SqlText.name(key) + ", ").collect(joining());
    return query.with(
        metrics.stream()
            .sorted(
                Comparator.comparing(
                    metric -> evaluations.get(metric.index).track() != RuleQuery.Track.WINDOW))
            .map(
                metric -> {
                  RuleQuery.Evaluation evaluation = evaluations.get(metric.index);
                  return "SELECT %s, %s%d AS anomaly_type, %s AS anomaly_string,\n    %s AS details\n  FROM %s\n  WHERE %s"
                      .formatted(
                          evaluation.time().equals(time) ? time : evaluation.time() + " AS " + time,
                          keys,
                          metric.index,
                          SqlText.string(metric.name),
                          evaluation.details(),
                          evaluation.from().get(),
                          evaluation.condition());
                })
            .collect(joining("\nUNION ALL\n")));
  }

  @Override
  public List<RowsRelation> systemTables(Catalog catalog) {
    Schema columns =
        Schema.of(
            text("name"),
            text("status"),
            text("last_error"),
            number("key_count"),
            number("row_count"),
            number("late_count"),
            number("anomaly_count"),
            text("metrics"),
            number("snapshot_offset"),
            number("memory_bytes"),
            text("warm_up"));
    return List.of(
        SystemTables.of(
            "detectors",
            columns,
            catalog,
            Detector.class,
            (detector, rows) -> {
              JobStats stats = detector.stats();
              WarmUp warmUp = detector.job().warmUp();
              String metrics =
                  detector.metrics.stream()
                      .map(metric -> metric.expression.text())
                      .collect(joining(", "));
              rows.addRow(
                  detector.relation().name(),
                  stats.status(),
                  stats.lastError(),
                  stats.keyCount(),
                  stats.rowCount(),
                  stats.lateCount(),
                  stats.outputCount(),
                  metrics,
                  stats.snapshotOffset(),
                  stats.memoryBytes(),
                  warmUp == null
                      ? null
                      : warmUp.rowsSeen() + " of " + warmUp.rowsNeeded() + " rows");
            }));
  }
}
