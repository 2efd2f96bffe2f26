package dev.tufa.connectors.catalog;

import static dev.tufa.adapter.catalog.SystemTables.number;
import static dev.tufa.adapter.catalog.SystemTables.text;

import dev.tufa.adapter.catalog.CatalogObject;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Result;
import dev.tufa.connectors.worker.Secrets;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.util.Locale;
import java.util.stream.Collectors;

/** A source or a sink in the catalog, as {@code sys.connectors} shows it. */
sealed interface Listed extends CatalogObject permits Running, RunningSink, Idle {
  Schema COLUMNS =
      Schema.of(
          text("name"),
          text("kind"),
          text("type"),
          text("stream_name"),
          text("address"),
          text("status"),
          number("lag_rows"),
          number("row_count"),
          number("rejected_count"),
          text("last_error"),
          new Column("last_error_time", DataType.TIMESTAMP));

  Clause clause();

  void describe(BatchBuilder rows);

  /** Nothing is left to do for one that runs, so a script may resume them all again. */
  default void resume() {}

  @Override
  default Result.Updated alter(SqlReader reader) {
    if (!reader.accept("RESUME")) {
      String kind = clause().kind();
      throw reader.expected(
          "%s (to change a %s, use CREATE OR REPLACE)"
              .formatted(kind.equals("sink") ? "TEST or RESUME" : "RESUME", kind));
    }
    reader.end();
    resume();
    return Result.Updated.NOTHING;
  }

  /** The definition, with any secret that was written out left out. */
  @Override
  default String explain() {
    Clause clause = clause();
    return clause.written().asWritten().entrySet().stream()
        .map(
            option ->
                SqlText.string(option.getKey())
                    + " = "
                    + SqlText.string(Secrets.shown(option.getKey(), option.getValue())))
        .collect(
            Collectors.joining(
                ", ",
                "CREATE %s %s %s %s WITH ("
                    .formatted(
                        clause.kind().toUpperCase(Locale.ROOT),
                        SqlText.name(clause.creation().name()),
                        clause.kind().equals("sink") ? "FROM" : "INTO",
                        clause.streamSql()),
                ")"));
  }
}
