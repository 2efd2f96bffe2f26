package dev.tufa.adapter.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.adapter.session.Role;
import dev.tufa.testing.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A query that borrows a plan gives what it gives with a plan of its own. */
class QueryShapesTest {
  private static final List<String> TERMS =
      List.of(
          "host = #",
          "host <> #",
          "host >= #",
          "lower(host)=#",
          "code = #",
          "time > #",
          "coarse <= #",
          "day < #",
          "time BETWEEN # AND #",
          "v > #",
          "v NOT BETWEEN # AND #",
          "r = #",
          "n = #",
          "n * 2 <= #",
          "price > #",
          "host = 'a' || #");

  private static final List<List<String>> LITERALS =
      List.of(
          List.of("'a'", "'a '", "'B'", "''", "'it''s'", "'?'", "'2'", "'a = 1 AND b'"),
          List.of(
              "TIMESTAMP '2024-01-01 00:00:01'",
              "timestamp '2024-01-01 00:00:01.5'",
              "'2024-01-01T00:00:02Z'",
              "'2024-01-01 00:00:01.999'",
              "'2024-01-01T01:00:01+01:00'",
              "'2024-02-30 00:00:00'",
              "TIMESTAMP '2024-01-01T00:00:01Z'"),
          List.of("2", "-1", "0", "2.5", "20.1", "2.0", "3000000000", "2e0", "0.1", "-0.0"));

  private static final String STREAM =
      "CREATE STREAM s (time TIMESTAMP, coarse TIMESTAMP(0), day DATE, host VARCHAR, code VARCHAR(1), v DOUBLE, r REAL, n INTEGER, price DECIMAL(4, 1))";

  private final Engine engine = Engine.open(EngineConfig.inMemory());
  private final Sql tufa = new Sql(EmbeddedDriver.connect(engine));
  private final Statements statements = new Statements(engine.catalog());

  @BeforeEach
  void fill() throws SQLException {
    tufa.run(
        STREAM,
        """
        INSERT INTO s VALUES
          ('2024-01-01 00:00:01', '2024-01-01 00:00:01', '2024-01-01', 'a', 'a', 2, 20.1, 2, 2.5),
          ('2024-01-01 00:00:01.5', '2024-01-01 00:00:02', '2024-01-02', 'a ', '2', 0.1, 2.5, -1, 2),
          ('2024-01-01 00:00:02', NULL, NULL, 'B', NULL, 2.5, NULL, 0, NULL),
          ('2024-01-01 00:00:03', '2024-01-01 00:00:03', '2023-12-31', '', 'B', 0, 0, NULL, 20.1)""");
  }

  @AfterEach
  void close() throws SQLException {
    tufa.close();
    engine.close();
  }

  private Object outcome(String sql) {
    try {
      return tufa.lines(sql);
    } catch (SQLException e) {
      return e.getMessage();
    }
  }

  @Test
  void anyLiteralsGiveTheRowsOrTheErrorOfTheirOwnPlan() {
    Random random = new Random(Long.getLong("seed", 1));
    int unique = 0;
    for (String term : TERMS) {
      for (List<String> literals : LITERALS) {
        for (String literal : literals) {
          String other = literals.get(random.nextInt(literals.size()));
          String sql =
              "SELECT _offset FROM s WHERE "
                  + term.replaceFirst("#", literal).replace("#", other)
                  + " ORDER BY 1 -- ";
          assertThat(outcome(sql)).as(sql).isEqualTo(outcome(sql + unique++));
        }
      }
    }
  }

  private boolean borrows(String sql) {
    return statements.plan(sql, new Access("", Role.ADMIN, FileAccess.NONE)).statement()
        instanceof QueryShapes.Bound;
  }

  private boolean theThirdBorrows(String sql) {
    assertThat(List.of(borrows(sql.formatted(1)), borrows(sql.formatted(2)))).containsOnly(false);
    return borrows(sql.formatted(3));
  }

  @Test
  void aDashboardsQueriesShareAPlanUntilTheCatalogChanges() throws SQLException {
    String panel =
        "SELECT date_trunc('minute', time), avg(v) FROM s WHERE host = 'h%d' AND n > %1$d"
            + " AND time BETWEEN '2024-01-0%1$dT00:00:00Z' AND TIMESTAMP '2024-02-01 00:00:00' GROUP BY 1 ORDER BY 1";
    assertThat(theThirdBorrows(panel)).isTrue();
    tufa.run("DROP STREAM s", STREAM);
    assertThat(borrows(panel.formatted(4))).isFalse();
  }

  @Test
  void aNumberThatDecidesTheOperatorsStaysInThePlan() {
    String ranked =
        "SELECT v FROM (SELECT v, row_number() OVER (PARTITION BY host ORDER BY time DESC) AS place FROM s WHERE %s) WHERE place <= %s";
    assertThat(theThirdBorrows(ranked.formatted("true", "%d"))).isFalse();
    assertThat(theThirdBorrows(ranked.formatted("host = 'h%d'", "1"))).isTrue();
  }

  @Test
  void liveQueriesAndThoseWithParametersKeepTheirOwn() {
    assertThat(theThirdBorrows("SELECT STREAM v FROM s WHERE n = %d")).isFalse();
    assertThat(theThirdBorrows("SELECT v FROM s WHERE n = %d AND v > ?")).isFalse();
  }
}
