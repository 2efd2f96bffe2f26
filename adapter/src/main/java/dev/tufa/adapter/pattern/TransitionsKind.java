package dev.tufa.adapter.pattern;

import dev.tufa.adapter.analysis.Analysis;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.CatalogObject;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.catalog.Reliance;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.ViewRelation;
import dev.tufa.adapter.rule.RowExpression;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.time.Span;

/**
 * {@code CREATE TRANSITIONS name FROM source [PROBABILITY p] IDENTIFIED BY id ON area [CONTEXT c]
 * [GRAPH table] [WITHIN d]}: a view that learns a transition table from the rows stored when it is
 * read.
 *
 * <p>A move weighs the product of its two readings' probabilities. Every road out of an area gets
 * {@code smoothing} on top; without a graph, the roads are the moves that were ever seen.
 */
public final class TransitionsKind implements ObjectKind {
  private static final String QUERY =
      """
      WITH "_readings" AS (
        SELECT %1$s AS id, %2$s AS area, CAST(%3$s AS DOUBLE) AS pr, %4$s AS context, CAST(%5$s AS TIMESTAMP) AS read_at,
          DENSE_RANK() OVER (PARTITION BY %1$s ORDER BY %5$s) AS turn
        FROM %6$s WHERE %1$s IS NOT NULL AND %2$s IS NOT NULL AND (%3$s) BETWEEN 0 AND 1),
      "_moves" AS (
        SELECT b.context, a.area AS from_value, b.area AS to_value, SUM(a.pr * b.pr) AS weight
        FROM "_readings" AS a JOIN "_readings" AS b ON a.id = b.id AND a.turn + 1 = b.turn%7$s
        GROUP BY b.context, a.area, b.area),
      "_cells" AS (
        SELECT c.context, r.from_value, r.to_value, COALESCE(m.weight, 0) + %8$s AS weight
        FROM (%9$s) AS r
        CROSS JOIN (SELECT DISTINCT context FROM "_moves") AS c
        LEFT JOIN "_moves" AS m ON m.from_value = r.from_value AND m.to_value = r.to_value
          AND m.context IS NOT DISTINCT FROM c.context),
      "_totals" AS (
        SELECT context, from_value, to_value, weight,
          SUM(weight) OVER (PARTITION BY context, from_value) AS total
        FROM "_cells")
      SELECT from_value, to_value, weight / total AS probability%10$s FROM "_totals" WHERE total > 0""";

  private record Learnt(ViewRelation relation) implements CatalogObject {
    @Override
    public String explain() {
      return relation.sql();
    }
  }

  @Override
  public String keyword() {
    return "TRANSITIONS";
  }

  @Override
  public Reliance reliance() {
    return Reliance.TEXT;
  }

  @Override
  public Blueprint design(Creation creation) {
    SqlReader reader = creation.reader();
    reader.expect("FROM");
    SourceLocation position = reader.position();
    Relation source = creation.scope().relation(reader.objectName(), position);
    int time = source.timeColumn();
    if (time < 0) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          source.name() + " has no TIMESTAMP or DATE column to order its rows by.");
    }
    String probability = "1";
    if (reader.accept("PROBABILITY")) {
      Fragment expression = reader.expression();
      PatternClauses.checkProbability(creation, source, expression);
      probability = expression.text();
    }
    reader.expect("IDENTIFIED", "BY");
    Column id = PatternClauses.readColumn(reader, source);
    reader.expect("ON");
    Column area = PatternClauses.readColumn(reader, source);
    Fragment context = reader.accept("CONTEXT") ? reader.expression() : null;
    if (context != null) {
      RowExpression.typeOf(creation, source, "CONTEXT", context);
    }
    String roads =
        reader.accept("GRAPH")
            ? "SELECT DISTINCT from_node AS from_value, to_node AS to_value FROM "
                + readGraph(creation)
                + " WHERE from_node IS NOT NULL AND to_node IS NOT NULL"
            : "SELECT DISTINCT from_value, to_value FROM \"_moves\"";
    String pause =
        reader.accept("WITHIN")
            ? " AND b.read_at <= a.read_at + "
                + SqlText.interval(Span.ofMillis(new MatchReader(reader).span()))
            : "";
    String sql =
        QUERY.formatted(
            SqlText.name(id.name()),
            SqlText.name(area.name()),
            probability,
            context == null ? "0" : context.text(),
            SqlText.name(source.schema().column(time).name()),
            SqlText.name(source.name()),
            pause,
            readSmoothing(reader),
            roads,
            context == null ? "" : ", context");
    Analysis query = new Analyzer(creation.scope(), FileAccess.NONE).analyze(sql);
    ViewRelation view = new ViewRelation(creation.name(), query.columns(), -1, sql);
    return new Blueprint(null, query.dependencies(), entry -> new Learnt(view));
  }

  private static String readGraph(Creation creation) {
    SourceLocation position = creation.reader().position();
    Relation graph = creation.scope().relation(creation.reader().objectName(), position);
    if (graph.schema().indexOf("from_node") < 0 || graph.schema().indexOf("to_node") < 0) {
      throw position.error(
          ErrorCode.INVALID_QUERY, "A graph needs the columns from_node and to_node.");
    }
    return SqlText.name(graph.name());
  }

  private static double readSmoothing(SqlReader reader) {
    WithClause options = reader.options();
    options.allowOnly("smoothing");
    double smoothing = options.number("smoothing").orElse(1.0);
    if (!(smoothing >= 0) || Double.isInfinite(smoothing)) {
      throw options.invalid("smoothing", "must be a number from 0 up");
    }
    return smoothing;
  }
}
