package dev.tufa.server.postgres.sql;

import dev.tufa.adapter.postgres.PgType;
import dev.tufa.server.postgres.sql.Node.Kind;
import java.util.List;

/**
 * Comparisons with arrays, and LIKE, whose patterns have escapes in PostgreSQL unless told not to.
 */
final class Comparisons {
  private static final String[] AFTER_PATTERN =
      (", = < > escape and or is then when else end as from where group having order limit offset fetch union intersect"
              + " except join inner left right full cross asc desc nulls qualify window")
          .split(" ");

  /** Of the catalog's arrays, these start at 0. */
  private static final String[] COUNTED_FROM_ZERO = {"indkey", "indoption"};

  private Comparisons() {}

  /** For one level of brackets, whose inner ones are done. */
  static void translate(List<Node> nodes) {
    for (int at = 1; at < nodes.size(); at++) {
      Node node = nodes.get(at);
      Node before = nodes.get(at - 1);
      if (node.isRoundBrackets()
          && before.is("any", "some", "all")
          && Node.at(nodes, at - 2).is("=", "<", ">")) {
        at = translateChoices(nodes, at);
      } else if (isArrayText(node)
          && before.is("=")
          && at > 1
          && Casts.isCatalogArray(nodes.get(at - 2))) {
        int start = Dialect.operandStart(nodes, at - 1);
        replace(
            nodes, start, at + 1, "pg_text($1) = $2", nodes.subList(start, at - 1), List.of(node));
        at = start;
      } else if (node.isSquareBrackets() && before.is(COUNTED_FROM_ZERO)) {
        nodes.set(at, node.withInside(List.of(Node.fill(node, "($1) + 1", node.inside()))));
      } else if (before.is("like", "ilike")) {
        at = addEscape(nodes, at);
      }
    }
  }

  private static boolean isArrayText(Node node) {
    return node.kind() == Kind.STRING && node.text().startsWith("'{") && node.text().endsWith("}'");
  }

  private static void replace(
      List<Node> nodes, int from, int to, String template, List<Node> left, List<Node> right) {
    Node whole = Node.fill(nodes.get(from), template, List.copyOf(left), right);
    nodes.subList(from, to).clear();
    nodes.add(from, whole);
  }

  /**
   * Gives where the comparison ends. Tools join by the catalog's arrays, where a subquery cannot
   * stand.
   */
  private static int translateChoices(List<Node> nodes, int at) {
    List<Node> inside = nodes.get(at).inside();
    if (at > 2
        && inside.size() <= 3
        && Casts.isCatalogArray(Node.at(inside, inside.size() - 1))
        && !inside.get(0).is("select")
        && !nodes.get(at - 1).is("all")
        && nodes.get(at - 2).is("=")
        && nodes.get(at - 3).isName()) {
      int start = Dialect.operandStart(nodes, at - 2);
      if (Node.at(nodes, start - 1).is("", "and", "or", "on", "where")) {
        replace(nodes, start, at + 1, "pg_contains($2, $1)", nodes.subList(start, at - 2), inside);
        return start;
      }
    }
    nodes.set(at, nodes.get(at).withInside(choices(inside)));
    return at;
  }

  /** What follows ANY or ALL. Tufa takes a query or a list there, and PostgreSQL also an array. */
  private static List<Node> choices(List<Node> inside) {
    Node first = Node.at(inside, 0);
    if (inside.isEmpty()
        || first.is("select", "with", "values", "table")
        || Node.split(inside).size() > 1) {
      return inside;
    } else if (inside.size() == 2 && first.is("array") && inside.get(1).isSquareBrackets()) {
      return inside.get(1).inside();
    }
    List<Node> array =
        inside.size() > 1
            ? inside
            : first.kind() == Kind.PARAMETER && first.typeOid() == 0
                ? List.of(first.typed(PgType.TEXT.arrayOid))
                : isArrayText(first)
                    ? List.of(
                        Casts.cast(inside, new TypeName("text", PgType.TEXT, List.of(), true, 1)))
                    : inside;
    return List.of(Node.fill(first, "SELECT _item FROM UNNEST($1) AS _items (_item)", array));
  }

  /** Gives where the pattern ends. */
  private static int addEscape(List<Node> nodes, int from) {
    int end = from + 1;
    while (end < nodes.size()
        && !(nodes.get(end).is(AFTER_PATTERN) && !nodes.get(end - 1).is("."))) {
      end++;
    }
    Node first = nodes.get(from);
    boolean isPlain =
        end == from + 1 && first.kind() == Kind.STRING && !first.text().contains("\\");
    if (!isPlain && !Node.at(nodes, end).is("escape") && !first.is("any", "all")) {
      nodes.add(end, Node.fill(first, "ESCAPE '\\'"));
    }
    return end - 1;
  }
}
