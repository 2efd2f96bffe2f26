package dev.tufa.adapter.rule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.engine.Appender;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RuleArithmeticTest {
  private static final String NAN = "CAST('NaN' AS DOUBLE)";
  private final ClockedEngine sql = new ClockedEngine(null);

  @BeforeEach
  void create() {
    sql.run("CREATE STREAM s (time TIMESTAMP, a INT, b SMALLINT, v DOUBLE, name VARCHAR)");
  }

  @AfterEach
  void close() {
    sql.close();
  }

  /** Each of the texts has a, b and v, for the next second. */
  private void insert(String... rows) {
    long stored = Long.parseLong(sql.run("SELECT count(*) FROM s").get(0));
    for (String row : rows) {
      sql.run(
          "INSERT INTO s VALUES ('2024-01-01 00:00:%02d', %s, 'abcd')".formatted(stored++, row));
    }
  }

  private List<String> rowsOf(String kind, String clauses) {
    List<String> rows = sql.run("CREATE %s r ON s %s; SELECT * FROM r".formatted(kind, clauses));
    List<String> explained = sql.run(sql.run("EXPLAIN " + kind + " r").get(0));
    assertThat(explained.subList(0, rows.size())).isEqualTo(rows);
    return rows;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a / b = 1.5",
        "a / 2 = 1.5",
        "1 / 2 = 0.5",
        "(a + 2) / (b * 2) = 1.25",
        "-a / b / 3 = -0.5",
        "6 / (a / b) = 4",
        "a / b * 100 = 150",
        "s.a / S.B = 1.5",
        "char_length(name) / 8 = 0.5",
        "abs(a / b) = 1.5",
        "round(a / b, 1) = 1.5",
        "floor(a / b) = 1",
        "coalesce(a / b, 0) = 1.5",
        "CASE WHEN a > 0 THEN a / b END = 1.5",
        "CASE WHEN a > 0 THEN 1 ELSE 0 END / b = 0.5",
        "a / b BETWEEN 1.4 AND 1.6",
        "a / b IN (1.5, 7)",
        "gt(a / b, 1.4)",
        "sum(gt(a, 1)) / 4 = 0.5",
        "CAST(a / b AS VARCHAR) = '1.5'",
        "prev(a) / b = 1.5",
        "prev(a / b) = 1.5",
        "msum(a, 2) / 4 = 1.5",
        "mavg(a / b, 2) = 1.5",
        "a / row_number() = 1.5",
        "sum(a) OVER (ROWS 1 PRECEDING) / 4 = 1.5",
        "sum(a > 0) / count(*) / 2 = 0.5",
        "max(a) / min(b) = 1.5",
        "max(a / b) = 1.5",
        "count(DISTINCT a) / count(*) = 0.5",
        "prev(sum(a)) / sum(b) = 1.5",
        "a / sum(b) = 0.75",
        // These need whole numbers, or are no numbers.
        "substring(name, a / b, 1) = 'a'",
        "left(name, a / b) = 'a' AND a / b = 1.5",
        "ARRAY[7, 8][a / b] = 7",
        "timestampadd(SECOND, a / b, time) = time + INTERVAL '1' SECOND",
        "time + INTERVAL '4' SECOND / b = time + INTERVAL '2' SECOND"
      })
  void wholeNumbersDivideExactly(String metric) {
    insert("3, 2, 1", "3, 2, 1", "3, 2, 1", "3, 2, 1", "3, 2, 1");
    assertThat(rowsOf("DETECTOR", "WINDOW 2 SECONDS METRICS (" + metric + ")")).isNotEmpty();
  }

  @Test
  void theExplainedSqlShowsTheCastAndDetailsDoNot() {
    insert("3, 2, 1", "3, 2, 1");
    assertThat(rowsOf("ALERT", "WINDOW 1 SECOND WHEN max(a / b) > avg(v)"))
        .singleElement()
        .asString()
        .endsWith("{\"max(a / b)\":1.5,\"avg(v)\":1.0}");
    assertThat(sql.run("EXPLAIN ALERT r").get(0))
        .contains("max(CAST(a AS DOUBLE) / nonzero(b))", "avg(nan_to_null(v))");
  }

  @Test
  void queriesAndViewsKeepTheirArithmetic() {
    insert("3, 2, 95", "3, 2, " + NAN);
    assertThat(sql.run("SELECT max(a / b), max(v) FROM s")).containsExactly("1|NaN");
    assertThat(
            sql.run(
                "CREATE VIEW halves AS SELECT time, a / b AS half FROM s; CREATE DETECTOR d ON halves METRICS (half = 1); SELECT count(*) FROM d"))
        .containsExactly("2");
  }

  @Test
  void aRowThatDividesByZeroIsListed() {
    insert("3, 0, 1", "3, 2, 1");
    assertThat(sql.run("CREATE DETECTOR d ON s METRICS (a / b > 1); SELECT second(time) FROM d"))
        .containsExactly("1");
    assertThat(sql.run("SELECT row_offset, cause FROM sys.rejected_rows"))
        .singleElement()
        .asString()
        .startsWith("0|Division by zero");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sum(a > 0) / count(*) > 0.5", "100.0 * sum(a > 0) / count(*) > 50"})
  void aShareOfNoRowsIsUnknownAndNoFailure(String share) {
    insert("3, 2, 1");
    sql.run("INSERT INTO s (time) VALUES ('2024-01-01 00:10:00')");
    assertThat(rowsOf("ALERT", "WINDOW 1 MINUTE WHEN " + share))
        .singleElement()
        .asString()
        .contains("RAISED");
    assertThat(sql.run("SELECT * FROM sys.rejected_rows")).isEmpty();
  }

  @Test
  void aPatternDividesExactlyToo() {
    insert("3, 2, 1", "1, 4, 1");
    assertThat(
            sql.run(
                """
                CREATE PATTERN p ON s MATCH SEQ(x, y) WITHIN 1 MINUTE
                  DEFINE x AS a / b = 1.5, y AS x.a / b = 0.75 PROBABILITY 1 / b;
                SELECT probability FROM p"""))
        .containsExactly("0.125");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "v > 90",
        "NOT v <= 90",
        "v / a > 30",
        "a / (v - 95) > 0",
        "sqrt(v) > 9",
        "abs(v - 1) > 90",
        "v BETWEEN 91 AND 99"
      })
  void nanClearsNoIncident(String condition) {
    insert("3, 2, 95", "3, 2, " + NAN, "3, 2, 95", "3, 2, 10");
    sql.run("CREATE ALERT r ON s WHEN " + condition);
    assertThat(sql.run("SELECT second(time), state FROM r"))
        .containsExactly("0|RAISED", "3|CLEARED");
  }

  @Test
  void nanThatIsComputedIsMissingToo() {
    insert("3, 1, 1", "0, 0, 0", "3, 1, 1");
    assertThat(rowsOf("ALERT", "WHEN a / v > 2")).hasSize(1);
  }

  @Test
  void isNanStillFindsIt() {
    insert("3, 2, 95", "3, 2, " + NAN, "3, 2, NULL");
    assertThat(
            rowsOf(
                "DETECTOR",
                "WINDOW 2 SECONDS METRICS (is_nan(v) AS nan, v IS NULL AS missing, sum(is_nan(v)) = 1 AS once)"))
        .map(row -> row.replaceAll(".*:(\\d\\d)\\.000\\|\\d\\|(\\w+).*", "$1 $2"))
        .containsExactly("01 nan", "01 missing", "02 once", "02 missing");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "max(v) > 90",
        "avg(v) > 55",
        "min(r) < 10",
        "sum(v) > 200",
        "count(v) < 4",
        "median(v) > 55",
        "std(v + r) > 40",
        "corr(v, r) > 0.5",
        "last(v) > 50",
        "sum(v < 50) = 0",
        "v > percentile(v, 75)",
        "v <> prev(v)",
        "NOT v < 50",
        "v > mavg(v, 3)",
        "mmax(r, 4) > 90",
        "coalesce(v, 0) < 20",
        "avg(v) > prev(avg(v))",
        "last_value(v) IGNORE NULLS OVER (ROWS 3 PRECEDING) > 50",
        "CASE WHEN v > 50 THEN 1 WHEN v <= 50 THEN 2 ELSE 3 END = 3",
        "CAST(v AS INT) > 50"
      })
  void aRuleSeesNanAsItSeesNull(String metric) {
    boolean hasAggregate =
        metric.matches(".*\\b(max|avg|min|sum|count|median|std|corr|last|percentile)\\(.*");
    for (String stream : List.of("nans", "nulls")) {
      sql.run(
          "CREATE STREAM %s (time TIMESTAMP, v DOUBLE %s, r REAL)"
              .formatted(stream, stream.equals("nans") ? "NOT NULL" : ""));
      Random random = new Random(7);
      try (Appender rows = sql.engine().appender(stream)) {
        Double missing = stream.equals("nans") ? (Double) Double.NaN : null;
        for (long second = 0; second < 400; second++) {
          rows.appendRow(
              1_700_000_000_000L + 1000 * second,
              random.nextInt(3) == 0 ? missing : Double.valueOf(random.nextInt(100)),
              random.nextInt(3) == 0 ? missing : Double.valueOf(random.nextInt(100)));
        }
      }
      sql.run(
          """
          CREATE DETECTOR d_%1$s ON %1$s %3$s METRICS (%2$s);
          CREATE ALERT a_%1$s ON %1$s %3$s WHEN %2$s"""
              .formatted(stream, metric, hasAggregate ? "WINDOW 5 SECONDS" : ""));
    }
    assertThat(sql.run("SELECT time FROM d_nans"))
        .isNotEmpty()
        .isEqualTo(sql.run("SELECT time FROM d_nulls"));
    assertThat(sql.run("SELECT time, state FROM a_nans"))
        .isNotEmpty()
        .isEqualTo(sql.run("SELECT time, state FROM a_nulls"));
    assertThat(sql.run(sql.run("EXPLAIN ALERT a_nans").get(0)))
        .containsAll(sql.run("SELECT * FROM a_nans"));
    assertThat(sql.run("SELECT * FROM sys.rejected_rows")).isEmpty();
  }
}
