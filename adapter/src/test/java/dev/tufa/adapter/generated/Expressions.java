package dev.tufa.adapter.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Generates the typed expressions of one place in a query. */
final class Expressions {
  private static final List<String> COMPARISONS = List.of("=", "<", ">", "<>", "<=", ">=", "=");

  private final Queries queries;
  private final Scope scope;
  private final int subqueryDepth;
  private final BiFunction<Type, Choices, Text> calls;

  /**
   * @param calls gives an aggregate or a window function, where this place allows one; or null
   */
  Expressions(
      Queries queries, Scope scope, int subqueryDepth, BiFunction<Type, Choices, Text> calls) {
    this.queries = queries;
    this.scope = scope;
    this.subqueryDepth = subqueryDepth;
    this.calls = calls;
  }

  Text of(Type type, int depth, Choices choices) {
    int shape = choices.pick(10);
    if (calls != null && shape >= 1 && shape <= (depth == 0 ? 7 : 4)) {
      return calls.apply(type, choices.part());
    } else if (depth == 0 || shape < 3) {
      return leaf(type, choices);
    } else if (shape == 9 && subqueryDepth > 0 && type != Type.ROUNDED) {
      return subquery(type, choices);
    } else if (type == Type.BOOLEAN && shape < 7) {
      Type compared = choices.oneIn(3) ? Type.DOUBLE : choices.of(Type.EXACT);
      return compare(
          compared,
          of(compared, depth - 1, choices.part()),
          choices.of(COMPARISONS),
          of(
              compared == Type.DOUBLE && choices.oneIn(3) ? Type.INTEGER : compared,
              depth - 1,
              choices.part()));
    }
    Form form = choices.of(Form.giving(type, Forms.SCALARS));
    // The grammar allows no subquery inside the JSON functions.
    Expressions operands =
        form.template().contains("json_") ? new Expressions(queries, scope, 0, calls) : this;
    return form.fill(
        type, choices, operand -> operands.of(operand, depth - 1, choices.part()), Text.NONE);
  }

  Text leaf(Type type, Choices choices) {
    List<Text> columns = scope.of(type);
    int shape = choices.pick(20);
    if (shape < 15 && !columns.isEmpty()) {
      return choices.of(columns);
    }
    return shape == 19
        ? Text.of("CAST(NULL AS %s)", type.sql)
        : Text.of("%s", choices.of(type.literals));
  }

  static Text compare(Type type, Text left, String sign, Text right) {
    return Text.of(
        type == Type.DOUBLE
            ? "(%s %s %s) ~ ieee(%1$s, %3$s, %1$s %2$s %3$s, " + sign.equals("<>") + ")"
            : "(%s %s %s)",
        left,
        sign,
        right);
  }

  /** A condition that ties a row of this scope to one of another. */
  Text link(Scope other, Choices choices) {
    Type type = choices.of(other.columns()).type();
    Text own = of(type, choices.pick(4) / 3, choices.part());
    Text theirs = choices.of(other.of(type));
    return choices.oneIn(8)
        ? Text.of("(%s IS NOT DISTINCT FROM %s)", own, theirs)
        : compare(type, own, choices.oneIn(3) ? choices.of(COMPARISONS) : "=", theirs);
  }

  private Text subquery(Type type, Choices choices) {
    Scope outer = choices.oneIn(2) ? scope : Scope.EMPTY;
    int shape = type == Type.BOOLEAN ? choices.pick(5) : 0;
    if (shape == 0) {
      return Text.of("(%s)", queries.oneValue(type, outer, subqueryDepth - 1, choices.part()));
    }
    Type compared = choices.of(Type.EXACT);
    Text rows = queries.query(List.of(compared), outer, subqueryDepth - 1, choices.part()).text();
    if (shape == 1) {
      return Text.of("(%sEXISTS (%s))", choices.of("", "NOT "), rows);
    }
    String test = shape < 4 ? choices.of("= ANY", "<> ALL") : quantified(choices);
    Text value = leaf(compared, choices.part());
    Text written =
        Text.of(
            "(%s %s (%s))",
            value, shape < 4 ? (test.endsWith("ANY") ? "IN" : "NOT IN") : test, rows);
    return compared == Type.DOUBLE
        ? new Text(written.tufa(), spelledOut(value, test, rows).duckDb())
        : written;
  }

  private static String quantified(Choices choices) {
    return choices.of(COMPARISONS) + choices.of(" ANY", " ALL");
  }

  /** ANY or ALL over doubles, by its definition, since DuckDB's own compares NaN otherwise. */
  private Text spelledOut(Text value, String test, Text rows) {
    boolean any = test.endsWith("ANY");
    String alias = queries.newAlias();
    Text each = compare(Type.DOUBLE, value, test.split(" ", -1)[0], Text.of("%s.x", alias));
    return Text.of(
        "(SELECT CASE WHEN bool_or(t = %1$s) THEN %1$s WHEN bool_or(t IS NULL) THEN NULL"
            + " ELSE NOT %1$s END FROM (SELECT %2$s AS t FROM (%3$s) %4$s (x)))",
        any, each, rows, alias);
  }

  /** A call that sums up a group of this scope's rows. */
  Text aggregate(Type type, Choices choices) {
    List<Form> forms = new ArrayList<>(Form.giving(type, Forms.AGGREGATES));
    if (!scope.arrival().isEmpty()) {
      String order = scope.arrival().get(0).tufa() + " DESC";
      Form.giving(type, Forms.ORDERED_AGGREGATES)
          .forEach(form -> forms.add(new Form(form.result(), form.template().replace("#", order))));
    }
    return call(choices.of(forms), type, filter(choices), choices);
  }

  Text filter(Choices choices) {
    Choices condition = choices.part();
    return choices.oneIn(5)
        ? Text.of(" FILTER (WHERE %s)", of(Type.BOOLEAN, 1, condition))
        : Text.NONE;
  }

  Text call(Form form, Type type, Text suffix, Choices choices) {
    return form.fill(
        type, choices, operand -> of(operand, choices.pick(2), choices.part()), suffix);
  }

  /** Up to so many expressions that read a column, for keys. */
  List<Scope.Column> keys(int most, Choices choices) {
    List<Scope.Column> keys = new ArrayList<>();
    for (int left = choices.pick(most + 1); left > 0; left--) {
      Scope.Column column = choices.of(scope.columns());
      Choices part = choices.part();
      Text key =
          part.oneIn(4)
              ? Text.of("coalesce(%s, %s)", column.text(), of(column.type(), 1, part.part()))
              : column.text();
      if (keys.stream().noneMatch(other -> other.text().equals(key))) {
        keys.add(new Scope.Column(column.name(), column.type(), key));
      }
    }
    return keys;
  }
}
