package dev.tufa.adapter.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Generates the window functions of one SELECT, such that their results are determined. */
final class Windows {
  private static final List<String> ROWS =
      List.of(
          "2 PRECEDING",
          "UNBOUNDED PRECEDING",
          "CURRENT ROW",
          "BETWEEN 3 PRECEDING AND 1 PRECEDING",
          "BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING",
          "BETWEEN 1 PRECEDING AND 1 FOLLOWING",
          "BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING",
          "BETWEEN 2 PRECEDING AND CURRENT ROW EXCLUDE CURRENT ROW");
  private static final List<String> RANGES =
      List.of(
          "",
          " RANGE %s PRECEDING",
          " RANGE BETWEEN %s PRECEDING AND %1$s FOLLOWING",
          " RANGE BETWEEN UNBOUNDED PRECEDING AND %s PRECEDING",
          " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
          " RANGE BETWEEN %s PRECEDING AND CURRENT ROW EXCLUDE TIES");

  private final Queries queries;
  private final Scope scope;
  private final Expressions operands;

  /** The items of the WINDOW clause. */
  final List<Text> named = new ArrayList<>();

  Windows(Queries queries, Scope scope) {
    this.queries = queries;
    this.scope = scope;
    operands = new Expressions(queries, scope, 0, null);
  }

  Text call(Type type, Choices choices) {
    boolean hasNoTies = !scope.arrival().isEmpty() && !choices.oneIn(3);
    List<Form> unframed = Form.giving(type, hasNoTies ? Forms.NEIGHBOURS : Forms.RANKS);
    List<Form> edges = hasNoTies ? Form.giving(type, Forms.EDGES) : List.of();
    Form form =
        choices.of(
            Stream.of(Form.giving(type, Forms.AGGREGATES), unframed, edges)
                .flatMap(List::stream)
                .toList());
    Text partition =
        Text.clause(
            "PARTITION BY ",
            operands.keys(2, choices.part()).stream().map(Scope.Column::text).toList());
    Choices ordering = choices.part();
    Text order;
    String frame;
    if (hasNoTies) {
      order = withoutTies(ordering);
      frame = " ROWS " + choices.of(ROWS);
    } else {
      queries.dependsOnLaterRows = true;
      Scope.Column key = ordering.of(scope.columns());
      order = Text.of(" ORDER BY %s%s", key.text(), direction(ordering));
      frame =
          switch (key.type()) {
            case INTEGER, NUMERIC -> choices.of(RANGES).formatted(2);
            case TIMESTAMP -> choices.of(RANGES).formatted("INTERVAL '2' SECOND");
            default -> "";
          };
      if (frame.isEmpty() && !unframed.contains(form) && choices.oneIn(2)) {
        order = Text.NONE;
      }
    }
    Text window = Text.of("%s%s", partition, order);
    if (choices.oneIn(4)) {
      String name = queries.newAlias();
      named.add(Text.of("%s AS (%s)", name, window));
      window = new Text(name, window.duckDb());
    }
    Text filter = Forms.AGGREGATES.contains(form) ? operands.filter(choices.part()) : Text.NONE;
    Text over = Text.of("%s OVER (%s%s)", filter, window, unframed.contains(form) ? "" : frame);
    return operands.call(form, type, over, choices.part());
  }

  /** Tufa leaves ties in their order of arrival, which DuckDB has to be told. */
  private Text withoutTies(Choices choices) {
    Text arrival = Text.list(scope.arrival());
    int shape = choices.pick(3);
    if (shape == 0) {
      return Text.of(" ORDER BY %s", arrival);
    } else if (shape == 1 && scope.time() != null) {
      return Text.of(" ORDER BY %s ~  ORDER BY %s, %s", scope.time(), arrival);
    }
    queries.dependsOnLaterRows = true;
    return Text.of(
        " ORDER BY %s%s, %s", choices.of(scope.columns()).text(), direction(choices), arrival);
  }

  static String direction(Choices choices) {
    return choices.of("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST");
  }
}
