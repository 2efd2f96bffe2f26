package dev.tufa.server.postgres.sql;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.postgres.PgCatalog;
import dev.tufa.adapter.postgres.PgType;
import dev.tufa.server.postgres.value.Interval;
import dev.tufa.server.postgres.value.ValueReader;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's casts. Quoted text is read here, by its rules, and becomes a literal of ours. */
final class Casts {
  private Casts() {}

  static Node cast(List<Node> operand, TypeName to) {
    Node first = operand.get(0);
    boolean alone = operand.size() == 1;
    if (to.type() == null) {
      return to.isArray()
          ? Node.run("", operand)
          : Node.run(to.name(), List.of(Node.fill(first, to.name() + "($1)", operand)));
    } else if (alone
        && first.kind() == Node.Kind.PARAMETER
        && (to.type() == PgType.INTERVAL || (to.type() == PgType.OID && to.isArray()))) {
      return first.typed(to.isArray() ? to.type().arrayOid : to.type().oid);
    } else if (alone && first.kind() == Node.Kind.STRING && to.modifier().isEmpty()) {
      return literal(first, to.type(), to);
    }
    if (to.type() == PgType.INTERVAL) {
      throw first.error(
          PgError.UNSUPPORTED,
          "Only quoted text is cast to an interval. Multiply one, as in n * INTERVAL '1 second'.");
    }
    boolean toText = to.dataType().kind() == DataType.Kind.VARCHAR;
    if (toText && isCatalogArray(operand.get(operand.size() - 1))) {
      return Node.fill(first, "pg_text($1)", operand);
    }
    List<Node> value = alone && toText ? List.of(shown(first)) : operand;
    return Node.fill(first, "CAST($1 AS $2)", value, List.of(to.written(first)));
  }

  /** The engine does not take an array for text, as tools do with those of the catalog. */
  static boolean isCatalogArray(Node name) {
    return name.isName() && PgCatalog.arrayColumns().contains(name.value());
  }

  /** A value of a type such as regclass is an id where it is compared, and a name where shown. */
  static Node shown(Node node) {
    return node.kind() == Node.Kind.RUN && node.text().startsWith("reg")
        ? Node.fill(node, node.text() + "out($1)", List.of(node))
        : node;
  }

  private static Node literal(Node text, PgType type, TypeName to) {
    try {
      if (type == PgType.INTERVAL && !to.isArray()) {
        return Node.fill(text, interval(text.value()));
      }
      String value =
          to.name().equals("regproc") ? text.value().replace("pg_catalog.", "") : text.value();
      return Node.fill(text, sql(to.dataType(), new ValueReader(type, to.dataType()).read(value)));
    } catch (PgError e) {
      throw text.error(e.state(), e.getMessage());
    } catch (TufaException e) {
      throw text.error(PgError.INVALID_TEXT, e.getMessage());
    }
  }

  private static String interval(String text) {
    try {
      Interval span = Interval.parse(text);
      if (span.months() == 0 || span.millis() == 0) {
        return span.months() != 0
            ? "INTERVAL '" + span.months() + "' MONTH"
            : sql(DataType.of(DataType.Kind.INTERVAL_MILLIS), span.millis());
      }
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new PgError("22007", "This is no interval. Write it like '1 day 2 hours'.");
    }
    throw new PgError(
        PgError.UNSUPPORTED, "An interval has months or shorter units. Add them one by one.");
  }

  private static String sql(DataType type, @Nullable Object stored) {
    if (stored == null) {
      return "CAST(NULL AS " + type + ")";
    }
    return switch (type.kind()) {
      case VARCHAR -> SqlText.string((String) stored);
      case BOOLEAN -> Values.format(type, stored);
      case DECIMAL -> ((BigDecimal) stored).stripTrailingZeros().toPlainString();
      case VARBINARY -> "X'" + Values.format(type, stored) + "'";
      case DATE, TIME, TIMESTAMP -> type.kind() + " '" + Values.format(type, stored) + "'";
      case INTERVAL_MILLIS ->
          (Long) stored % Values.MILLIS_PER_DAY == 0
              ? "INTERVAL '" + (Long) stored / Values.MILLIS_PER_DAY + "' DAY"
              : "INTERVAL '" + BigDecimal.valueOf((Long) stored, 3) + "' SECOND";
      case ARRAY ->
          ((List<?>) stored).isEmpty()
              ? "pg_empty_array(" + sql(type.element(), null) + ")"
              : ((List<?>) stored)
                  .stream()
                      .map(item -> sql(type.element(), item))
                      .collect(joining(", ", "ARRAY[", "]"));
      default -> "CAST('" + Values.format(type, stored) + "' AS " + type + ")";
    };
  }
}
