package dev.tufa.server.postgres.sql;

import dev.tufa.adapter.postgres.PgType;
import dev.tufa.streaming.batch.DataType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One of PostgreSQL's names for a type.
 *
 * @param type null for the types that stand for an object of the catalog, such as regclass
 * @param modifier the brackets with its length or digits, if there are any
 * @param length how many pieces it is written in
 */
record TypeName(
    String name, @Nullable PgType type, List<Node> modifier, boolean isArray, int length) {
  private static final Set<String> OBJECTS = Set.of("regclass", "regtype", "regnamespace");
  private static final Map<String, PgType> ALIASES =
      Map.of(
          "int", PgType.INT4,
          "decimal", PgType.NUMERIC,
          "float", PgType.FLOAT8,
          "regproc", PgType.NAME,
          "unknown", PgType.TEXT,
          "sql_identifier", PgType.NAME);

  /** The one that these pieces start with, or null if they start with none or with Tufa's own. */
  static @Nullable TypeName read(List<Node> nodes) {
    Phrase words = new Phrase(nodes);
    if (!words.accept("pg_catalog", ".")) {
      words.accept("information_schema", ".");
    }
    if (!words.peek().isName()) {
      return null;
    }
    String name =
        words.accept("double", "precision")
            ? "float8"
            : words.accept("character", "varying") ? "varchar" : words.next().value();
    PgType type = PgType.named(name).orElse(ALIASES.get(name));
    if (type == null && !OBJECTS.contains(name)) {
      return null;
    }
    List<Node> modifier = words.peek().isRoundBrackets() ? List.of(words.next()) : List.of();
    if (type == PgType.TIMESTAMP && words.accept("with", "time", "zone")) {
      type = PgType.TIMESTAMPTZ;
    } else if (type == PgType.TIMESTAMP || type == PgType.TIME) {
      words.accept("without", "time", "zone");
    }
    boolean isArray = words.peek().isSquareBrackets() && words.peek().inside().isEmpty();
    return new TypeName(name, type, modifier, isArray, words.position() + (isArray ? 1 : 0));
  }

  /** Whether Tufa reads it as it is written. */
  boolean isOwn() {
    return length == 1 + modifier.size()
        && (modifier.isEmpty() || !name.equals("timestamptz"))
        && name.matches(
            "bool(ean)?|(small|big)?int|integer|real|decimal|numeric|(var)?char|text|date|time(stamp(tz)?)?");
  }

  DataType dataType() {
    DataType item = type == null ? DataType.BIGINT : type.dataType();
    return isArray ? DataType.arrayOf(item) : item;
  }

  /** In Tufa's words. */
  Node written(Node origin) {
    DataType item = type == null ? DataType.BIGINT : type.dataType();
    boolean modified = !modifier.isEmpty() && type != PgType.FLOAT8;
    String text = modified && type != PgType.INTERVAL ? item.kind() + " $1" : item.toString();
    return Node.fill(origin, text + (isArray ? " ARRAY" : ""), modifier);
  }
}
