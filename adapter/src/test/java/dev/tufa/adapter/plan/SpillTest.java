package dev.tufa.adapter.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.streaming.memory.MemoryPool;
import dev.tufa.testing.Answers;
import dev.tufa.testing.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With far too little memory, a query gives the rows that it gives with plenty, or fails alone. */
class SpillTest {
  private static final int ROWS = 140_000;
  private static final MemoryPool LITTLE = new MemoryPool(4 << 20);

  @TempDir static Path folder;
  private static Engine crampedEngine;
  private static Engine roomyEngine;
  private static Sql cramped;
  private static Sql roomy;

  @BeforeAll
  static void load() throws SQLException {
    crampedEngine = Engine.open(EngineConfig.inMemory().withData(folder).withQueryMemory(LITTLE));
    roomyEngine = Engine.open(EngineConfig.inMemory());
    cramped = filled(crampedEngine);
    roomy = filled(roomyEngine);
  }

  /** Half of the rows have one key, some none, and one row is from 1970. */
  private static Sql filled(Engine engine) throws SQLException {
    Sql sql = new Sql(EmbeddedDriver.connect(engine));
    sql.run("CREATE STREAM s (time TIMESTAMP, id BIGINT, name VARCHAR, hot INTEGER, v DOUBLE)");
    Random random = new Random(4);
    try (Appender rows = engine.appender("s")) {
      for (long id = 0; id < ROWS; id++) {
        rows.appendRow(
            id == 777 ? 0 : 1_700_000_000_000L + id * 10,
            id,
            random.nextInt(50) == 0 ? null : "n" + random.nextInt(ROWS / 2),
            random.nextBoolean() ? -1 : random.nextInt(ROWS),
            random.nextInt(999) == 0 ? Double.NaN : random.nextInt(400_000) / 4.0);
      }
    }
    return sql;
  }

  @AfterEach
  void nothingIsLeft() throws Exception {
    assertThat(LITTLE.reserved()).isZero();
    try (var files = Files.list(folder)) {
      assertThat(files).noneMatch(file -> file.getFileName().toString().startsWith("spill"));
    }
  }

  @AfterAll
  static void close() throws SQLException {
    cramped.close();
    roomy.close();
    crampedEngine.close();
    roomyEngine.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, name FROM s ORDER BY name DESC, hot",
        "SELECT id FROM s ORDER BY v LIMIT 100000 OFFSET 5",
        "SELECT id, row_number() OVER (PARTITION BY name ORDER BY id) FROM s",
        "SELECT id, sum(v) OVER (PARTITION BY hot ORDER BY time ROWS 3 PRECEDING) FROM s",
        "SELECT id, sum(id) OVER (ORDER BY time ROWS 3 PRECEDING) FROM s",
        "SELECT id, lead(id) OVER (PARTITION BY name ORDER BY v) FROM s"
      })
  void sortsAndWindowsKeepTheirOrder(String query) throws SQLException {
    assertIterableEquals(Answers.of(roomy, query, true), Answers.of(cramped, query, true));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT name, count(*), max(v), first_value(id) FROM s GROUP BY name",
        "SELECT hot < 0, count(*), count(DISTINCT name), count(DISTINCT v) FROM s GROUP BY 1",
        "SELECT count(*), sum(n) FROM (SELECT count(*) OVER (PARTITION BY id) AS n FROM s) w",
        "SELECT id FROM s QUALIFY row_number() OVER (PARTITION BY name ORDER BY v DESC) = 1",
        "SELECT name, window_end, count(*) FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(time), INTERVAL '1' HOUR)) GROUP BY 1, 2",
        "SELECT a.id, b.id FROM s a JOIN s b ON a.name = b.name AND a.v < b.v",
        "SELECT a.id, b.id FROM s a FULL JOIN s b ON a.v = b.id AND a.hot < 0",
        "SELECT a.id, b.id FROM s a LEFT JOIN s b ON a.id = b.hot",
        "SELECT a.id, b.id FROM s a ASOF LEFT JOIN s b ON a.name = b.name AND a.time > b.time",
        "SELECT a.id, b.low FROM s a JOIN (SELECT id * 9 AS low, id * 9 + hot % 3 AS high FROM s LIMIT 50) b ON a.id BETWEEN b.low AND b.high",
        "SELECT id FROM s WHERE id - 1 IN (SELECT hot FROM s)",
        "SELECT name, hot FROM s INTERSECT SELECT name, -1 FROM s WHERE v > 50000",
        "SELECT v FROM s EXCEPT ALL SELECT id FROM s",
        "SELECT id, (SELECT max(v) FROM s o WHERE o.name = s.name) FROM s"
      })
  void groupsAndJoinsGiveTheSameRows(String query) throws SQLException {
    assertIterableEquals(Answers.of(roomy, query, false), Answers.of(cramped, query, false));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT array_agg(name) FROM s",
        "SELECT hot, array_agg(v) FROM s GROUP BY hot",
        "SELECT lead(v) OVER (ORDER BY v) FROM s",
        "SELECT count(*) FROM s a JOIN s b ON a.v < b.v"
      })
  void whatCannotBeSplitFailsAlone(String query) throws SQLException {
    assertThatThrownBy(() -> cramped.lines(query))
        .hasMessageStartingWith("The query needs more memory than queries may use (4 MiB");
    assertThat(cramped.lines("SELECT count(*) FROM s")).containsExactly("" + ROWS);
  }

  @Test
  void aQueryThatIsClosedHalfReadFreesWhatItHeld() throws SQLException {
    try (Statement statement = cramped.connection().createStatement();
        ResultSet rows = statement.executeQuery("SELECT * FROM s ORDER BY name")) {
      assertThat(rows.next()).isTrue();
      assertThat(LITTLE.reserved()).isPositive();
    }
  }

  @Test
  void rowsThatAreDrawnAtRandomAreDrawnOnce() throws SQLException {
    String sample = "(SELECT id, hot < 0 AS isHot FROM s WHERE rand() < 0.01)";
    assertThat(
            cramped.lines(
                "SELECT sum(CASE WHEN isHot IS NULL THEN -n ELSE n END) FROM"
                    + " (SELECT isHot, count(*) AS n FROM "
                    + sample
                    + " x GROUP BY ROLLUP (isHot)) y"))
        .containsExactly("0");
    assertThat(
            cramped.lines(
                "SELECT DISTINCT (SELECT count(*) FROM s WHERE s.id = x.id) FROM " + sample + " x"))
        .containsExactly("1");
  }
}
