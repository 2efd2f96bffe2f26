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

  private Comparisons() {}

  /** For one level of brackets, whose inner ones are done. */
  static void translate(List<Node> nodes, boolean inQuery) {
    for (int at = 1; at < nodes.size(); at++) {
      Node node = nodes.get(at);
      Node before = nodes.get(at - 1);
      if (node.isRoundBrackets()
          && before.is("any", "some", "all")
          && Node.at(nodes, at - 2).is("=", "<", ">")) {
        nodes.set(at, node.withInside(choices(node.inside())));
      } else if (inQuery
          && isArrayText(node)
          && before.is("=")
          && at > 1
          && nodes.get(at - 2).isName()) {
        List<Node> operand = nodes.subList(Dialect.operandStart(nodes, at - 1), at - 1);
        Node text = Node.fill(operand.get(0), "pg_text($1)", List.copyOf(operand));
        at -= operand.size() - 1;
        operand.clear();
        operand.add(text);
      } else if (before.is("like", "ilike")) {
        at = addEscape(nodes, at);
      }
    }
  }

  private static boolean isArrayText(Node node) {
    return node.kind() == Kind.STRING && node.text().startsWith("'{") && node.text().endsWith("}'");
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
            : first.kind() == Kind.PARAMETER
                ? List.of(first.asArray())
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
