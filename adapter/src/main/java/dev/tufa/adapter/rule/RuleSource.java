package dev.tufa.adapter.rule;

import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.analysis.Scope;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a rule reads: {@code ON name [WHERE condition] [PARTITION BY column | expression AS name,
 * ...]}.
 *
 * @param keys spelt as the source spells them
 * @param definition if WHERE or a computed key makes the relation a view of what was named, that
 *     view as an item of WITH; else empty
 */
public record RuleSource(
    Relation relation, Column time, List<Column> keys, SourceLocation position, String definition) {
  /** {@code expression} is null for a column of the source. */
  private record Key(String name, @Nullable Fragment expression, SourceLocation position) {}

  public RuleSource(Relation relation, Column time, List<Column> keys, SourceLocation position) {
    this(relation, time, keys, position, "");
  }

  public static RuleSource read(Creation creation) {
    SqlReader reader = creation.reader();
    reader.expect("ON");
    SourceLocation position = reader.position();
    Relation relation = creation.scope().relation(reader.objectName(), position);
    if (relation instanceof RowsRelation) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          relation.name() + " is a table. A rule reads a stream, a view of one, or another rule.");
    }
    int time = relation.timeColumn();
    if (time < 0) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          relation.name() + " has no TIMESTAMP or DATE column, and a rule needs one.");
    }
    String where = reader.accept("WHERE") ? readCondition(creation, relation) : "";
    List<Key> keys =
        reader.accept("PARTITION", "BY") ? reader.list(() -> readKey(reader)) : List.of();
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    seen.add(relation.schema().column(time).name());
    Map<String, String> items = new LinkedHashMap<>();
    relation.schema().names().forEach(name -> items.put(name, SqlText.name(name)));
    for (Key key : keys) {
      if (!seen.add(key.name)) {
        throw key.position.error(
            ErrorCode.INVALID_QUERY,
            key.name + " is the time column, or a key already. Leave it out.");
      } else if (key.expression != null) {
        RowExpression.typeOf(creation, relation, "PARTITION BY", key.expression);
        int replaced = relation.schema().indexOf(key.name);
        items.put(
            replaced < 0 ? key.name : relation.schema().column(replaced).name(),
            key.expression.text() + " AS " + SqlText.name(key.name));
      }
    }
    boolean isNarrowed = !where.isEmpty() || keys.stream().anyMatch(key -> key.expression != null);
    UnaryOperator<String> query =
        from -> "SELECT " + String.join(", ", items.values()) + " FROM " + from + where;
    Relation rows = isNarrowed ? creation.narrow(relation, query) : relation;
    String name = SqlText.name(relation.name());
    return new RuleSource(
        rows,
        rows.schema().column(time),
        keys.stream().map(key -> column(rows, key.name, key.position)).toList(),
        position,
        isNarrowed ? name + " AS (" + query.apply(Scope.PUBLIC + "." + name) + ")" : "");
  }

  private static String readCondition(Creation creation, Relation relation) {
    Fragment condition = creation.reader().expression();
    String exact = new RuleArithmetic(creation.scope(), relation.name()).text(condition);
    DataType type = RowExpression.typeOf(creation, relation, "WHERE", condition);
    if (!type.equals(DataType.BOOLEAN)) {
      throw condition
          .position()
          .error(
              ErrorCode.INVALID_QUERY,
              "WHERE takes a condition, and " + condition.text() + " is of the type " + type + ".");
    }
    return " WHERE " + exact;
  }

  private static Key readKey(SqlReader reader) {
    SourceLocation position = reader.position();
    if (reader.isAtLoneName()) {
      return new Key(reader.name(), null, position);
    }
    Fragment expression = reader.expression();
    if (!reader.accept("AS")) {
      throw reader.expected("AS and a name for the key " + expression.text());
    }
    return new Key(reader.name(), expression, position);
  }

  /** A rule's SQL as anyone can run it. */
  public String shown(String sql) {
    if (definition.isEmpty()) {
      return sql;
    }
    return "WITH "
        + definition
        + (sql.startsWith("WITH ") ? ",\n" + sql.substring("WITH ".length()) : "\n" + sql);
  }

  /** The column with a name that the user wrote at {@code position}. */
  public static Column column(Relation relation, String name, SourceLocation position) {
    int index = relation.schema().indexOf(name);
    if (index < 0) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "Column '" + name + "' not found. " + Analyzer.columnsOf(relation));
    }
    return relation.schema().column(index);
  }

  public List<String> keyNames() {
    return keys.stream().map(Column::name).toList();
  }

  /** The time column, the keys and then {@code more}, whose names the others must not have. */
  public Schema output(List<Column> more) {
    Schema own =
        Schema.of(
                new Column(
                    time.name(),
                    time.type().kind() == DataType.Kind.DATE ? DataType.DATE : DataType.TIMESTAMP))
            .plus(keys);
    refuseClashWith(more);
    return own.plus(more);
  }

  public void refuseClashWith(List<Column> more) {
    Schema own = Schema.of(time).plus(keys);
    for (Column column : more) {
      if (own.indexOf(column.name()) >= 0) {
        throw position.error(
            ErrorCode.DUPLICATE_OBJECT,
            "The output has a column "
                + column.name()
                + " of its own, so neither a key nor the time column can have that name. Rename it in a view.");
      }
    }
  }
}
