package dev.tufa.server.postgres.sql;

import com.google.common.collect.Iterables;
import java.util.List;

/**
 * Writes out a WITH RECURSIVE that takes one step, which is how drivers look up an array's type and
 * then its items'. The query fails if a second step would find a row.
 */
final class Recursion {
  private static final String STEPS =
      """
      (WITH _start AS (SELECT * FROM ($3) AS _step $2),
         _next AS (WITH $1 AS (SELECT * FROM _start) SELECT * FROM ($4) AS _step $2)
       SELECT * FROM _start UNION ALL SELECT * FROM _next
       WHERE pg_last_step((SELECT count(*) FROM (WITH $1 AS (SELECT * FROM _next) $4) AS _beyond)))
      """;

  private Recursion() {}

  /** For one level of brackets, whose inner ones are done. Other forms are left to be refused. */
  static void translate(List<Node> nodes) {
    Node body = Node.at(nodes, 5);
    if (!new Phrase(nodes).accept("with", "recursive")
        || !Node.at(nodes, 3).isRoundBrackets()
        || !body.isRoundBrackets()) {
      return;
    }
    List<Node> arms = body.inside();
    int union = Iterables.indexOf(arms, node -> node.is("union"));
    if (union > 0 && Node.at(arms, union + 1).is("all")) {
      nodes.set(
          5,
          Node.fill(
              body,
              STEPS.replaceAll("_start|_next", "$0" + body.index()),
              List.of(nodes.get(2)),
              List.of(nodes.get(3)),
              arms.subList(0, union),
              arms.subList(union + 2, arms.size())));
      nodes.remove(1);
    }
  }
}
