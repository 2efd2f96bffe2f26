package dev.tufa.connectors.catalog;

import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.notice.Wording;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.connectors.incident.AlertFilter;
import dev.tufa.connectors.incident.AlertRows;
import dev.tufa.connectors.incident.AllAlerts;
import dev.tufa.connectors.incident.OneStream;
import dev.tufa.connectors.incident.Subject;
import dev.tufa.connectors.sink.SinkSetup;
import dev.tufa.formats.text.Settings;
import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a sink's FROM names.
 *
 * @param log null for all alerts, whose log is made when the sink opens
 */
record SinkInput(
    Subject subject,
    @Nullable StreamLog log,
    @Nullable Layout layout,
    List<Integer> keys,
    InstantSource clock) {
  /** Unless it {@code runsHere}, the sink and its rule are left for a Flink job to run. */
  static SinkInput of(Clause clause, boolean runsHere) {
    Catalog catalog = clause.creation().catalog();
    InstantSource clock = runsHere ? catalog.surroundings().clock() : InstantSource.system();
    if (clause.listing() == null) {
      if (!runsHere) {
        throw clause
            .position()
            .error(
                ErrorCode.UNSUPPORTED,
                "On Flink a sink reads one rule. Create one for each alert.");
      }
      AllAlerts all =
          new AllAlerts(
              catalog,
              clause.condition() == null
                  ? raise -> true
                  : new AlertFilter(catalog, clause.condition()));
      return new SinkInput(all, null, null, AlertRows.KEYS, clock);
    }
    Listing source = clause.stream();
    if (!(clause.creation().scope().relation(source.name(), clause.position())
        instanceof StreamRelation stream)) {
      throw clause
          .position()
          .error(
              ErrorCode.INVALID_QUERY,
              "A sink cannot resume in the %s, which has no offsets. Name a stream, a detector or an alert."
                  .formatted(source.describe()));
    }
    StreamLog log = Objects.requireNonNullElse(source.object().logForSinks(), stream.log());
    Layout layout = stream.layout();
    List<Integer> keys = keys(source, layout.schema());
    String chart = source.object() instanceof Derived rule ? rule.input().name() : source.name();
    Subject subject =
        new OneStream(
            log,
            () -> catalog.scope().find(source.name()).map(Listing::object).orElse(null),
            Wording.plain(
                source.name(),
                layout.schema(),
                layout.timeColumn(),
                layout.schema().select(keys).names(),
                layout.timeColumn() < 0 ? null : chart),
            clock,
            runsHere ? catalog.store() : null);
    if (!runsHere && subject.asksForReminders()) {
      throw clause
          .position()
          .error(
              ErrorCode.UNSUPPORTED,
              "On Flink nothing can acknowledge an incident. Leave repeat_every out of the "
                  + source.describe()
                  + ".");
    }
    return new SinkInput(subject, log, layout, keys, clock);
  }

  private static List<Integer> keys(Listing source, Schema schema) {
    IntStream keys =
        source.object() instanceof Derived rule
            ? rule.keys().stream().mapToInt(schema::indexOf).filter(column -> column >= 0)
            : IntStream.range(0, schema.size())
                .filter(i -> schema.type(i).kind() == DataType.Kind.VARCHAR)
                .limit(1);
    return keys.boxed().toList();
  }

  SinkSetup setup(Clause clause, Settings options) {
    Catalog.Surroundings surroundings = clause.creation().catalog().surroundings();
    return new SinkSetup(
        clause.id(),
        clause.creation().name(),
        log == null ? "alerts" : clause.firstStreamName(),
        layout == null ? AlertRows.COLUMNS : layout.schema(),
        keys,
        subject,
        options,
        clause.files(),
        surroundings.libraries(),
        clock,
        surroundings.externalUrl());
  }
}
