package dev.tufa.adapter.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.adapter.session.Role;
import dev.tufa.adapter.session.Session;
import dev.tufa.testing.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No query goes on once it is no longer wanted. */
class StoppingTest {
  private final Engine engine = Engine.open(EngineConfig.inMemory());
  private Sql sql;

  @BeforeEach
  void create() throws SQLException {
    sql = new Sql(EmbeddedDriver.connect(engine));
    sql.run("CREATE STREAM s (time TIMESTAMP, v DOUBLE)");
  }

  @AfterEach
  void close() throws SQLException {
    sql.close();
    engine.close();
  }

  @Test
  void anAdminKillsAnyStatementAndOthersOnlyTheirOwn() throws SQLException {
    try (Statement statement = sql.connection().createStatement();
        Session other = engine.session(new Access("other", Role.WRITE, FileAccess.NONE))) {
      ResultSet live = statement.executeQuery("SELECT STREAM * FROM s");
      String kill = "KILL " + sql.text("SELECT id FROM sys.queries WHERE kind = 'LIVE_QUERY'");
      assertThatThrownBy(() -> other.execute(kill)).hasMessageContaining("needs the role admin");
      sql.run("INSERT INTO s VALUES ('2024-01-01', 1)");
      assertThat(live.next()).isTrue();
      sql.run(kill);
      assertThatThrownBy(live::next).hasMessageContaining("stopped by KILL");
    }
    assertThatThrownBy(() -> sql.run("KILL 999")).hasMessageContaining("No statement has the id");
  }

  /** Each would run for hours. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT median(v) OVER (ORDER BY v ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW) FROM s",
        "SELECT count(*) FROM s WHERE repeat('a', 200) || v SIMILAR TO '%a%a%a%a%a%a%a%a%b'",
        "SELECT regexp_replace(repeat('a', 200) || v, '(.*a){9}b', '') FROM s",
        "SELECT count(*) FROM s a JOIN s b ON a.v + b.v < 0",
        "SELECT count(*) FROM s a WHERE EXISTS (SELECT 1 FROM s b WHERE a.v + b.v < 0)"
      })
  void aQueryOnHistoryEndsAtTheTimeLimit(String query) throws SQLException {
    try (Appender rows = engine.appender("s")) {
      for (long i = 0; i < 400_000; i++) {
        rows.appendRow(i, (double) i);
      }
    }
    Activity.of(engine).limitQueryTime(Duration.ofMillis(700));
    assertThatThrownBy(() -> sql.lines(query)).hasMessageContaining("--query-timeout");
  }

  @Test
  void aSortThatIsCutInPartsKeepsTiesInOrder() throws SQLException {
    try (Appender rows = engine.appender("s")) {
      for (long i = 0; i < 2_200_000; i++) {
        rows.appendRow(i, (double) (i * 7919 % 1000));
      }
    }
    assertThat(
            sql.text(
                """
                SELECT count(*), count(*) FILTER (WHERE v < pv OR (v = pv AND time < pt))
                FROM (SELECT time, v, lag(v) OVER () AS pv, lag(time) OVER () AS pt FROM (SELECT * FROM s ORDER BY v))
                """))
        .isEqualTo("2200000, 0");
  }

  @Test
  void likeAgreesWithItsRegularExpressionAndDoesNotBacktrack() throws SQLException {
    assertThat(sql.text("VALUES repeat('a', 5000) LIKE '%a%a%a%a%a%a%a%a%b'")).isEqualTo("false");
    assertThat(
            sql.text("VALUES ('ÄB🌡' ILIKE 'äb_', '5%' LIKE '_!%' ESCAPE '!', 'a' NOT LIKE 'A')"))
        .isEqualTo("true, true, true");
    Random random = new Random(1);
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      String text = word(random, "a", "b", "\n", "🌡");
      String pattern = word(random, "a", "b", "%", "%", "_");
      rows.add(
          List.of(
              text, pattern, text.matches("(?s)" + pattern.replace("%", ".*").replace('_', '.'))));
    }
    sql.run("CREATE TABLE t (x VARCHAR, p VARCHAR, expected BOOLEAN)");
    sql.insert("t", rows);
    assertThat(sql.lines("SELECT DISTINCT expected, x LIKE p FROM t"))
        .containsExactlyInAnyOrder("true, true", "false, false");
  }

  private static String word(Random random, String... letters) {
    StringBuilder word = new StringBuilder();
    random.ints(random.nextInt(6), 0, letters.length).forEach(i -> word.append(letters[i]));
    return word.toString();
  }
}
