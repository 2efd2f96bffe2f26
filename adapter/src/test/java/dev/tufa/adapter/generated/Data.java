package dev.tufa.adapter.generated;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.generated.Scope.Column;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A few rows of the stream r and the table u, whose columns are named by unquoted keywords. */
record Data(
    Scope stream, Scope table, List<String> readings, List<String> entries, boolean inOrder) {
  static final List<String> KEYWORDS =
      List.of(
          ("value count time date result current open close condition day hour measure method"
                  + " minute module month parameter pattern percent position power second start"
                  + " system timestamp trigger year corr")
              .split(" "));

  private static final DateTimeFormatter LITERAL =
      DateTimeFormatter.ofPattern("'TIMESTAMP '''uuuu-MM-dd HH:mm:ss.SSS''");
  private static final long[] GAPS_MILLIS = {0, 0, 1, 250, 1000, 2000, 7000, 61_000, -3000};

  static Data random(Random random) {
    List<String> names = new ArrayList<>(KEYWORDS);
    Collections.shuffle(names, random);
    List<Type> types = new ArrayList<>(List.of(Type.TIMESTAMP, Type.DOUBLE, Type.INTEGER));
    Type.EXACT.stream().filter(type -> type != Type.TIMESTAMP).forEach(types::add);
    List<Column> stream = columns(types, names);
    List<Column> table = columns(Type.EXACT, names.subList(types.size(), names.size()));

    boolean inOrder = random.nextInt(4) > 0;
    LocalDateTime time = LocalDateTime.of(2024, 2, 29, 23, 59, 50);
    List<String> readings = new ArrayList<>();
    for (int id = 0, rows = random.nextInt(30); id < rows; id++) {
      long gap = GAPS_MILLIS[random.nextInt(GAPS_MILLIS.length)];
      time = time.plus(Duration.ofMillis(inOrder ? Math.abs(gap) : gap));
      readings.add(row(id + ", " + LITERAL.format(time), types.stream().skip(1), random));
    }
    List<String> entries =
        IntStream.range(0, random.nextInt(9))
            .mapToObj(id -> row("" + id, Type.EXACT.stream(), random))
            .toList();
    List<Text> id = List.of(Text.name("id"));
    return new Data(
        new Scope(stream, id, stream.get(1).text()),
        new Scope(table, id, null),
        readings,
        entries,
        inOrder);
  }

  private static List<Column> columns(List<Type> types, List<String> names) {
    List<Column> columns = new ArrayList<>(List.of(new Column("id", Type.INTEGER)));
    types.forEach(type -> columns.add(new Column(names.get(columns.size() - 1), type)));
    return columns;
  }

  private static String row(String start, Stream<Type> types, Random random) {
    return types
        .map(
            type ->
                random.nextInt(6) == 0
                    ? "NULL"
                    : type.literals.get(random.nextInt(type.literals.size())))
        .collect(joining(", ", "(" + start + ", ", ")"));
  }

  /** Everything but the stream's rows. */
  List<Text> setUp() {
    return Stream.concat(
            Stream.of(
                Text.of("CREATE STREAM r (%s) ~ CREATE OR REPLACE TABLE r (%s)", declared(stream)),
                Text.of("CREATE TABLE u (%s) ~ CREATE OR REPLACE TABLE u (%s)", declared(table))),
            insert("u", entries).stream())
        .toList();
  }

  List<Text> script() {
    return Stream.concat(setUp().stream(), insert("r", readings).stream()).toList();
  }

  static List<Text> insert(String name, List<String> rows) {
    return rows.isEmpty()
        ? List.of()
        : List.of(Text.of("INSERT INTO %s VALUES\n  %s", name, String.join(",\n  ", rows)));
  }

  private static Text declared(Scope relation) {
    return Text.list(
        relation.columns().stream()
            .map(column -> Text.of("%s %s", column.text(), column.type().sql))
            .toList());
  }

  /** The same without some of its rows, the largest cuts first. */
  List<Data> smaller() {
    return Stream.concat(
            shorter(readings).map(rows -> new Data(stream, table, rows, entries, inOrder)),
            shorter(entries).map(rows -> new Data(stream, table, readings, rows, inOrder)))
        .toList();
  }

  private static Stream<List<String>> shorter(List<String> rows) {
    Stream.Builder<List<String>> lists = Stream.builder();
    for (int cut = rows.size(); cut > 0; cut /= 2) {
      for (int from = 0; from + cut <= rows.size(); from += cut) {
        List<String> rest = new ArrayList<>(rows);
        rest.subList(from, from + cut).clear();
        lists.add(rest);
      }
    }
    return lists.build();
  }
}
