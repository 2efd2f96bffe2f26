package dev.tufa.adapter.engine;

import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.streaming.batch.Schema;
import java.util.List;
import java.util.Map;

/** SHOW and DESCRIBE. */
final class Overview {
  private Overview() {}

  /** {@code SHOW TABLES} lists every object, and any other word is a table of {@code sys}. */
  static Query show(SqlReader reader, CatalogScope scope) {
    if (reader.accept("TABLES")) {
      reader.end();
      return Query.ofTexts(
          List.of("name", "kind"),
          () ->
              scope.listings().stream()
                  .map(listing -> List.of(listing.name(), listing.entry().definition().kind())));
    }
    if (reader.accept("FUNCTIONS")) {
      reader.end();
      return Query.ofTexts(
          List.of("name", "kind"),
          () ->
              scope.functions().kinds().entrySet().stream()
                  .map(each -> List.of(each.getKey(), each.getValue())));
    }
    for (Map.Entry<String, Relation> table : scope.systemTables().entrySet()) {
      if (reader.accept(table.getKey()) || reader.accept(table.getKey().split("_"))) {
        reader.end();
        return Query.of(table.getValue());
      }
    }
    throw reader.expected(
        "one of tables, functions, " + String.join(", ", scope.systemTables().keySet()));
  }

  static Query describe(SqlReader reader, CatalogScope scope) {
    reader.accept("TABLE");
    Schema columns = new Analyzer(scope, FileAccess.NONE).analyze(reader.tableQuery()).columns();
    reader.end();
    return Query.ofTexts(
        List.of("name", "type"),
        () ->
            columns.columns().stream()
                .map(
                    column ->
                        List.of(
                            column.name(),
                            column.type() + (column.nullable() ? "" : " NOT NULL"))));
  }
}
