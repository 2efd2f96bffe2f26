package dev.tufa.adapter.plan;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.testing.Sql;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Groups that the cores share equal a plain recomputation to the bit, in order of first sight. */
class GroupRunTest {
  private static final int ROWS = 170_000;
  private static final int COMPACTED = 150_000;
  private static final long START = 1_699_999_200_000L;
  private static final List<Row> ALL = new ArrayList<>();
  private static final String RESULTS = "count(*), sum(v), sum(n), max(n)";

  @TempDir static Path folder;
  private static Engine engine;
  private static Sql sql;

  private record Row(int number, @Nullable String host, @Nullable Double v, long n) {}

  @BeforeAll
  static void fill() throws SQLException {
    engine = Engine.open(EngineConfig.inMemory().withData(folder));
    sql = new Sql(EmbeddedDriver.connect(engine));
    sql.run(
        "CREATE STREAM s (time TIMESTAMP, host VARCHAR, v DOUBLE, n BIGINT)",
        "CREATE TABLE teams (host VARCHAR, team VARCHAR)",
        "INSERT INTO teams VALUES ('h1', 'x'), ('h1', 'y'), ('h2', 'y'), ('gone', 'z')");
    Random random = new Random(1);
    try (Appender rows = engine.appender("s")) {
      for (int i = 0; i < ROWS; i++) {
        int host = random.nextInt(1 + i / 4000);
        Row row =
            new Row(
                i,
                host == 3 ? null : "h" + host,
                random.nextInt(20) == 0 ? null : random.nextInt(10_000) / 100.0,
                random.nextInt(90_000));
        ALL.add(row);
        rows.appendRow(START + i * 1000L, row.host, row.v, row.n);
        if (i + 1 == COMPACTED) {
          rows.flush();
          ((StreamRelation) engine.catalog().scope().relation("s")).log().compact();
        }
      }
    }
  }

  @AfterAll
  static void close() throws SQLException {
    sql.close();
    engine.close();
  }

  private static final class Totals {
    long count;
    @Nullable BigDecimal sum;
    long sumOfN;
    long highest;

    void add(Row row) {
      count++;
      if (row.v != null) {
        sum = new BigDecimal(row.v).add(sum == null ? BigDecimal.ZERO : sum);
      }
      sumOfN += row.n;
      highest = Math.max(highest, row.n);
    }

    @Override
    public String toString() {
      return count
          + "|"
          + (sum == null ? null : (Object) sum.doubleValue())
          + "|"
          + sumOfN
          + "|"
          + highest;
    }
  }

  /** Each row counts once for each of its keys. */
  private static List<String> expected(Stream<Row> rows, Function<Row, Stream<String>> keys) {
    Map<String, Totals> groups = new LinkedHashMap<>();
    rows.forEach(
        row ->
            keys.apply(row)
                .forEach(key -> groups.computeIfAbsent(key, any -> new Totals()).add(row)));
    return groups.entrySet().stream().map(group -> group.getKey() + group.getValue()).toList();
  }

  private static void check(String query, List<String> expected) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (Statement statement = sql.connection().createStatement();
        ResultSet rows = statement.executeQuery(query.formatted(RESULTS))) {
      while (rows.next()) {
        List<String> cells = new ArrayList<>();
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          cells.add(String.valueOf(rows.getObject(i)));
        }
        lines.add(String.join("|", cells));
      }
    }
    assertIterableEquals(expected, lines, query);
  }

  @Test
  void totals() throws SQLException {
    check("SELECT %s FROM s", expected(ALL.stream(), row -> Stream.of("")));
    check(
        "SELECT %s FROM s WHERE _offset >= 135000",
        expected(ALL.stream().skip(135_000), row -> Stream.of("")));
    check(
        "SELECT %s FROM s WHERE n > 7",
        expected(ALL.stream().filter(row -> row.n > 7), row -> Stream.of("")));
  }

  @Test
  void fewKeys() throws SQLException {
    check(
        "SELECT host, %s FROM s GROUP BY host",
        expected(ALL.stream(), row -> Stream.of(row.host + "|")));
    check(
        "SELECT host, _offset - mod(_offset, 3600), %s FROM s WHERE mod(n, 3) = 0 GROUP BY 1, 2",
        expected(
            ALL.stream().filter(row -> row.n % 3 == 0),
            row -> Stream.of(row.host + "|" + row.number / 3600 * 3600 + "|")));
    check(
        "SELECT mod(n, 5000), %s FROM s GROUP BY 1",
        expected(ALL.stream(), row -> Stream.of(row.n % 5000 + "|")));
  }

  @Test
  void moreKeysThanEachCoreShouldHold() throws SQLException {
    check("SELECT n, %s FROM s GROUP BY n", expected(ALL.stream(), row -> Stream.of(row.n + "|")));
  }

  @Test
  void theArmsOfAUnion() throws SQLException {
    check(
        "SELECT host, %s FROM (SELECT * FROM s WHERE n < 50 UNION ALL SELECT * FROM s WHERE n > 40) GROUP BY host",
        expected(
            Stream.concat(
                ALL.stream().filter(row -> row.n < 50), ALL.stream().filter(row -> row.n > 40)),
            row -> Stream.of(row.host + "|")));
  }

  @Test
  void anOuterJoinThatMakesSeveralRowsOfOne() throws SQLException {
    Map<String, List<String>> teams = Map.of("h1", List.of("x|", "y|"), "h2", List.of("y|"));
    List<String> expected =
        new ArrayList<>(
            expected(
                ALL.stream(),
                row -> teams.getOrDefault(String.valueOf(row.host), List.of("null|")).stream()));
    expected.add("z|1|null|null|null");
    check("SELECT team, %s FROM s FULL JOIN teams t ON s.host = t.host GROUP BY team", expected);
  }

  @Test
  void aRowThatFailsOnAnyCoreFailsTheQuery() {
    for (int offset : new int[] {5, 140_000, ROWS - 1}) {
      assertThatThrownBy(
              () -> sql.lines("SELECT sum(mod(n, _offset - %d)) FROM s".formatted(offset)))
          .hasMessageContaining("zero");
    }
  }
}
