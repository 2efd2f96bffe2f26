package dev.tufa.adapter.generated;

import dev.tufa.adapter.generated.Scope.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Generates one query over {@link Data}, whose rows SQL determines. */
final class Queries {
  private static final int DEPTH = 2;
  private static final Pattern BUCKET = Pattern.compile("time_bucket|date_bin");
  private static final Pattern GROUPS =
      Pattern.compile("SELECT DISTINCT (?!ON)|GROUP BY|UNION \\(");
  private static final List<Type> ORDERED =
      List.of(Type.TIMESTAMP, Type.INTEGER, Type.CALENDAR_DATE);

  /** A query, or what stands after FROM, with the columns that it gives. */
  record Rows(Text text, Scope scope) {}

  /**
   * A whole statement.
   *
   * @param delivered the query that gives, on history, what it delivers live; null if a window
   *     function of it depends on rows that come later, which a live query does not wait for
   */
  record Query(Text text, boolean isOrdered, String delivered) {}

  private final Data data;
  private int aliases;
  boolean dependsOnLaterRows;

  private Queries(Data data) {
    this.data = data;
  }

  static Query generate(Data data, Choices choices) {
    return new Queries(data).statement(choices);
  }

  String newAlias() {
    return "q" + aliases++;
  }

  private Query statement(Choices choices) {
    List<Type> types = types(choices.part(), List.of(Type.values()));
    if (choices.oneIn(10)) {
      return overTimeWindows(types, choices.part());
    }
    boolean isOrdered = choices.oneIn(5) && !types.contains(Type.ROUNDED);
    Text text =
        query(types, Scope.EMPTY, choices.of(List.of(0, 1, 1, DEPTH)), choices.part()).text();
    // Live, a group that has a bucket among its keys comes only once that has closed.
    dependsOnLaterRows |= BUCKET.matcher(text.tufa()).find() && GROUPS.matcher(text.tufa()).find();
    return new Query(
        isOrdered ? sorted(text, types.size(), choices) : text,
        isOrdered,
        dependsOnLaterRows ? null : text.tufa());
  }

  private static List<Type> types(Choices choices, List<Type> among) {
    return IntStream.rangeClosed(0, choices.pick(3)).mapToObj(i -> choices.of(among)).toList();
  }

  private static Text sorted(Text query, int width, Choices choices) {
    return Text.of(
        "%s%s",
        query,
        Text.clause(
            " ORDER BY ",
            IntStream.rangeClosed(1, width)
                .mapToObj(place -> Text.of("%s%s", place, Windows.direction(choices)))
                .toList()));
  }

  /** The query may name the columns of {@code outer}. */
  Rows query(List<Type> types, Scope outer, int depth, Choices choices) {
    int shape = types.contains(Type.ROUNDED) ? 0 : choices.pick(10);
    if (shape >= 8 && depth > 0) {
      Rows first = query(types, outer, depth - 1, choices.part());
      Text second = query(types, outer, depth - 1, choices.part()).text();
      String operator = choices.of("UNION", "INTERSECT", "EXCEPT") + choices.of(" ALL", "");
      return new Rows(
          Text.of("SELECT * FROM ((%s) %s (%s)) %s", first.text, operator, second, newAlias()),
          first.scope);
    }
    Rows rows = select(types, outer, depth, shape == 6 ? "DISTINCT " : "", choices.part());
    return shape == 7
        ? new Rows(
            Text.of(
                "SELECT * FROM (%s LIMIT %s) %s",
                sorted(rows.text, types.size(), choices),
                choices.of("2", "1", "0", "5 OFFSET 1"),
                newAlias()),
            rows.scope)
        : rows;
  }

  /** A query with one column and at most one row. */
  Text oneValue(Type type, Scope outer, int depth, Choices choices) {
    if (choices.oneIn(3)) {
      Text rows = query(List.of(type), outer, depth, choices.part()).text;
      return Text.of("%s LIMIT 1", sorted(rows, 1, choices));
    }
    Rows from = from(depth, true, choices.part());
    return Text.of(
        "SELECT %s FROM %s%s",
        ownAggregate(type, from.scope, choices.part()),
        from.text,
        where(from.scope, outer, depth, choices.part()));
  }

  private Text ownAggregate(Type type, Scope rows, Choices choices) {
    return plain(rows, 0).aggregate(type, choices);
  }

  private Rows select(List<Type> types, Scope outer, int depth, String distinct, Choices choices) {
    Rows from = from(depth, depth > 0 || aliases > 0, choices.part());
    Text where = where(from.scope, outer, depth, choices.part());
    int shape = choices.pick(6);
    Choices ending = choices.part();
    Text end = Text.NONE;
    Expressions items = plain(from.scope.plus(outer), depth);
    Windows windows = new Windows(this, from.scope);
    if (shape == 2 || shape == 3) {
      List<Column> keys = plain(from.scope, 0).keys(2, ending.part());
      items = new Expressions(this, new Scope(keys), 0, aggregates(from.scope));
      end = groupBy(keys, ending);
      if (ending.oneIn(4)) {
        end =
            Text.of(
                keys.isEmpty() ? "%s HAVING %s ~ %s AND %s" : "%s HAVING %s",
                end,
                items.of(Type.BOOLEAN, 1, ending.part()));
      }
    } else if (shape > 3) {
      items = new Expressions(this, from.scope, 0, windows::call);
      if (ending.oneIn(4)) {
        Text call = windows.call(Type.INTEGER, ending.part());
        end = Text.of(" QUALIFY %s %s", call, ending.of("= 1", "<= 2", "> 1"));
      }
    }
    Rows list = list(types, items, from.scope, choices);
    return new Rows(
        Text.of(
            "SELECT %s%s FROM %s%s%s%s",
            distinct, list.text, from.text, where, Text.clause(" WINDOW ", windows.named), end),
        list.scope);
  }

  private BiFunction<Type, Choices, Text> aggregates(Scope rows) {
    return (type, choices) -> ownAggregate(type, rows, choices);
  }

  private static Text groupBy(List<Column> keys, Choices choices) {
    Text list = Text.list(keys.stream().map(Column::text).toList());
    return keys.isEmpty()
        // In a correlated subquery, DuckDB loses the empty group of GROUP BY ().
        ? Text.of(" GROUP BY () ~  HAVING count(*) >= 0")
        : Text.of(
            " GROUP BY "
                + choices.of(
                    "%s", "%s", "%s", "%s", "ROLLUP (%s)", "CUBE (%s)", "GROUPING SETS ((%s), ())"),
            list);
  }

  /** A select list, under names that its source does not have. */
  private Rows list(List<Type> types, Expressions items, Scope source, Choices choices) {
    List<String> names = new ArrayList<>(Data.KEYWORDS);
    source.columns().forEach(column -> names.remove(column.name()));
    List<Text> texts = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (Type type : types) {
      Choices item = choices.part();
      Column column =
          new Column(names.isEmpty() ? newAlias() : names.remove(item.pick(names.size())), type);
      texts.add(Text.of("%s AS %s", items.of(type, item.pick(4), item.part()), column.text()));
      columns.add(column);
    }
    return new Rows(Text.list(texts), new Scope(columns));
  }

  private Expressions plain(Scope scope, int depth) {
    return new Expressions(this, scope, depth, null);
  }

  private Text where(Scope rows, Scope outer, int depth, Choices choices) {
    Choices linking = choices.part();
    Text condition =
        choices.oneIn(2)
            ? plain(rows.plus(outer), depth).of(Type.BOOLEAN, 1 + choices.pick(3), choices.part())
            : null;
    if (!outer.columns().isEmpty()) {
      Text link = plain(rows, 0).link(outer, linking);
      condition =
          condition == null
              ? link
              : Text.of("%s %s %s", link, linking.of("AND", "AND", "OR"), condition);
    }
    return condition == null ? Text.NONE : Text.of(" WHERE %s", condition);
  }

  private Rows from(int depth, boolean qualifies, Choices choices) {
    int shape = choices.pick(depth == 0 ? 4 : 9);
    if (shape < 4) {
      Rows base =
          shape < 3 ? new Rows(Text.of("r"), data.stream()) : new Rows(Text.of("u"), data.table());
      return qualifies ? aliased(base) : base;
    } else if (shape < 6) {
      return switch (choices.pick(12)) {
        case 8, 9 -> values(choices.part());
        case 10 -> series(choices.part());
        case 11 -> reshaped(depth, choices.part());
        default -> derived(Scope.EMPTY, depth, choices);
      };
    } else if (choices.oneIn(8)) {
      return using(depth, choices.part());
    }
    Rows left = from(depth - 1, true, choices.part());
    if (choices.oneIn(10)) {
      return unnested(left, choices.part());
    } else if (choices.oneIn(8)) {
      Rows right = derived(left.scope, depth, choices.part());
      return new Rows(
          Text.of(
              choices.of("%s CROSS JOIN LATERAL %s", "%s LEFT JOIN LATERAL %s ON TRUE"),
              left.text,
              right.text),
          left.scope.plus(right.scope));
    } else if (choices.oneIn(5)) {
      return asOf(left, depth, choices.part());
    }
    Rows right =
        choices.oneIn(2)
            ? aliased(new Rows(Text.of("u"), data.table()))
            : choices.oneIn(2)
                ? derived(Scope.EMPTY, depth, choices.part())
                : from(0, true, choices.part());
    Scope both = left.scope.plus(right.scope);
    Text on = plain(left.scope, 0).link(right.scope, choices.part());
    if (choices.oneIn(5)) {
      on =
          Text.of(
              choices.of("%s AND %s", "%2$s"), on, range(left.scope, right.scope, choices.part()));
    }
    // A live join of two streams waits for the other's later rows.
    dependsOnLaterRows |= readsStream(left) && readsStream(right);
    if (choices.oneIn(3)) {
      Text more = plain(both, 0).of(Type.BOOLEAN, 2, choices.part());
      on = Text.of("%s %s %s", on, choices.of("AND", "AND", "OR"), more);
    }
    String kind = choices.of("JOIN", "LEFT JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN");
    return new Rows(Text.of("%s %s %s ON %s", left.text, kind, right.text, on), both);
  }

  private static boolean readsStream(Rows rows) {
    return Pattern.compile("\\br\\b").matcher(rows.text.tufa()).find();
  }

  /** A value of one side between two of the other. */
  private Text range(Scope left, Scope right, Choices choices) {
    boolean ofLeft = choices.oneIn(2);
    Expressions own = plain(ofLeft ? left : right, 0);
    Expressions other = plain(ofLeft ? right : left, 0);
    Type type = choices.of(ORDERED);
    Text low = other.leaf(type, choices.part());
    Text high = choices.oneIn(2) ? low : other.leaf(type, choices.part());
    return Text.of(
        "(%1$s %2$s %3$s AND %1$s %4$s %5$s)",
        own.leaf(type, choices.part()),
        choices.of(">=", ">"),
        moved(low, type, choices),
        choices.of("<=", "<"),
        moved(high, type, choices));
  }

  private static Text moved(Text value, Type type, Choices choices) {
    return type != Type.TIMESTAMP
        ? value
        : Text.of(
            choices.of("%s", "(%s + INTERVAL '2' SECOND)", "(%s - INTERVAL '7' SECOND)"), value);
  }

  /** The right side has one row for each key and place, since DuckDB picks any of several. */
  private Rows asOf(Rows left, int depth, Choices choices) {
    dependsOnLaterRows = true;
    // DuckDB would match NaN.
    Type key = choices.of(Type.EXACT.stream().filter(type -> type != Type.DOUBLE).toList());
    Type order = choices.of(ORDERED);
    List<Text> places = left.scope.of(order);
    List<Text> keys = left.scope.of(key);
    if (places.isEmpty()) {
      return left;
    }
    boolean isKeyed = !choices.oneIn(3) && !keys.isEmpty();
    Text rows =
        query(List.of(key, order, Type.INTEGER), Scope.EMPTY, depth - 1, choices.part()).text;
    Rows right =
        aliased(
            new Rows(
                Text.of(
                    "(SELECT %s AS k, t, max(v) AS v FROM (%s) %s (k, t, v) GROUP BY %s)",
                    isKeyed ? "k" : "max(v)", rows, newAlias(), isKeyed ? "k, t" : "t"),
                new Scope(
                    List.of(
                        new Column("k", isKeyed ? key : Type.INTEGER),
                        new Column("t", order),
                        new Column("v", Type.INTEGER)))));
    List<Column> columns = right.scope.columns();
    Text match =
        Text.of(
            choices.of("%s %s %s", "%3$s %2$s %1$s"),
            moved(choices.of(places), order, choices),
            choices.of(">=", ">", "<=", "<"),
            columns.get(1).text());
    String form =
        isKeyed
            ? choices.of("ON %1$s AND %2$s", "MATCH_CONDITION %2$s ON %1$s ~ ON %2$s AND %1$s")
            : "ON %2$s";
    Text equal = isKeyed ? Text.of("%s = %s", choices.of(keys), columns.get(0).text()) : Text.NONE;
    return new Rows(
        Text.of(
            "%s %s %s %s",
            left.text,
            Text.of(choices.of("ASOF JOIN", "ASOF LEFT JOIN", "LEFT ASOF JOIN ~ ASOF LEFT JOIN")),
            right.text,
            Text.of(form, equal, match)),
        left.scope.plus(right.scope));
  }

  private Rows values(Choices choices) {
    List<Type> types = types(choices.part(), Type.EXACT);
    List<Column> columns =
        IntStream.range(0, types.size())
            .mapToObj(i -> new Column(Data.KEYWORDS.get(i), types.get(i)))
            .toList();
    Expressions constants = plain(Scope.EMPTY, 0);
    List<Text> rows = new ArrayList<>();
    for (int left = choices.pick(3); left >= 0; left--) {
      rows.add(
          Text.of(
              "(%s)",
              Text.list(
                  types.stream()
                      .map(type -> constants.of(type, choices.pick(2), choices.part()))
                      .toList())));
    }
    String alias = newAlias();
    return new Rows(
        Text.of(
            "(VALUES %s) %s (%s)",
            Text.list(rows), alias, Text.list(columns.stream().map(Column::text).toList())),
        new Scope(columns).within(alias));
  }

  private Rows series(Choices choices) {
    boolean ofTimes = choices.oneIn(2);
    String alias = newAlias();
    String arguments =
        ofTimes
            ? "TIMESTAMP '2024-02-29 23:59:50', TIMESTAMP '2024-03-01 00:00:%s', INTERVAL '%s' SECOND"
                .formatted(choices.of("00", "07.25"), choices.of("5", "7"))
            : choices.of("1, 3", "-4, 7, 3", "3, 0, -1", "2, 1");
    Column item = new Column("item", ofTimes ? Type.TIMESTAMP : Type.INTEGER);
    return new Rows(
        Text.of("generate_series(%s) AS %s (item)", arguments, alias),
        new Scope(List.of(item)).within(alias));
  }

  /** A query under DISTINCT ON, GROUP BY ALL or UNPIVOT. */
  private Rows reshaped(int depth, Choices choices) {
    Type key = choices.of(Type.EXACT);
    Type value = choices.of(Type.EXACT);
    String shape =
        choices.of(
            "(SELECT DISTINCT ON (k) k, a AS v FROM %1$s ORDER BY k, b%2$s, a%2$s)",
            "(SELECT k, max(a) AS v FROM %s GROUP BY ALL)",
            "(SELECT k, v FROM %s UNPIVOT (v FOR place IN (a, b)))",
            "(SELECT k, v FROM %s UNPIVOT INCLUDE NULLS (v FOR place IN (a, b)) WHERE place <> 'a')");
    Text rows = query(List.of(key, value, value), Scope.EMPTY, depth - 1, choices.part()).text;
    return aliased(
        new Rows(
            Text.of(
                shape,
                Text.of("(SELECT * FROM (%s) %s (k, a, b))", rows, newAlias()),
                Windows.direction(choices)),
            new Scope(List.of(new Column("k", key), new Column("v", value)))));
  }

  /** Two queries joined by their first columns, which are then shown as one. */
  private Rows using(int depth, Choices choices) {
    // DuckDB would match NaN.
    Type key = choices.of(Type.EXACT.stream().filter(type -> type != Type.DOUBLE).toList());
    List<Column> columns =
        List.of(
            new Column("value", key),
            new Column("time", choices.of(Type.EXACT)),
            new Column("count", choices.of(Type.EXACT)));
    List<Text> sides = new ArrayList<>();
    for (Column own : columns.subList(1, 3)) {
      Text rows = query(List.of(key, own.type()), Scope.EMPTY, depth - 1, choices.part()).text;
      sides.add(Text.of("(%s) %s (%s, %s)", rows, newAlias(), columns.get(0).text(), own.text()));
    }
    String kind = choices.of("JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN");
    Text list =
        choices.oneIn(2) ? Text.of("*") : Text.list(columns.stream().map(Column::text).toList());
    return aliased(
        new Rows(
            Text.of(
                "(SELECT %s FROM %s %s %s USING (%s))",
                list, sides.get(0), kind, sides.get(1), columns.get(0).text()),
            new Scope(columns)));
  }

  private Rows unnested(Rows left, Choices choices) {
    Column item = new Column("item", choices.of(Type.EXACT));
    Expressions items = plain(left.scope, 0);
    String alias = newAlias();
    return new Rows(
        Text.of(
            "%s CROSS JOIN UNNEST(ARRAY[%s, %s]) AS %s (item)",
            left.text,
            items.of(item.type(), 1, choices.part()),
            items.leaf(item.type(), choices.part()),
            alias),
        left.scope.plus(new Scope(List.of(item)).within(alias)));
  }

  private Rows derived(Scope outer, int depth, Choices choices) {
    Rows rows = query(types(choices.part(), Type.EXACT), outer, depth - 1, choices.part());
    Text text =
        choices.oneIn(5)
            ? Text.of(
                "(WITH %1$s AS (%2$s) SELECT * FROM %1$s"
                    + choices.of(")", " UNION ALL SELECT * FROM %1$s)"),
                newAlias(),
                rows.text)
            : Text.of("(%s)", rows.text);
    return aliased(new Rows(text, rows.scope));
  }

  private Rows aliased(Rows rows) {
    String alias = newAlias();
    return new Rows(Text.of("%s %s", rows.text, alias), rows.scope.within(alias));
  }

  /** Groups by TUMBLE or HOP. Live, a window comes once its key has a row at or past its end. */
  private Query overTimeWindows(List<Type> types, Choices choices) {
    Scope stream = data.stream();
    int step = choices.of(List.of(5, 1, 60));
    int steps = 1 + choices.pick(3);
    Text windows =
        Text.of(
            (steps == 1
                    ? "TABLE(TUMBLE(TABLE r, DESCRIPTOR(%s), INTERVAL '%s' SECOND))"
                    : "TABLE(HOP(TABLE r, DESCRIPTOR(%s), INTERVAL '%s' SECOND,"
                        + " INTERVAL '%4$s' SECOND(3)))")
                + " ~ (SELECT r.*, time_bucket(to_seconds(%2$s), %1$s) + to_seconds(%2$s * n)"
                + " AS window_end FROM r, generate_series(1, %3$s) steps (n))",
            stream.time(),
            step,
            steps,
            step * steps);
    List<Column> keys = plain(stream, 0).keys(2, choices.part());
    List<Text> grouped = new ArrayList<>(List.of(Text.of("window_end")));
    List<Text> shown = new ArrayList<>(grouped);
    List<Text> names = new ArrayList<>();
    for (Column key : keys) {
      names.add(Text.of("k%s", names.size()));
      grouped.add(key.text());
      shown.add(Text.of("%s AS k%s", key.text(), names.size() - 1));
    }
    Expressions items = new Expressions(this, new Scope(keys), 0, aggregates(stream));
    Text text =
        Text.of(
            "SELECT %s, max(%s) AS newest, %s FROM %s%s GROUP BY %s",
            Text.list(shown),
            stream.time(),
            list(types, items, stream, choices).text,
            windows,
            where(stream, Scope.EMPTY, 0, choices.part()),
            Text.list(grouped));
    Text closed =
        Text.of(
            "SELECT * FROM (%s) w QUALIFY window_end <= max(newest) OVER (%s)",
            text, Text.clause("PARTITION BY ", names));
    return new Query(text, false, closed.tufa());
  }
}
