package dev.tufa.server.postgres.sql;

import dev.tufa.adapter.postgres.PgCatalog;
import dev.tufa.adapter.postgres.PgType;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import java.util.ArrayList;
import java.util.List;

/** The items after SELECT, and the names that PostgreSQL gives their columns. */
public final class SelectLists {
  private static final String UNNAMED = "?column?";
  private static final String[] CLAUSES =
      "from where group having window qualify order limit offset fetch union intersect except"
          .split(" ");

  private SelectLists() {}

  /** For one level of brackets, whose inner ones are done. */
  static List<Node> translate(List<Node> nodes) {
    for (int select = 0; select < nodes.size(); select++) {
      if (!nodes.get(select).is("select") || Node.at(nodes, select - 1).is(".")) {
        continue;
      }
      SetFunctions.translate(nodes, select);
      int end = end(nodes, select);
      for (int at = select + 1; at < end; at++) {
        Node node = nodes.get(at);
        boolean endsItem = at + 1 == end || nodes.get(at + 1).is(",");
        if (endsItem && node.kind() == Node.Kind.WORD && nodes.get(at - 1).is("as")) {
          nodes.set(at, node.withText(Node.Kind.QUOTED_NAME, '"' + node.value() + '"'));
        } else if (endsItem || nodes.get(at + 1).is("as", "end", "else", "when")) {
          nodes.set(at, Casts.shown(node));
        }
      }
      select = end - 1;
    }
    return nodes;
  }

  /** Where the items end that follow the SELECT at {@code select}. */
  static int end(List<Node> nodes, int select) {
    int at = select + 1;
    while (at < nodes.size()
        && !(nodes.get(at).is(CLAUSES) && !nodes.get(at - 1).is("as", ".", "distinct", "within"))) {
      at++;
    }
    return at;
  }

  /** The engine's columns as a client is told them, with PostgreSQL's names for the unnamed. */
  public static Schema named(Schema columns, List<Node> query) {
    int select = 0;
    while (select < query.size() && !query.get(select).is("select")) {
      select++;
    }
    Phrase list =
        new Phrase(select == query.size() ? List.of() : query.subList(select, end(query, select)));
    while (list.acceptAny("select", "stream", "distinct", "all")) {}
    List<List<Node>> items = Node.split(list.rest());
    boolean readsTypes = query.stream().anyMatch(node -> node.mentions("pg_type"));
    boolean readsCatalog = query.stream().anyMatch(node -> node.mentions("pg_catalog"));
    List<Column> named = new ArrayList<>();
    for (Column column : columns.columns()) {
      String name = items.size() == columns.size() ? nameOf(items.get(named.size())) : UNNAMED;
      boolean isUnnamed =
          column.name().startsWith("EXPR$")
              || (name.equals("now") && column.name().equals("LOCALTIMESTAMP"));
      named.add(
          new Column(
              isUnnamed ? name : readsCatalog ? unnumbered(column.name(), named) : column.name(),
              readsTypes ? PgType.inTypeLookup(column.type()) : column.type(),
              column.nullable()));
    }
    return new Schema(named);
  }

  /** The engine numbers a name that a star repeats. No column of the catalog ends in a digit. */
  private static String unnumbered(String name, List<Column> earlier) {
    String stem = name.replaceFirst("0$", "");
    return PgCatalog.hasColumn(stem)
            && earlier.stream().anyMatch(column -> column.name().equals(stem))
        ? stem
        : name;
  }

  private static String nameOf(List<Node> item) {
    if (item.isEmpty() || Dialect.operandStart(item, item.size()) > 0) {
      return UNNAMED;
    }
    int last = 0;
    while (Node.at(item, last + 1).is(".")) {
      last += 2;
    }
    Node name = Node.at(item, last);
    if (name.is("cast") && Node.at(item, 1).isRoundBrackets()) {
      return nameOf(item.get(1).inside().stream().takeWhile(node -> !node.is("as")).toList());
    }
    return name.isName() && !name.is("null", "true", "false") ? name.value() : UNNAMED;
  }
}
