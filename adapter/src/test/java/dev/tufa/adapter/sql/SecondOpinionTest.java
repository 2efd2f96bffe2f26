package dev.tufa.adapter.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import com.google.common.io.Resources;
import dev.tufa.testing.Answers;
import dev.tufa.testing.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each query of second-opinion.sql gives the same rows in Tufa and in DuckDB. */
class SecondOpinionTest {
  private static Sql tufa;
  private static Sql duckDb;

  @BeforeAll
  static void load() throws SQLException {
    tufa = Sql.inMemory();
    duckDb = Answers.duckDb();
    String readings =
        " r (id INTEGER, t TIMESTAMP, k VARCHAR, v DOUBLE, n INTEGER, price DECIMAL(10, 2),"
            + " ok BOOLEAN, d DATE)";
    String sites = "CREATE TABLE s (k VARCHAR, site VARCHAR, lim DOUBLE)";
    tufa.run("CREATE STREAM" + readings, sites);
    duckDb.run("CREATE TABLE" + readings, sites);
    for (Sql engine : List.of(tufa, duckDb)) {
      engine.insert("r", readings());
      engine.run(
          "INSERT INTO s VALUES ('a', 'North', 50), ('b', 'North', 55), ('Zoë', 'South', NULL),"
              + " ('x', 'West', 1), (NULL, 'None', 2)");
    }
  }

  /** Times that tie, jump and step back, over a leap day, with NULLs in every other column. */
  private static List<List<Object>> readings() {
    Random random = new Random(2);
    List<String> keys = Arrays.asList("a", "a", "a", "b", "b", "c c", "Zoë", null);
    long[] gapsMillis = {0, 0, 1, 250, 1000, 7000, 61_000, -3000, 3_600_000, 400_000_000};
    LocalDateTime time = LocalDateTime.of(2023, 12, 20, 22, 0);
    List<List<Object>> rows = new ArrayList<>();
    for (int id = 0; id < 300; id++) {
      time = time.plus(Duration.ofMillis(gapsMillis[random.nextInt(gapsMillis.length)]));
      List<Object> row =
          Arrays.asList(
              id,
              time,
              keys.get(random.nextInt(keys.size())),
              50 + random.nextInt(-200, 200) / 8.0,
              random.nextInt(-5, 12),
              BigDecimal.valueOf(random.nextInt(-500, 99_999), 2),
              random.nextBoolean(),
              time.toLocalDate().plusDays(random.nextInt(-40, 40)));
      for (int column = 3; column < row.size(); column++) {
        row.set(column, random.nextInt(12) == 0 ? null : row.get(column));
      }
      rows.add(row);
    }
    return rows;
  }

  @AfterAll
  static void close() throws SQLException {
    tufa.close();
    duckDb.close();
  }

  static Stream<String> queries() throws IOException {
    return Resources.readLines(Resources.getResource("second-opinion.sql"), UTF_8).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("--"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("queries")
  void givesTheSameRows(String line) throws SQLException {
    List<String> forms = List.of(line.split(" -- DuckDB: ", -1));
    List<String> expected = comparable(duckDb, forms.get(forms.size() - 1));
    assertThat(expected).isNotEmpty();
    assertIterableEquals(expected, comparable(tufa, forms.get(0)));
  }

  private static List<String> comparable(Sql engine, String query) throws SQLException {
    return Answers.of(engine, query, query.matches(".* ORDER BY [^)]*"));
  }
}
