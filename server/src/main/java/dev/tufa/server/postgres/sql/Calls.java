package dev.tufa.server.postgres.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Calls that PostgreSQL writes, or means, otherwise than Tufa. Their arguments are translated
 * already.
 */
final class Calls {
  private Calls() {}

  /** Null if the call needs no change. */
  static @Nullable Node translate(Node name, List<Node> inside) {
    List<List<Node>> arguments = Node.split(inside);
    return switch (name.value()) {
      case "extract" ->
          Node.at(inside, 1).is("from")
              ? field(name, inside.get(0), inside.subList(2, inside.size()))
              : null;
      case "date_part" ->
          arguments.size() == 2 && arguments.get(0).size() == 1
              ? field(name, inside.get(0), arguments.get(1))
              : null;
      case "timezone" ->
          arguments.size() == 2
              ? Node.fill(name, "(($2) AT TIME ZONE ($1))", arguments.get(0), arguments.get(1))
              : null;
      case "round", "trunc" -> arguments.size() == 2 ? withScale(name, arguments) : null;
      case "json_build_object", "jsonb_build_object" -> object(name, arguments);
      default -> null;
    };
  }

  /** Its seconds have a fraction, and its Sunday is day 0. */
  private static @Nullable Node field(Node origin, Node unit, List<Node> time) {
    return switch (unit.value().toLowerCase(Locale.ROOT)) {
      case "epoch" -> Node.fill(origin, "pg_epoch($1)", time);
      case "second", "seconds" -> Node.fill(origin, "pg_seconds($1)", time);
      case "dow" -> Node.fill(origin, "(EXTRACT(DOW FROM $1) - 1)", time);
      default -> null;
    };
  }

  /** {@code round(x::numeric, 2)} has two digits after the point, and no more zeros. */
  private static @Nullable Node withScale(Node name, List<List<Node>> arguments) {
    List<Node> number = arguments.get(0);
    List<Node> digits = arguments.get(1);
    return number.size() == 1
            && number.get(0).kind() == Node.Kind.RUN
            && new Translation(number)
                .sql()
                .matches("(?is)\\s*CAST\\(.* AS +(DECIMAL|NUMERIC)[\\d(), ]*")
            && digits.size() == 1
            && digits.get(0).text().matches("\\d")
        ? Node.fill(name, "CAST(" + name.value() + "($1, $2) AS DECIMAL(38, $2))", number, digits)
        : null;
  }

  private static @Nullable Node object(Node origin, List<List<Node>> arguments) {
    List<Node> members = new ArrayList<>();
    for (int i = 0; i + 1 < arguments.size(); i += 2) {
      members.add(
          Node.fill(
              origin,
              (i == 0 ? "" : ", ") + "$1 VALUE $2",
              arguments.get(i),
              arguments.get(i + 1)));
    }
    return arguments.size() % 2 == 0 ? Node.fill(origin, "JSON_OBJECT($1)", members) : null;
  }
}
