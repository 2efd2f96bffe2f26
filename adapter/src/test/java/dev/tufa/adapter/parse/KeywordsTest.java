package dev.tufa.adapter.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.parser.TufaParserConstants;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.testing.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A keyword that needs no quotes is a name wherever a name can stand. Each place is written with @
 * for the word, and must come out the same with and without quotes.
 */
class KeywordsTest {
  /** Every word of the grammar that we write without quotes, and some of the rules' DDL. */
  private static final List<String> WORDS =
      Stream.concat(
              Arrays.stream(TufaParserConstants.tokenImage).map(image -> image.replace("\"", "")),
              Stream.of("STEP", "CLEAR", "SILENT", "METRICS", "DURING", "PROBABILITY", "GRAPH"))
          .map(word -> word.toLowerCase(Locale.ROOT))
          .filter(word -> SqlText.name(word).equals(word))
          .distinct()
          .toList();

  /** Running a statement takes a hundred times as long as parsing it. -Dwords=all runs them all. */
  private static final List<String> RUN =
      "all".equals(System.getProperty("words"))
          // A rule's key cannot have the name of one of its own columns, quoted or not.
          ? WORDS.stream().filter(word -> !word.matches("state|probability")).toList()
          : List.of("value", "time", "timestamp", "final", "measure", "count", "hour", "key");

  private static final String EXPRESSIONS =
      """
      @; (@); ((@)); @ - 50; (@ - 50); (@ + 1) * 2; (@ - @); -@; (@ * 2); (@ / 2); (@ % 2); (@ || 'a')
      (@ > 1); (@ < 1); (@ = @); (@ IS NULL); (@ NOT IN (1)); (@ NOT BETWEEN 1 AND @); (@ NOT LIKE @)
      (@ AND @); (NOT @); (@ IS DISTINCT FROM @); 1 IN (@ - 1, @); (@, @ - 1) = (1, 2); ROW(@ - 1, @)
      abs(@); abs(@ - 50); abs(@ + 50); f(@, @ - 1); f(@ => @ - 1); sum(DISTINCT @ - 1); sum(ALL @ + 1)
      count(@) FILTER (WHERE @ - 1 > 0); s.@ - 1; @.@; @[1]; a[@ - 1]; ARRAY[@ - 1, @]; @::DOUBLE
      CAST(@ AS INT); CASE @ WHEN @ THEN @ ELSE @ END; CASE WHEN @ - 1 > 0 THEN @ END
      extract(HOUR FROM @); floor(@ TO DAY); ceil(@ - 1); date_trunc('hour', @); date_trunc(@, HOUR)
      date_trunc('day', @, @); timestampdiff(DAY, @, @); timestampadd(DAY, @, @); INTERVAL @ DAY
      @ + INTERVAL '1' DAY; @ AT TIME ZONE @; (@ -> 'a' ->> @); f(@ ->> 'a'); trim(@); trim(BOTH @ FROM @)
      substring(@ FROM @ FOR @); position(@ IN @); overlay(@ PLACING @ FROM @); a LIKE @ ESCAPE @
      json_value(@, @ DEFAULT @ ON ERROR); json_object(@: @); json_object(@ VALUE @); json_array(@, @)
      json_object(KEY @ VALUE 1); array_agg(@ ORDER BY @); string_agg(@, @ ORDER BY @ DESC)
      percentile_cont(0.5) WITHIN GROUP (ORDER BY @); last_value(@) IGNORE NULLS OVER @
      sum(@) OVER (PARTITION BY @ ORDER BY @ ROWS 1 PRECEDING); sum(@) OVER (@ ORDER BY @ DESC NULLS LAST)
      sum(a) OVER (PARTITION BY @); prev(@ - 1); first(@ - 1); (SELECT @ FROM @); EXISTS (SELECT @ - 1)
      """;

  private static final String STATEMENTS =
      """
      SELECT @, @ AS @, a AS @ FROM s; SELECT a @, @ @ FROM s; SELECT DISTINCT @ - 1 FROM s
      SELECT STREAM @ - 1 FROM @; SELECT @.* FROM @ AS @ (@, b); SELECT a FROM s @, (@ JOIN b USING (@))
      SELECT a FROM @ LEFT JOIN @ ON @ - 1 = @ WHERE @ GROUP BY @, (@ - 1), ROLLUP (@) HAVING @ ORDER BY @
      SELECT a FROM s WINDOW @ AS (ORDER BY @), w AS (@) QUALIFY @ ORDER BY @ - 1 DESC, @ NULLS FIRST LIMIT 1
      WITH @ (@) AS (SELECT @ UNION ALL SELECT @) TABLE @; VALUES (@ - 1, @), (@, 1); SELECT a FROM UNNEST(@)
      SELECT a FROM TABLE(TUMBLE(TABLE @, DESCRIPTOR(@), INTERVAL '1' DAY)) GROUP BY HOP(@, a, b)
      SELECT a FROM s PIVOT (sum(@) FOR @ IN (1 AS @)); SELECT a FROM s UNPIVOT (@ FOR @ IN (@))
      INSERT INTO @ (@, a) VALUES (1, 2); INSERT INTO s (@) SELECT @ FROM @; INSERT INTO @ VALUES (1)
      UPDATE @ SET @ = @ - 1, a = (@ + 1) WHERE @; DELETE FROM @ WHERE (@ - 1) > @
      """;

  /** What follows an expression in a rule's DDL. */
  private static final String AFTER_EXPRESSION =
      """
      AS a; FOR 5 MINUTES; CLEAR WHEN a; WITH (a = 1); STEP 1 MINUTE; DURING TIME '07:00'; PROBABILITY p
      IDENTIFIED BY a; TRANSITIONS t; AT LEAST 0.5; GRAPH g; WITHIN 1 DAY; FEEDBACK f; ); , b
      """;

  private static final String SCRIPT =
      """
      CREATE STREAM s (t0 TIMESTAMP, @ DOUBLE NOT NULL, k0 VARCHAR);
      CREATE STREAM timed (@ TIMESTAMP, v0 INT) WITH (time_column = @);
      CREATE STREAM keyed (t0 TIMESTAMP, @ VARCHAR, v0 INT);
      CREATE TABLE @ (@ DOUBLE);
      INSERT INTO s (@, t0, k0) VALUES (51, '2024-01-01 00:00:01', 'a'), (93, '2024-01-01 00:01:01', 'a');
      INSERT INTO timed VALUES ('2024-01-01 00:00:01', 1), ('2024-01-01 00:01:01', 2);
      INSERT INTO keyed VALUES ('2024-01-01 00:00:01', 'a', 1), ('2024-01-01 00:00:02', 'a', 2);
      INSERT INTO @ (@) VALUES (50);
      UPDATE @ SET @ = (@ + 1) WHERE (@ - 50) = 0;
      SELECT abs(@ - 50), sum(@) OVER w FROM s WHERE @ > 5 WINDOW w AS (ORDER BY @) ORDER BY @ DESC;
      SELECT @, count(*) FROM s GROUP BY @ HAVING max(@) > 60;
      SELECT * FROM s JOIN @ USING (@);
      SELECT k0 FROM s JOIN (SELECT v0 FROM timed) ON (@ - 50) = v0;
      CREATE VIEW renamed (t0, @) AS SELECT t0, (@ - 50) FROM s;
      CREATE DETECTOR d1 ON renamed WINDOW 1 MINUTE
        METRICS (abs(@ - 40) < 5 AS @, avg(@ + 1) = 2, (@ - prev(@)) > max(@ - 1));
      CREATE DETECTOR d2 ON timed WINDOW 1 MINUTE METRICS (sum(v0) = 1, extract(MINUTE FROM @) = 1);
      CREATE ALERT a1 ON s WHEN 60 < @ FOR 0 SECONDS CLEAR WHEN 55 > @ WITH (severity = @);
      CREATE ALERT a2 ON keyed PARTITION BY @ WHEN v0 > 1;
      ALTER ALERT a2 SHELVE WHERE 'b' = @ FOR 1 HOUR;
      CREATE PATTERN p1 ON s MATCH SEQ(@, b0) WITHIN 1 HOUR
        DEFINE @ AS (@ - 50) < 2, b0 AS 60 < @ WITH (selection = 'next');
      CREATE PATTERN p2 ON keyed PARTITION BY @ MATCH COUNT(b0 DISTINCT v0) >= 2 WITHIN 1 HOUR DEFINE b0 AS 'a' = @;
      SELECT * FROM d1; SELECT * FROM d2; SELECT * FROM a1; SELECT * FROM a2; SELECT * FROM p1; SELECT * FROM p2;
      DELETE FROM @ WHERE (@ - 51) = 0;
      SELECT count(*) + 1 FROM @
      """;

  private static Stream<String> places(String text) {
    return Pattern.compile("; |\n").splitAsStream(text);
  }

  @Test
  void inEveryExpression() {
    assertThat(WORDS).contains("value", "time", "level").hasSizeGreaterThan(300);
    assertThat(misread(places(EXPRESSIONS), SqlReader::expression)).isEmpty();
  }

  @Test
  void inEveryClause() {
    assertThat(misread(places(STATEMENTS), SqlReader::statement)).isEmpty();
  }

  @Test
  void beforeEveryClauseOfARule() {
    assertThat(
            misread(places(AFTER_EXPRESSION).map(rest -> "1 < @ " + rest), SqlReader::expression))
        .isEmpty();
  }

  private static List<String> misread(Stream<String> places, Function<SqlReader, Fragment> part) {
    List<String> misread = new ArrayList<>();
    for (String place : places.toList()) {
      String wanted = parse(place.replace("@", "\"<w>\""), part);
      for (String word : WORDS) {
        String sql = place.replace("@", word);
        try {
          if (!parse(sql, part).equals(wanted.replace("<w>", word))) {
            misread.add(sql);
          }
        } catch (TufaException e) {
          misread.add(sql + ": " + e.getMessage());
        }
      }
    }
    return misread;
  }

  /** The tree, with every name in backticks, and what follows it. */
  private static String parse(String sql, Function<SqlReader, Fragment> part) {
    SqlReader reader = new SqlReader(sql);
    return part.apply(reader).node() + " then " + reader.rest();
  }

  static List<String> wordsToRun() {
    return RUN;
  }

  @ParameterizedTest
  @MethodSource("wordsToRun")
  void inStatementsThatRun(String word) {
    assertThat(run(word)).isEqualTo(Plain.RESULTS.replace("zzz", word));
  }

  /** What the script gives with a name that is no keyword. */
  private static final class Plain {
    static final String RESULTS = run("zzz");
  }

  private static String run(String word) {
    StringBuilder results = new StringBuilder();
    try (Sql sql = Sql.inMemory()) {
      for (String statement : Scripts.split(SCRIPT.replace("@", word))) {
        try {
          List<String> lines = Sql.lastLines(sql.connection(), statement);
          assertThat(lines.isEmpty()).as(statement).isEqualTo(!statement.startsWith("SELECT"));
          results.append(lines);
        } catch (SQLException e) {
          throw new AssertionError(statement + "\n" + e.getMessage(), e);
        }
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
    return results.toString();
  }
}
