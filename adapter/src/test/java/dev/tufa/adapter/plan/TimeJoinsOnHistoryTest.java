package dev.tufa.adapter.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Answers;
import dev.tufa.testing.Sql;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** ASOF and range joins over rows in no order, with NULLs and skewed keys. */
class TimeJoinsOnHistoryTest {
  private static final LocalDateTime START = LocalDateTime.of(2024, 1, 1, 0, 0);

  private static Sql tufa;
  private static Sql duckDb;

  @BeforeAll
  static void load() throws SQLException {
    tufa = Sql.inMemory();
    duckDb = Answers.duckDb();
    Random random = new Random(1);
    for (String name : List.of("a", "b")) {
      String columns = name + " (t TIMESTAMP, k VARCHAR, n INTEGER, x DOUBLE)";
      tufa.run("CREATE STREAM " + columns);
      duckDb.run("CREATE TABLE " + columns);
      List<String> rows = new ArrayList<>();
      for (int n = 0; n < 400; n++) {
        rows.add(
            "(TIMESTAMP '%tF %<tT', %s, %d, %s)"
                .formatted(
                    START.plusSeconds(n * 3L + random.nextInt(3)),
                    n % 31 == 0 ? "NULL" : "'k" + random.nextInt(1 + random.nextInt(9)) + "'",
                    n,
                    n % 17 == 0 ? "NULL" : (n * 2 + random.nextInt(2) - 400) * 0.25 + "e0"));
      }
      Collections.shuffle(rows.subList(0, 250), random);
      for (Sql engine : Arrays.asList(tufa, duckDb)) {
        engine.run("INSERT INTO " + name + " VALUES " + String.join(", ", rows));
      }
    }
  }

  @AfterAll
  static void close() throws SQLException {
    tufa.close();
    duckDb.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ASOF JOIN b ON a.k = b.k AND a.t >= b.t",
        "ASOF LEFT JOIN b ON a.k = b.k AND a.t > b.t",
        "ASOF LEFT OUTER JOIN b ON b.t >= a.t AND a.k = b.k",
        "ASOF INNER JOIN b ON a.t < b.t",
        "ASOF LEFT JOIN b ON a.k = b.k AND a.n % 2 = b.n % 2 AND a.x > b.x",
        "ASOF JOIN b ON a.k = b.k AND a.n >= b.x",
        "ASOF JOIN b ON a.k = b.k AND a.t - INTERVAL '9' SECOND >= b.t WHERE b.x > 0 AND a.n > 9",
        "ASOF JOIN b ON a.t >= b.t ASOF LEFT JOIN (SELECT n FROM a JOIN b USING (n, k)) c ON b.n > c.n",
        "JOIN b ON a.k = b.k AND b.t BETWEEN a.t - INTERVAL '20' SECOND AND a.t",
        "LEFT JOIN b ON a.t > b.t AND a.t < b.t + INTERVAL '5' SECOND AND a.x > b.x",
        "FULL JOIN b ON a.k = b.k AND a.t - b.t <= INTERVAL '9' SECOND AND a.t >= b.t",
        "RIGHT JOIN b ON a.x BETWEEN b.x AND b.n - 300",
        "JOIN b ON b.x > a.x - 1 AND b.x < a.x + 1",
        "LEFT JOIN b ON a.n BETWEEN b.n AND b.n + b.n * b.n % 23 - 3",
        "FULL JOIN b ON a.k = b.k AND a.x > b.x AND a.x < b.x + b.n % 7 * (b.n % 11)",
        "JOIN b ON a.n >= 200 - b.n % 50 AND a.n < nullif(200 + b.n % 50, 203) AND a.k <> b.k",
        "JOIN b USING (n) WHERE NOT EXISTS (SELECT 1 FROM b c WHERE a.n BETWEEN c.n AND c.n + 2 AND c.k = 'k0')",
        "JOIN b ON a.n = b.n WHERE EXISTS (SELECT 1 FROM b c WHERE c.n BETWEEN a.n AND a.n + 1 AND c.k = 'k0')"
      })
  void agreesWithDuckDb(String join) throws SQLException {
    String query = "SELECT a.n, a.k, b.n, b.t, b.x FROM a " + join;
    assertThat(Answers.of(tufa, query, false))
        .hasSizeGreaterThan(50)
        .isEqualTo(Answers.of(duckDb, query, false));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UNPIVOT (v FOR place IN (n, x))",
        "UNPIVOT INCLUDE NULLS (v FOR place IN (x AS 'first', y AS 'a longer one'))",
        "UNPIVOT INCLUDE NULLS ((v, w) FOR place IN ((x, k) AS 'one', (y, j) AS 'other'))"
      })
  void unpivotAgreesWithDuckDb(String clause) throws SQLException {
    String query =
        "SELECT * FROM (SELECT t, k, upper(k) AS j, CAST(n AS DOUBLE) AS n, x, -x AS y FROM a) "
            + clause;
    assertThat(Answers.of(tufa, query, false)).isEqualTo(Answers.of(duckDb, query, false));
    assertThat(tufa.text("EXPLAIN " + query)).contains("Unpivot");
  }

  @ParameterizedTest
  @CsvSource({">=, second", "<=, first"})
  void ofRowsWithOneTimeTheNearestInOrderOfArrivalIsJoined(String comparison, String expected)
      throws SQLException {
    assertThat(
            tufa.text(
                "SELECT w FROM (VALUES (1)) l (t) ASOF JOIN (VALUES (1, 'first'), (1, 'second')) r (t, w) ON l.t "
                    + comparison
                    + " r.t"))
        .isEqualTo(expected);
  }

  @Test
  void theEndsOfATypeAndNaNMatchNothingBeyondThem() throws SQLException {
    String ends = "(VALUES (-9223372036854775807 - 1), (9223372036854775807))";
    String doubles = "(VALUES (CAST('NaN' AS DOUBLE)), (CAST('-0.0' AS DOUBLE)), (0e0))";
    String count = "SELECT count(*) FROM %1$s l (t) ASOF JOIN %1$s r (t) ON l.t %2$s r.t";
    for (String comparison : List.of("<", ">")) {
      assertThat(tufa.text(count.formatted(ends, comparison))).isEqualTo("1");
      assertThat(tufa.text(count.formatted(ends, comparison + "="))).isEqualTo("2");
      assertThat(tufa.text(count.formatted(doubles, comparison))).isEqualTo("0");
      assertThat(tufa.text(count.formatted(doubles, comparison + "="))).isEqualTo("2");
    }
  }

  /** Every pair would be 25 billion. */
  @Test
  void oneLongRangeDoesNotSlowTheSearchOfTheOthers() throws SQLException {
    String many = "(SELECT a.n * 400 + b.n AS i FROM a, b)";
    assertThat(
            tufa.text(
                "SELECT count(*) FROM %1$s l JOIN %1$s r ON l.i BETWEEN r.i AND CASE r.i WHEN 0 THEN 999999 ELSE r.i END"
                    .formatted(many)))
        .isEqualTo("319999");
  }

  @Test
  void aRangeJoinTestsOnlyThePairsInItsRange() throws SQLException {
    String many = "(SELECT a.n * 400 + b.n AS i FROM a, b)";
    assertThat(
            tufa.text(
                "SELECT count(*) FROM %1$s l JOIN %1$s r ON l.i BETWEEN r.i AND r.i + 2"
                    .formatted(many)))
        .isEqualTo("479997");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ON a.k = b.k | needs one comparison",
        "ON a.t >= b.t AND a.n > b.n | needs one comparison",
        "ON a.k >= b.k | needs one comparison",
        "ON a.t >= b.t OR a.n = b.n | needs one comparison",
        "USING (k, t) | needs ON"
      })
  void anAsOfJoinOfAnotherShapeIsRefused(String condition, String reason) {
    assertThatThrownBy(() -> tufa.text("SELECT * FROM a ASOF JOIN b " + condition))
        .hasMessageContaining(reason);
  }
}
