package dev.tufa.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.Resources;
import dev.tufa.adapter.parse.Scripts;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Postgres;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** Asks Tufa and a real PostgreSQL the same, in the shapes that BI tools write. */
class AgainstPostgresTest {
  private static final Path EXAMPLE = Prerequisites.projectRoot().resolve("examples/grafana");

  @TempDir static Path folder;
  private static Postgres postgres;
  private static TestServer server;
  private static Connection theirs;
  private static Connection ours;

  private interface Question {
    Object ask(Connection connection) throws Exception;
  }

  @BeforeAll
  static void start() throws Exception {
    postgres = new Postgres(folder);
    server = new TestServer();
    theirs = postgres.connect();
    ours = Clients.pgjdbc(server, "user", Postgres.USER);
    for (Connection each : List.of(theirs, ours)) {
      Sql.lastLines(each, "SET TIME ZONE 'UTC'");
      for (String sql :
          script().filter(sql -> sql.matches("(?s)(--[^\n]*\n)?(CREATE|INSERT).*")).toList()) {
        Sql.lastLines(each, sql);
      }
    }
    loadExample();
  }

  /** PostgreSQL gets a copy of what the example's rules make. */
  private static void loadExample() throws Exception {
    Sql.lastLines(
        ours,
        Files.readString(EXAMPLE.resolve("rules.sql")),
        """
        INSERT INTO sensor SELECT timestamp_seconds(1714521600 + n), 'pump-' || d,
          57 + mod(n * n * 7 + d, 11) / 8e0 + CASE WHEN n > 900 AND d = 2 THEN 9 ELSE 0 END
        FROM generate_series(1, 1000) s (n), generate_series(1, 2) p (d) ORDER BY n, d
        """);
    Sql.lastLines(
        theirs,
        "CREATE TABLE sensor (time timestamptz, device text, temp float8)",
        "CREATE TABLE made (time timestamptz, device text, temp float8, low float8, high float8, odd bool, kind text)",
        "CREATE SCHEMA sys; ALTER TABLE made SET SCHEMA sys",
        "CREATE VIEW scored AS SELECT * FROM sys.made; CREATE VIEW running_hot (a, b, c, d, e, f) AS VALUES (1, 2, 3, 4, 5, 6)",
        "CREATE TABLE sys.open_alerts (since timestamptz, name text, key text, severity text, message text)");
    copy("SELECT * FROM scored", "sys.made");
    copy("SELECT since, name, key, severity, message FROM sys.open_alerts", "sys.open_alerts");
  }

  private static void copy(String query, String table) throws Exception {
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    copier(ours).copyOut("COPY (" + query + ") TO STDOUT BINARY", data);
    copier(theirs)
        .copyIn(
            "COPY " + table + " FROM STDIN BINARY", new ByteArrayInputStream(data.toByteArray()));
  }

  private static CopyManager copier(Connection connection) throws SQLException {
    return connection.unwrap(PGConnection.class).getCopyAPI();
  }

  @AfterAll
  static void stop() throws Exception {
    if (server != null) {
      server.close();
      postgres.stop();
    }
  }

  private static Stream<String> script() throws IOException {
    return Scripts.split(Resources.toString(Resources.getResource("postgres/both.sql"), UTF_8))
        .stream();
  }

  static Stream<String> queries() throws IOException {
    return script().filter(sql -> !sql.matches("(?s)(--[^\n]*\n)?(CREATE|INSERT).*"));
  }

  private static void assertSame(Question question) throws Exception {
    assertThat(question.ask(ours)).isEqualTo(question.ask(theirs));
  }

  /**
   * The names, and each value's text. A number that PostgreSQL works out as a decimal counts as a
   * double.
   */
  private static List<List<String>> answer(
      Connection connection, String query, List<Integer> decimals) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      List<String> names = new ArrayList<>();
      for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
        names.add(rows.getMetaData().getColumnLabel(i));
        if (rows.getMetaData().getColumnType(i) == Types.NUMERIC
            && rows.getMetaData().getPrecision(i) == 0) {
          decimals.add(i);
        }
      }
      List<List<String>> lines = new ArrayList<>(List.of(names));
      while (rows.next()) {
        List<String> line = new ArrayList<>();
        for (int i = 1; i <= names.size(); i++) {
          line.add(decimals.contains(i) ? Double.toString(rows.getDouble(i)) : rows.getString(i));
        }
        lines.add(line);
      }
      return lines;
    }
  }

  @ParameterizedTest
  @MethodSource("queries")
  void aQueryHasTheSameAnswer(String query) throws SQLException {
    List<Integer> decimals = new ArrayList<>();
    List<List<String>> expected = answer(theirs, query, decimals);
    assertThat(answer(ours, query, decimals)).isEqualTo(expected);
  }

  @Test
  void theDashboardShowsTheSame() throws Exception {
    JsonNode dashboard =
        new ObjectMapper().readTree(EXAMPLE.resolve("dashboards/sensors.json").toFile());
    List<String> queries = new ArrayList<>(dashboard.findValuesAsText("rawSql"));
    queries.addAll(dashboard.findValuesAsText("query"));
    assertThat(queries).hasSize(4);
    for (String written : queries) {
      String query =
          written
              .replace(
                  "$__timeGroupAlias(time, $__interval)",
                  "floor(extract(epoch from time)/20)*20 AS \"time\"")
              .replace(
                  "$__timeFilter(time)",
                  "time BETWEEN '2024-05-01T00:02:00.5Z' AND '2024-05-01T01:00:00Z'")
              .replace("${device:sqlstring}", "'pump-2'");
      assertThat(Sql.lastLines(theirs, query)).as(query).isNotEmpty();
      aQueryHasTheSameAnswer(query);
    }
  }

  @Test
  void copyWritesTheSameBytes() throws Exception {
    for (String table : List.of("(SELECT * FROM readings ORDER BY 1)", "plant_limits")) {
      for (String options :
          List.of("", "(FORMAT csv, HEADER, FORCE_QUOTE *)", "CSV DELIMITER ' '", "BINARY")) {
        assertSame(
            connection -> {
              ByteArrayOutputStream data = new ByteArrayOutputStream();
              copier(connection).copyOut("COPY " + table + " TO STDOUT " + options, data);
              return HexFormat.of().formatHex(data.toByteArray());
            });
      }
    }
  }

  @Test
  void pgjdbcDescribesTheSame() throws Exception {
    assertSame(each -> Sql.lines(each.getMetaData().getSchemas(), "TABLE_SCHEM"));
    assertSame(
        each ->
            Sql.lines(
                each.getMetaData().getTables(null, "public", "%", new String[] {"TABLE", "VIEW"}),
                "TABLE_NAME",
                "TABLE_TYPE",
                "REMARKS"));
    assertSame(
        each ->
            Sql.lines(
                each.getMetaData().getColumns(null, "public", "plant\\_limits", "%"),
                "COLUMN_NAME",
                "DATA_TYPE",
                "TYPE_NAME",
                "COLUMN_SIZE",
                "DECIMAL_DIGITS",
                "NULLABLE",
                "ORDINAL_POSITION",
                "IS_AUTOINCREMENT"));
    assertSame(
        each ->
            Sql.lines(
                each.getMetaData().getPrimaryKeys(null, "public", "plant_limits"),
                "COLUMN_NAME",
                "KEY_SEQ",
                "PK_NAME"));
    assertSame(
        each ->
            Sql.lines(
                each.getMetaData().getIndexInfo(null, "public", "plant_limits", false, true),
                "INDEX_NAME",
                "COLUMN_NAME",
                "NON_UNIQUE",
                "ASC_OR_DESC"));
    assertSame(each -> Sql.lines(each.getMetaData().getImportedKeys(null, "public", "readings")));
    assertSame(each -> Sql.lines(each.getMetaData().getProcedures(null, "public", "%")));
    assertSame(each -> Sql.lines(each.getMetaData().getFunctions(null, "public", "%")));
    assertSame(
        each ->
            Sql.lines(each.getMetaData().getUDTs(null, "public", "%", new int[] {Types.DISTINCT})));
    assertSame(
        each ->
            Sql.lines(each.getMetaData().getTypeInfo(), "TYPE_NAME", "DATA_TYPE")
                .contains("float8, 8"));
    assertSame(each -> each.getMetaData().getSQLKeywords().isEmpty());
    assertSame(Connection::getTransactionIsolation);
    assertSame(Connection::getSchema);
  }

  @Test
  void psqlDescribesTheSame() throws Exception {
    String[] commands = {
      "\\dt",
      "\\dv",
      "\\di",
      "\\d readings",
      "\\d plant_limits",
      "\\d warm",
      "\\pset tuples_only",
      "\\d plant_limits"
    };
    ProcessBuilder other = Clients.psql(server, Postgres.USER, Postgres.PASSWORD, commands);
    other
        .environment()
        .put(
            "PGPORT", Integer.toString(java.net.URI.create(postgres.url().substring(5)).getPort()));
    other.environment().put("PGDATABASE", "postgres");
    assertThat(Clients.output(Clients.psql(server, Postgres.USER, "", commands), ""))
        .contains("public|readings|table", "temp|double precision", "PRIMARY KEY")
        .isEqualTo(Clients.output(other, ""));
  }
}
