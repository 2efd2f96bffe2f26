package dev.tufa.server.console;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.rule.RuleSource;
import dev.tufa.server.chart.Roles;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The columns of a stream or a view, and what each is for. Its keys are those that most of its
 * rules have, and else a guess from its first rows.
 *
 * @param isSettled false while more rows may change the guess
 */
record Outline(String name, String sql, String ruleSql, boolean isSettled, List<Field> columns) {
  record Request(String stream) {}

  /**
   * @param role time, key, value or empty
   */
  record Field(String name, String sql, boolean isNumeric, boolean isDiscrete, String role) {}

  static Outline of(Visit visit, Request request) {
    Relation relation = timed(visit, request.stream);
    Schema schema = relation.schema();
    String sql = SqlText.name(relation.name());
    BatchBuilder sample = new BatchBuilder(schema);
    visit.query(
        "SELECT * FROM %s LIMIT %s".formatted(sql, Roles.SAMPLE_ROWS),
        rows -> sample.addRows(rows, 0, rows.size()));
    boolean isSettled = sample.size() == Roles.SAMPLE_ROWS;
    Roles roles = Roles.guess(schema, relation.timeColumn(), sample.build());
    List<String> keys = keysOfRules(visit, relation).orElse(schema.select(roles.keys()).names());
    List<Field> fields = new ArrayList<>();
    for (int i = 0; i < schema.size(); i++) {
      DataType type = schema.type(i);
      String name = schema.column(i).name();
      String role = keys.contains(name) ? "key" : roles.values().contains(i) ? "value" : "";
      fields.add(
          new Field(
              name,
              SqlText.name(name),
              type.isNumeric(),
              type.isInteger() || type.kind() == DataType.Kind.VARCHAR,
              i == roles.time() ? "time" : role));
    }
    return new Outline(
        relation.name(), sql, SqlText.name(relation.name() + "_unusual"), isSettled, fields);
  }

  private static Optional<List<String>> keysOfRules(Visit visit, Relation relation) {
    Map<List<String>, Integer> uses = new LinkedHashMap<>();
    Rule.on(visit.scope, relation).stream()
        .map(rule -> rule.derived().keys())
        .filter(keys -> !keys.isEmpty() && relation.schema().names().containsAll(keys))
        .forEach(keys -> uses.merge(keys, 1, Integer::sum));
    return uses.entrySet().stream().max(Map.Entry.comparingByValue()).map(Map.Entry::getKey);
  }

  static boolean isTimed(Relation relation) {
    return !(relation instanceof RowsRelation) && relation.timeColumn() >= 0;
  }

  static Relation timed(Visit visit, String name) {
    Relation relation = visit.scope.relation(name);
    if (!isTimed(relation)) {
      throw new TufaException(
          ErrorCode.INVALID_QUERY, "A chart needs a stream with a TIMESTAMP or DATE column.");
    }
    return relation;
  }

  static Column column(Relation relation, String name) {
    return RuleSource.column(relation, name, new SourceLocation(0, 0));
  }

  /** The time column as a TIMESTAMP, in SQL. */
  static String time(Relation relation) {
    Column time = relation.schema().column(relation.timeColumn());
    return time.type().equals(DataType.TIMESTAMP)
        ? SqlText.name(time.name())
        : "CAST(%s AS TIMESTAMP)".formatted(SqlText.name(time.name()));
  }

  /** A column as a DOUBLE, in SQL. */
  static String value(Relation relation, String name) {
    return "CAST(%s AS DOUBLE)".formatted(SqlText.name(column(relation, name).name()));
  }
}
