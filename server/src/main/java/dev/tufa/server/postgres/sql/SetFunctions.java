package dev.tufa.server.postgres.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Functions that stand for rows, in a select list or after FROM, put into UNNEST. */
final class SetFunctions {
  private static final Map<String, String> IN_ITEMS =
      Map.of(
          "unnest", "($1)[_set._n]",
          "generate_subscripts", "CASE WHEN _set._n <= CARDINALITY($1) THEN _set._n END",
          "_pg_expandarray", "CAST(ROW(($1)[_set._n], _set._n) AS ROW(x BIGINT, n INTEGER))");
  private static final String[] AFTER_FROM =
      "where group having window qualify order limit offset fetch union intersect except"
          .split(" ");

  private final List<Node> arrays = new ArrayList<>();

  private SetFunctions() {}

  /** For the SELECT at {@code select}. Several such functions in its list advance together. */
  static void translate(List<Node> nodes, int select) {
    List<Node> items = nodes.subList(select + 1, SelectLists.end(nodes, select));
    SetFunctions found = new SetFunctions();
    List<Node> replaced = found.replace(items);
    if (!found.arrays.isEmpty()) {
      items.clear();
      items.addAll(replaced);
    }
    int from = select + 1 + items.size();
    boolean hasFrom = Node.at(nodes, from).is("from");
    int end = from;
    for (;
        end < nodes.size() && !(nodes.get(end).is(AFTER_FROM) && !nodes.get(end - 1).is("."));
        end++) {
      if (nodes.get(end).is("from", ",", "join", "lateral")) {
        asTable(nodes, end + 1);
      }
    }
    Node origin = nodes.get(select);
    if (!found.arrays.isEmpty()) {
      nodes.add(
          end,
          Node.fill(
              origin,
              (hasFrom ? "CROSS JOIN" : "FROM") + " UNNEST(pg_subscripts($1)) AS _set (_n)",
              found.arrays));
    } else if (!hasFrom && Node.at(nodes, end).is("where")) {
      nodes.add(end, Node.fill(origin, "FROM (VALUES 1) AS _row"));
    }
  }

  private List<Node> replace(List<Node> nodes) {
    List<Node> out = new ArrayList<>();
    for (int at = 0; at < nodes.size(); at++) {
      Node node = nodes.get(at);
      Node next = Node.at(nodes, at + 1);
      String template = next.isRoundBrackets() && node.isName() ? IN_ITEMS.get(node.value()) : null;
      template = isOverArray(node, next) ? IN_ITEMS.get("unnest") : template;
      if (template != null && !next.inside().isEmpty()) {
        List<Node> array =
            isOverArray(node, next)
                ? List.of(Node.fill(node, "pg_series $1", List.of(next)))
                : Node.split(next.inside()).get(0);
        arrays.add(Node.fill(node, arrays.isEmpty() ? "$1" : ", $1", array));
        out.add(Node.fill(node, template, array));
        at++;
      } else {
        boolean isPart = node.isRoundBrackets() && !node.items().get(0).is("select", "with");
        out.add(isPart ? node.withInside(replace(node.inside())) : node);
      }
    }
    return out;
  }

  /** The engine's own series has constant ends. */
  private static boolean isOverArray(Node name, Node brackets) {
    return name.is("generate_series")
        && brackets.items().stream().anyMatch(node -> node.is("array_upper", "array_length"));
  }

  /** A function after FROM gives its one column the name of its alias. */
  private static void asTable(List<Node> nodes, int at) {
    Node name = Node.at(nodes, at);
    Node brackets = Node.at(nodes, at + 1);
    int aliasAt = at + (Node.at(nodes, at + 2).is("as") ? 3 : 2);
    Node alias = Node.at(nodes, aliasAt);
    if (name.is("pg_get_keywords") && brackets.isRoundBrackets()) {
      nodes.remove(at + 1);
    }
    if (!brackets.isRoundBrackets()
        || !alias.isName()
        || alias.is(AFTER_FROM)
        || alias.is("with", "on", "join", "left", "right", "full", "inner", "cross")
        || Node.at(nodes, aliasAt + 1).isRoundBrackets()) {
      return;
    }
    boolean overArray = isOverArray(name, brackets);
    if (overArray || name.is("string_to_array", "parse_ident")) {
      String template = overArray ? "UNNEST(pg_series $2)" : "(SELECT $1 $2)";
      nodes.set(at, Node.fill(name, template, List.of(name), List.of(brackets)));
      nodes.remove(at + 1);
      aliasAt--;
    } else if (!name.is("unnest", "generate_series")) {
      return;
    }
    nodes.add(aliasAt + 1, Node.fill(alias, "($1)", List.of(alias)));
  }
}
