package dev.tufa.adapter.series;

import static dev.tufa.adapter.series.Backtracker.below;
import static dev.tufa.adapter.series.Backtracker.first;
import static dev.tufa.adapter.series.Backtracker.last;
import static dev.tufa.adapter.series.Backtracker.sum;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.series.Backtracker.Condition;
import dev.tufa.adapter.series.Backtracker.Row;
import dev.tufa.adapter.series.Backtracker.Shape;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Generated row patterns give a {@link Backtracker}'s matches: on history, and in views that are
 * kept across crashes. {@code -Dseeds=N} tries more.
 */
class RowPatternPropertyTest {
  private static final long START = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();
  private static final int PATTERNS_PER_SEED = 30;
  private static final int LIVE_PER_SEED = 10;
  private static final int NO_LIMIT = Integer.MAX_VALUE;

  /** No variable takes a row with this value, so it ends every open match. */
  private static final int STOP = 99;

  private static final List<Condition> CONDITIONS =
      List.of(
          new Condition("TRUE", at -> true),
          new Condition("v < 3", at -> below(at.back(0), 3)),
          new Condition("v > 0", at -> below(0, at.back(0))),
          new Condition("v > 1", at -> below(1, at.back(0))),
          new Condition("v > PREV(v)", at -> below(at.back(1), at.back(0))),
          new Condition(
              "v < PREV(v, 2) + 1", at -> at.back(2) != null && below(at.back(0), at.back(2) + 1)),
          new Condition("v > A.v", at -> below(last(at.valuesOf("A"), 0), at.back(0))),
          new Condition(
              "v < 4 AND FIRST(v) < 3",
              at -> below(at.back(0), 4) && below(first(at.valuesOf("ABC"), 0), 3)),
          new Condition(
              "(LAST(B.v, 1) IS NULL OR LAST(B.v, 1) < v)",
              at ->
                  last(at.valuesOf("B"), 1) == null
                      || below(last(at.valuesOf("B"), 1), at.back(0))),
          new Condition("FIRST(U.v, 1) IS NULL", at -> first(at.valuesOf("AC"), 1) == null),
          new Condition(
              "count(U.*) <= count(B.*) + 1",
              at -> at.valuesOf("AC").size() <= at.valuesOf("B").size() + 1),
          new Condition("sum(v) < 7", at -> below(sum(at.valuesOf("ABC")), 7)));

  private record Query(
      Shape pattern,
      Map<Character, Condition> conditions,
      String anchors,
      int within,
      String skip,
      boolean allRows) {
    static Query random(Random random) {
      Map<Character, Condition> conditions = new TreeMap<>();
      int among = random.nextBoolean() ? 6 : CONDITIONS.size();
      for (char name = 'A'; name <= 'C'; name++) {
        Condition chosen = CONDITIONS.get(random.nextInt(among));
        conditions.put(
            name,
            new Condition(
                chosen.sql() + " AND v IS DISTINCT FROM " + STOP,
                at -> !Objects.equals(at.back(0), STOP) && chosen.test().test(at)));
      }
      Shape pattern;
      do {
        pattern = shape(random, 3);
      } while (!Stream.of("A", "B", "C").allMatch(pattern.sql()::contains));
      String skip =
          List.of("PAST LAST ROW", "TO NEXT ROW", "TO LAST B", "TO FIRST B").get(random.nextInt(4));
      if (skip.endsWith("B")) {
        pattern = Shape.variable('A').then(pattern).then(Shape.variable('B'));
      }
      return new Query(
          pattern,
          conditions,
          random.nextInt(5) > 0 ? "" : random.nextBoolean() ? "^" : "$",
          random.nextInt(3) == 0 ? random.nextInt(12) : NO_LIMIT,
          skip,
          random.nextBoolean());
    }

    private static Shape shape(Random random, int depth) {
      int kind = depth == 0 ? 0 : random.nextInt(10);
      if (kind == 0) {
        return Shape.variable((char) ('A' + random.nextInt(3)));
      }
      Shape part = shape(random, depth - 1);
      boolean isReluctant = random.nextInt(3) == 0;
      return switch (kind) {
        case 1, 2, 3 -> part.then(shape(random, depth - 1));
        case 4 -> part.or(shape(random, depth - 1));
        case 5 ->
            random.nextBoolean()
                ? part.permuted(shape(random, depth - 1))
                : part.or(shape(random, 0));
        case 6 -> part.repeated("*", 0, NO_LIMIT, isReluctant);
        case 7 -> part.repeated("+", 1, NO_LIMIT, isReluctant);
        case 8 ->
            random.nextBoolean()
                ? part.repeated("?", 0, 1, isReluctant)
                : part.repeated("{,2}", 0, 2, isReluctant);
        default ->
            random.nextBoolean()
                ? part.repeated("{2,}", 2, NO_LIMIT, isReluctant)
                : part.repeated("{1,3}", 1, 3, isReluctant);
      };
    }

    String sql() {
      return """
          SELECT k, n, class, length, total, whole, firstB, lastU FROM s MATCH_RECOGNIZE (
            PARTITION BY k ORDER BY time
            MEASURES MATCH_NUMBER() AS n, CLASSIFIER() AS class, count(*) AS length, sum(A.v) AS total,
              FINAL count(*) AS whole, FINAL FIRST(B.v) AS firstB, RUNNING LAST(U.v, 1) AS lastU
            %s PER MATCH AFTER MATCH SKIP %s
            PATTERN (%s %s %s) %s SUBSET U = (A, C) DEFINE %s)"""
          .formatted(
              allRows ? "ALL ROWS" : "ONE ROW",
              skip,
              anchors.replace("$", ""),
              pattern.sql(),
              anchors.replace("^", ""),
              within == NO_LIMIT ? "" : "WITHIN INTERVAL '" + within + "' SECOND",
              conditions.entrySet().stream()
                  .map(each -> each.getKey() + " AS " + each.getValue().sql())
                  .collect(joining(", ")));
    }

    List<String> answer(List<Row> all) {
      List<String> lines = new ArrayList<>();
      for (String key : List.of("a", "b")) {
        List<Row> rows =
            all.stream()
                .filter(row -> row.key().equals(key))
                .sorted(Comparator.comparingInt(Row::second))
                .toList();
        Backtracker at = new Backtracker(rows, conditions, within);
        for (int start = 0, number = 0; start < (anchors.equals("^") ? 1 : rows.size()); start++) {
          if (at.matches(pattern, start, anchors.equals("$"))) {
            int whole = at.labels.length();
            number++;
            for (int length = allRows ? Math.min(1, whole) : whole; length <= whole; length++) {
              lines.add(
                  Stream.of(
                          key,
                          number,
                          length == 0 ? null : at.labels.charAt(length - 1),
                          length,
                          sum(at.valuesOf("A", length)),
                          whole,
                          first(at.valuesOf("B"), 0),
                          last(at.valuesOf("AC", length), 1))
                      .map(value -> Objects.toString(value, "NULL"))
                      .collect(joining("|")));
            }
            start += Math.max(1, rowsToSkip(at.labels.toString())) - 1;
          }
        }
      }
      return lines;
    }

    private int rowsToSkip(String labels) {
      return switch (skip) {
        case "PAST LAST ROW" -> labels.length();
        case "TO LAST B" -> labels.lastIndexOf('B');
        case "TO FIRST B" -> labels.indexOf('B');
        default -> 1;
      };
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void generatedPatternsGiveTheBacktrackersMatches(int seed, @TempDir Path folder) {
    Random random = new Random(seed * 7919L);
    int disorder = seed % 2 * 4;
    List<Row> rows = rows(random, disorder);
    Map<Query, List<String>> answers = new LinkedHashMap<>();
    while (answers.size() < PATTERNS_PER_SEED) {
      Query query = Query.random(random);
      try {
        answers.put(query, query.answer(rows));
      } catch (Backtracker.GaveUp e) {
        // There is nothing to compare with.
      }
    }
    assertThat(answers.values().stream().filter(List::isEmpty).count())
        .isLessThan(PATTERNS_PER_SEED / 2);
    List<Query> live =
        answers.keySet().stream()
            .filter(query -> !query.anchors.equals("$"))
            .limit(LIVE_PER_SEED)
            .toList();

    try (ClockedEngine engine = new ClockedEngine(folder)) {
      engine.run(
          "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v INTEGER) WITH (lateness = %d SECONDS)"
              .formatted(disorder));
      live.forEach(
          query ->
              engine.run(
                  "CREATE MATERIALIZED VIEW m" + live.indexOf(query) + " AS " + query.sql()));
      for (int from = 0, to; from < rows.size(); from = to) {
        to = Math.min(rows.size(), from + 1 + random.nextInt(20));
        engine.run(insert(rows.subList(from, to)));
        switch (random.nextInt(6)) {
          case 0 -> engine.crash();
          case 1, 2 -> engine.restart();
          default -> {}
        }
      }
      answers.forEach(
          (query, answer) ->
              assertThat(byKey(engine.run(query.sql()))).as(query.sql()).isEqualTo(answer));
      if (disorder > 0) {
        // These free the rows that wait, and wait themselves.
        engine.run(insert(List.of(new Row(220, "a", STOP), new Row(220, "b", STOP))));
      }
      for (Query query : live) {
        assertThat(byKey(engine.run("SELECT * FROM m" + live.indexOf(query))))
            .as(query.sql())
            .isEqualTo(answers.get(query));
      }
    }
  }

  private static List<Row> rows(Random random, int disorder) {
    List<Row> rows = new ArrayList<>();
    for (int i = 0, second = 10; i < 50; i++, second += random.nextInt(3)) {
      rows.add(
          new Row(
              second - random.nextInt(disorder + 1),
              random.nextInt(3) == 0 ? "b" : "a",
              random.nextInt(12) == 0 ? null : random.nextInt(5)));
    }
    rows.add(new Row(200, "a", STOP));
    rows.add(new Row(200, "b", STOP));
    return rows;
  }

  private static String insert(List<Row> rows) {
    return rows.stream()
        .map(
            row ->
                "('%s', '%s', %d)"
                    .formatted(
                        Values.format(DataType.TIMESTAMP, START + 1000L * row.second()),
                        row.key(),
                        row.value()))
        .collect(joining(", ", "INSERT INTO s VALUES ", ""));
  }

  private static List<String> byKey(List<String> lines) {
    return lines.stream().sorted(Comparator.comparing(line -> line.charAt(0))).toList();
  }
}
