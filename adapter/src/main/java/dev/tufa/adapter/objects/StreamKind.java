package dev.tufa.adapter.objects;

import static dev.tufa.adapter.catalog.SystemTables.number;
import static dev.tufa.adapter.catalog.SystemTables.text;

import com.google.common.base.Splitter;
import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Foreseen;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.catalog.StorageOptions;
import dev.tufa.adapter.catalog.SystemTables;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.Retention;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.time.Span;
import dev.tufa.streaming.time.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@code CREATE STREAM name (column type, ...) [WITH (...)]}. */
public final class StreamKind implements ObjectKind {
  @Override
  public String keyword() {
    return "STREAM";
  }

  @Override
  public boolean holdsRows() {
    return true;
  }

  @Override
  public Blueprint design(Creation creation) {
    Declaration stream = Declaration.read(creation.reader());
    Store store = creation.catalog().store();
    return new Blueprint(
        LogSpec.stream(stream.columns, stream.time),
        Set.of(),
        entry -> {
          StreamLog log = store.log(entry);
          log.setRetention(stream.asAltered(entry).retention);
          log.setSeriesKey(stream.seriesKey);
          log.setUniqueKey(stream.uniqueKey);
          return new StoredStream(
              creation.catalog(),
              entry,
              new StreamRelation(creation.name(), log, stream.timing, stream.plays.isPresent()));
        });
  }

  @Override
  public boolean isUnchanged(Listing old, SqlReader stored, SqlReader next) {
    Declaration wanted = Declaration.read(next);
    next.end();
    Declaration now = Declaration.read(stored);
    return wanted.equals(now) || wanted.equals(now.asAltered(old.entry()));
  }

  @Override
  public boolean isReplacedInPlace(Listing old, CatalogScope scope) {
    return true;
  }

  @Override
  public Foreseen foresee(Creation creation, Listing old, @Nullable List<Integer> origins) {
    Declaration next = Declaration.read(creation.reader());
    StreamRelation stream = (StreamRelation) creation.scope().relation(old.name());
    StreamLog log = stream.log();
    List<Integer> from = ColumnChanges.origins(old, next.columns, origins);
    if ((next.time < 0 ? -1 : from.get(next.time)) != stream.timeColumn()
        || (next.time >= 0
            && (stream.timeColumn() < 0
                || next.columns.type(next.time).kind()
                    != stream.schema().type(stream.timeColumn()).kind()))) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "The rows of the %s are stored by %s, and that cannot change. Give a view another time column, or copy the rows to a new stream."
              .formatted(
                  old.describe(),
                  stream.timeColumn() < 0
                      ? "no time column"
                      : "their time column " + stream.schema().column(stream.timeColumn()).name()));
    }
    if (!next.plays.equals(
        Declaration.read(SqlReader.ofAccepted(creation.catalog().bodyOf(old))).plays)) {
      throw new TufaException(
          ErrorCode.DUPLICATE_OBJECT,
          "The %s would play other rows than it has. DROP STREAM %s CASCADE first."
              .formatted(old.describe(), SqlText.name(old.name())));
    }
    Layout layout = log.layouts().next(next.columns, next.time, from);
    return new Foreseen(
        new StreamRelation(creation.name(), log, layout, next.timing, stream.plays()),
        Set.of(),
        layout.equals(log.layout()) ? null : layout);
  }

  /** What the statement says after the name. */
  private record Declaration(
      Schema columns,
      int time,
      Timing timing,
      Retention retention,
      List<Integer> seriesKey,
      List<Integer> uniqueKey,
      Optional<String> plays) {
    static Declaration read(SqlReader reader) {
      Schema declared = ColumnList.read(reader);
      WithClause options = reader.options();
      options.allowOnly(
          "time_column",
          "lateness",
          "idle_timeout",
          "retention",
          "series_key",
          "deduplicate_by",
          "plays");
      int time =
          options.text("time_column").map(declared::indexOf).orElse(declared.firstTimeColumn());
      if (options.text("time_column").isPresent() && (time < 0 || !declared.type(time).isTime())) {
        throw options.invalid("time_column", "must name a TIMESTAMP or DATE column of the stream");
      }
      Timing timing =
          new Timing(
              options.duration("lateness").map(Span::millis).orElse(0L),
              options.duration("lateness").isEmpty(),
              options
                  .duration("idle_timeout")
                  .map(Span::millis)
                  .orElse(Timing.DEFAULT.idleTimeoutMillis()));
      if (time < 0 && timing.latenessMillis() > 0) {
        throw options.invalid("lateness", "needs a TIMESTAMP or DATE column");
      }
      reader.refuseIf(
          time < 0 && options.text("idle_timeout").isPresent(),
          () -> options.invalid("idle_timeout", "needs a TIMESTAMP or DATE column"));
      Retention retention = StorageOptions.retention(options).orElse(Retention.FOREVER);

      List<Column> columns = new ArrayList<>(declared.columns());
      if (time >= 0) {
        columns.set(time, new Column(declared.column(time).name(), declared.type(time), false));
      }
      return new Declaration(
          new Schema(columns),
          time,
          timing,
          retention,
          key(options, "series_key", declared),
          options.text("deduplicate_by").equals(Optional.of("*"))
              ? IntStream.range(0, declared.size()).boxed().toList()
              : key(options, "deduplicate_by", declared),
          options.text("plays"));
    }

    private static List<Integer> key(WithClause options, String option, Schema columns) {
      List<Integer> key = new ArrayList<>();
      for (String name :
          options.text(option).map(Splitter.on(',').trimResults()::splitToList).orElse(List.of())) {
        int column = columns.indexOf(name);
        if (column < 0 || key.contains(column)) {
          throw options.invalid(
              option,
              "must name columns of the stream, each once, and '%s' is %s. The columns are: %s"
                  .formatted(
                      name,
                      column < 0 ? "none" : "there twice",
                      String.join(", ", columns.names())));
        }
        key.add(column);
      }
      return List.copyOf(key);
    }

    Declaration asAltered(CatalogEntry entry) {
      return new Declaration(
          columns,
          time,
          timing,
          StorageOptions.retention(StorageOptions.altered(entry)).orElse(retention),
          seriesKey,
          uniqueKey,
          plays);
    }
  }

  @Override
  public List<RowsRelation> systemTables(Catalog catalog) {
    Schema columns =
        Schema.of(
            text("name"),
            text("time_column"),
            number("row_count"),
            number("first_offset"),
            number("next_offset"),
            number("size_bytes"),
            number("lateness_millis"),
            number("duplicate_rows"));
    return List.of(
        SystemTables.of(
            "streams",
            columns,
            catalog,
            StoredStream.class,
            (stream, rows) -> {
              StreamLog log = stream.relation().log();
              long first = log.startOffset();
              long next = log.endOffset();
              Timing timing = stream.relation().timing();
              rows.addRow(
                  stream.relation().name(),
                  log.timeColumn() < 0 ? null : log.schema().column(log.timeColumn()).name(),
                  log.rowCount(),
                  first,
                  next,
                  log.sizeBytes(),
                  timing.learnsWait() ? null : timing.latenessMillis(),
                  log.repeats());
            }));
  }
}
