package dev.tufa.adapter.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableTest {
  private static final String ALL = "SELECT * FROM limits ORDER BY tank";

  @TempDir Path folder;
  private Sql tufa;

  @BeforeEach
  void open() throws SQLException {
    tufa = Sql.inFolder(folder.resolve("data"));
    tufa.run(
        "CREATE TABLE limits (tank VARCHAR NOT NULL, low INTEGER, high DOUBLE)",
        "INSERT INTO limits VALUES ('A', 1, 10), ('B', 2, 20), ('C', NULL, 30)");
  }

  @AfterEach
  void close() throws SQLException {
    tufa.close();
  }

  private void restart() throws SQLException {
    tufa.close();
    tufa = Sql.inFolder(folder.resolve("data"));
  }

  private int changed(String sql) throws SQLException {
    try (Statement statement = tufa.connection().createStatement()) {
      return statement.executeUpdate(sql);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          INSERT INTO limits (high, tank) VALUES (5, 'D')                        | 1 | A 1 10.0/B 2 20.0/C null 30.0/D null 5.0
          INSERT INTO limits SELECT lower(tank), 0, -high FROM limits WHERE low = 1 | 1 | A 1 10.0/B 2 20.0/C null 30.0/a 0 -10.0
          UPDATE limits SET high = high + 1 WHERE low > 1                        | 1 | A 1 10.0/B 2 21.0/C null 30.0
          UPDATE limits SET low = high, high = low                               | 3 | A 10 1.0/B 20 2.0/C 30 null
          UPDATE limits AS l SET low = NULL WHERE l.tank IN ('A', 'X')           | 1 | A null 10.0/B 2 20.0/C null 30.0
          UPDATE limits SET high = (SELECT max(high) FROM limits)                | 3 | A 1 30.0/B 2 30.0/C null 30.0
          UPDATE Limits SET HIGH = 0 WHERE tank = 'X'                            | 0 | A 1 10.0/B 2 20.0/C null 30.0
          DELETE FROM limits WHERE low IS NULL                                   | 1 | A 1 10.0/B 2 20.0
          DELETE FROM limits WHERE low <> 1                                      | 1 | A 1 10.0/C null 30.0
          DELETE FROM limits WHERE high < (SELECT avg(high) FROM limits)         | 1 | B 2 20.0/C null 30.0
          DELETE FROM limits WHERE (tank, low, high) IN (SELECT * FROM limits)   | 2 | C null 30.0
          DELETE FROM limits                                                     | 3 | ``
          """)
  void aChangeCountsItsRowsAndOutlastsARestart(String sql, int count, String rows)
      throws SQLException {
    assertThat(changed(sql)).isEqualTo(count);
    String expected = rows.replace(" ", ", ").replace('/', '\n');
    assertThat(tufa.text(ALL)).isEqualTo(expected);
    restart();
    assertThat(tufa.text(ALL)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          INSERT INTO limits VALUES ('D', 1, 1), (NULL, 1, 1)            | tank
          UPDATE limits SET tank = nullif(tank, 'C')                     | tank cannot be NULL
          UPDATE limits SET low = 10 / (low - 2)                         | zero
          UPDATE limits SET low = 'many'                                 | many
          UPDATE limits SET low = high * 1e8                             | INTEGER
          UPDATE limits SET lowest = 1                                   | lowest
          UPDATE limits SET low = 1, low = 2                             | low
          UPDATE limits SET _row = 1                                     | _row
          UPDATE limits SET high = max(high)                             | ``
          DELETE FROM limits WHERE 10 / (low - 2) < 0                    | zero
          DELETE FROM limit_table                                        | limit_table
          CREATE TABLE other (_row BIGINT)                               | _row
          """)
  void aChangeThatFailsChangesNothing(String sql, String message) throws SQLException {
    String before = tufa.text(ALL);
    assertThatThrownBy(() -> tufa.run(sql))
        .isInstanceOf(SQLException.class)
        .hasMessageContaining(message);
    assertThat(tufa.text(ALL)).isEqualTo(before);
    restart();
    assertThat(tufa.text(ALL)).isEqualTo(before);
  }

  @Test
  void aStreamsRowsCannotBeUpdated() throws SQLException {
    tufa.run("CREATE STREAM s (time TIMESTAMP, v DOUBLE)");
    assertThatThrownBy(() -> tufa.run("UPDATE s SET time = time"))
        .hasMessageContaining("INSERT them anew");
  }

  @Test
  void copyStoresAllOfAFileOrNone() throws Exception {
    Path file = Files.writeString(folder.resolve("limits.csv"), "High;Tank;Low\n1,5;D;1\n2,5;;1\n");
    String copy = "COPY limits FROM '" + file + "'";
    assertThatThrownBy(() -> tufa.run(copy)).hasMessageContainingAll("line 3", "tank");
    Files.writeString(file, "High;Tank;Low\n1,5;D;1\n");
    assertThat(changed(copy)).isEqualTo(1);
    restart();
    assertThat(changed("COPY limits TO '" + file + "'")).isEqualTo(4);
    assertThat(file).hasContent("tank,low,high\nA,1,10.0\nB,2,20.0\nC,,30.0\nD,1,1.5\n");
  }

  @Test
  void aPreparedChangeSeesTheTableAsItIsEachTime() throws SQLException {
    try (PreparedStatement update =
        tufa.connection().prepareStatement("UPDATE limits SET high = high + ? WHERE tank = ?")) {
      for (String tank : List.of("A", "A", "X", "B")) {
        update.setDouble(1, 0.5);
        update.setString(2, tank);
        assertThat(update.executeUpdate()).isEqualTo(tank.equals("X") ? 0 : 1);
      }
    }
    assertThat(tufa.lines(ALL)).containsExactly("A, 1, 11.0", "B, 2, 20.5", "C, null, 30.0");
  }

  @Test
  void changesAtTheSameTimeAreNotLost() throws SQLException {
    IntStream.range(0, 40)
        .mapToObj(
            i ->
                CompletableFuture.runAsync(
                    () -> {
                      try (Sql other = Sql.inFolder(folder.resolve("data"))) {
                        other.run("UPDATE limits SET low = low + 1 WHERE tank = 'A'");
                      } catch (SQLException e) {
                        throw new AssertionError(e);
                      }
                    },
                    task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(tufa.lines("SELECT low FROM limits WHERE tank = 'A'")).containsExactly("41");
  }
}
