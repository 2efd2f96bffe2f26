package dev.tufa.adapter.objects;

import dev.tufa.adapter.analysis.Analysis;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.analysis.RelationTable;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.RelColumnOrigin;

/** The query of a view, materialized or not, with the names that the view gives its columns. */
record ViewQuery(Fragment query, Analysis analysis, Schema columns) {
  /** Reads {@code [(column, ...)]}. */
  static List<String> readNames(SqlReader reader) {
    return reader.isAt("(") ? reader.bracketed(reader::name) : List.of();
  }

  /** Reads {@code AS query}. */
  static ViewQuery read(Creation creation, List<String> names) {
    SqlReader reader = creation.reader();
    reader.expect("AS");
    Fragment query = reader.query();
    Analysis analysis = new Analyzer(creation.scope(), FileAccess.NONE).analyze(query.node());
    if (analysis.parameters().size() > 0) {
      throw query
          .position()
          .error(ErrorCode.INVALID_QUERY, "A view cannot have parameters. Write their values.");
    }
    Schema columns =
        names.isEmpty() ? analysis.columns() : renamed(analysis.columns(), names, query);
    for (int i = 0; i < columns.size(); i++) {
      if (columns.indexOf(columns.column(i).name()) != i) {
        throw query
            .position()
            .error(
                ErrorCode.DUPLICATE_OBJECT,
                "The view would have two columns named "
                    + columns.column(i).name()
                    + (names.isEmpty() ? ". Rename one with AS." : ". Rename one."));
      }
    }
    return new ViewQuery(query, analysis, columns);
  }

  private static Schema renamed(Schema columns, List<String> names, Fragment query) {
    if (names.size() != columns.size()) {
      throw query
          .position()
          .error(
              ErrorCode.INVALID_QUERY,
              "The view's list must name each column of its query: %d, not %d."
                  .formatted(columns.size(), names.size()));
    }
    return new Schema(
        IntStream.range(0, names.size())
            .mapToObj(i -> new Column(names.get(i), columns.type(i), columns.column(i).nullable()))
            .toList());
  }

  /** The stream's own time column if the view has it, and else the first that holds times. */
  int timeColumn() {
    return IntStream.range(0, columns.size())
        .filter(i -> columns.type(i).isTime() && isTimeOfStream(analysis.rel(), i))
        .findFirst()
        .orElse(columns.firstTimeColumn());
  }

  private static boolean isTimeOfStream(RelNode rel, int column) {
    Set<RelColumnOrigin> origins =
        rel.getCluster().getMetadataQuery().getColumnOrigins(rel, column);
    return origins != null
        && !origins.isEmpty()
        && origins.stream().allMatch(ViewQuery::isTimeOfStream);
  }

  private static boolean isTimeOfStream(RelColumnOrigin origin) {
    RelationTable table = origin.getOriginTable().unwrap(RelationTable.class);
    return !origin.isDerived()
        && table != null
        && table.relation() instanceof StreamRelation stream
        && stream.timeColumn() == origin.getOriginColumnOrdinal();
  }
}
