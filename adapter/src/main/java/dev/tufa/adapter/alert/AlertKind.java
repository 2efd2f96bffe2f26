package dev.tufa.adapter.alert;

import static dev.tufa.adapter.catalog.SystemTables.text;
import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.adapter.rule.IdleClauses;
import dev.tufa.adapter.rule.MetricCheck;
import dev.tufa.adapter.rule.RuleFactory;
import dev.tufa.adapter.rule.RuleSource;
import dev.tufa.adapter.rule.Seasons;
import dev.tufa.adapter.rule.Windowing;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.time.Span;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * {@code CREATE ALERT name ON source [PARTITION BY ...] [WINDOW ...] WHEN ... [CLEAR WHEN ...]
 * [WITH (...)]}.
 */
public final class AlertKind implements ObjectKind {
  private static final String DEFAULT_SEVERITY = "warning";

  @Override
  public String keyword() {
    return "ALERT";
  }

  @Override
  public Blueprint design(Creation creation) {
    SqlReader reader = creation.reader();
    RuleSource source = RuleSource.read(creation);
    Optional<Windowing.Clause> window = Windowing.Clause.read(reader);
    reader.expect("WHEN");
    Span silence = reader.isAt("SILENT", "FOR") ? readSilence(reader, window.isPresent()) : null;
    Condition raise = silence == null ? Condition.read(reader) : null;
    Condition clear = reader.accept("CLEAR", "WHEN") ? Condition.read(reader) : null;
    WithClause options = reader.options();
    options.allowOnly(
        Stream.of(List.of("severity"), Notifications.OPTIONS, Windowing.OPTIONS, Derived.OPTIONS)
            .flatMap(List::stream)
            .toArray(String[]::new));
    reader.end();
    Windowing windowing = Windowing.of(creation, window, options, source.time().type());
    JobOptions jobOptions = Derived.options(options);
    Column since = new Column("since", source.output(List.of()).type(0));
    Schema output = source.output(List.of(text("state"), since, text("severity"), text("details")));
    List<Fragment> metrics =
        Stream.of(raise, clear).filter(Objects::nonNull).map(Condition::metric).toList();
    IdleClauses.check(creation, metrics, windowing != null);
    String severity = options.text("severity").orElse(DEFAULT_SEVERITY);
    AlertSql sql = new AlertSql(source, severity);

    RuleFactory rule;
    try {
      rule =
          new RuleFactory(
              creation,
              source,
              windowing,
              Seasons.inZone(
                  options,
                  query ->
                      raise == null
                          ? sql.ofSilence(requireNonNull(silence))
                          : sql.ofConditions(query, raise, clear)));
    } catch (TufaException e) {
      metrics.forEach(metric -> MetricCheck.check(creation, source, windowing, metric));
      throw e;
    }

    if (creation.occasion() == Creation.Occasion.TRYING) {
      creation.states().addAll(IncidentControl.statesFor(rule.program(), source.keys().size()));
    }
    Notifications notifications = Notifications.of(rule, output, raise, silence, severity, options);
    return new Blueprint(
        rule.program().logOf(output, 0),
        Set.of(source.relation().name()),
        entry -> Alert.open(creation, entry, rule, notifications, jobOptions),
        rule);
  }

  private static Span readSilence(SqlReader reader, boolean hasWindow) {
    SourceLocation position = reader.position();
    reader.expect("SILENT", "FOR");
    Span limit = Condition.positiveDuration(reader, "SILENT FOR");
    if (hasWindow || reader.isAt("CLEAR")) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "SILENT FOR looks at every row, and the key's next one clears it. Leave out "
              + (hasWindow ? "WINDOW." : "CLEAR WHEN."));
    }
    return limit;
  }

  @Override
  public List<RowsRelation> systemTables(Catalog catalog) {
    return AlertTables.of(catalog);
  }
}
