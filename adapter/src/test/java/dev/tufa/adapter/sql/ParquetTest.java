package dev.tufa.adapter.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet files, to and from DuckDB and pyarrow. */
class ParquetTest {
  private static final String EVERY_TYPE =
      """
      SELECT true AS b, -8::TINYINT AS i8, -16::SMALLINT AS i16, -32 AS i32, 9007199254740993 AS i64, 0.5::REAL AS r,
        'NaN'::DOUBLE AS d, -12.34::DECIMAL(9, 2) AS small, '-123456789012345678901234.5'::DECIMAL(30, 1) AS wide,
        'ö🌡' AS s, DATE '1969-12-31' AS dt, TIME '13:05:00' AS clock, TIMESTAMP '2024-01-31 13:05:00.25' AS ts,
        ARRAY[1, NULL, 3] AS items
      UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
      """;

  @TempDir Path folder;
  private Sql tufa;
  private Sql duck;

  @BeforeEach
  void open() throws SQLException {
    tufa = Sql.inMemory();
    duck = Sql.open("jdbc:duckdb:");
    duck.run("SET autoinstall_known_extensions = false");
  }

  @AfterEach
  void close() throws SQLException {
    tufa.close();
    duck.close();
  }

  private String at(String sql) {
    return sql.replace("@", folder + "/");
  }

  @ParameterizedTest
  @ValueSource(strings = {"uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4_raw"})
  void readsEveryTypeFromDuckDb(String codec) throws SQLException {
    for (String version : List.of("v1", "v2")) {
      duck.run(
          at(
              "COPY (%s) TO '@d.parquet' (compression %s, parquet_version %s)"
                  .formatted(EVERY_TYPE, codec, version)));
      assertThat(tufa.lines(at("SELECT * FROM read_parquet('@d.parquet')")))
          .hasSize(2)
          .isEqualTo(tufa.lines(EVERY_TYPE));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"uncompressed", "snappy", "gzip", "zstd"})
  void duckDbReadsEveryTypeOfOurs(String codec) throws SQLException {
    tufa.run(
        at("COPY (%s) TO '@t.parquet' WITH (compression = '%s')".formatted(EVERY_TYPE, codec)));
    String text = "SELECT COLUMNS(*)::VARCHAR FROM ";
    assertThat(duck.lines(at(text + "'@t.parquet'")))
        .isEqualTo(duck.lines(text + "(" + EVERY_TYPE + ")"));
    assertThat(tufa.lines(at("SELECT * FROM read_parquet('@t.parquet')")))
        .isEqualTo(tufa.lines(EVERY_TYPE));
  }

  @Test
  void typesThatOnlyOthersHaveAreWidenedOrRefusedByName() throws SQLException {
    duck.run(
        at(
            """
            COPY (SELECT 255::UTINYINT AS a, 4294967295::UINTEGER AS b, 18446744073709551615::UBIGINT AS c,
              '1969-12-31 23:59:59.9999999'::TIMESTAMP_NS AS ns, '2024-01-01 01:00:00+01'::TIMESTAMPTZ AS tz,
              'ffffffff-0000-0000-0000-000000000001'::UUID AS id, {'x': 1, 'y': [[], ['a']]} AS nested,
              MAP {'k': 1} AS m, INTERVAL 1 DAY AS span) TO '@d.parquet'
            """));
    assertThat(
            tufa.text(
                at(
                    "SELECT a, b, c, ns, tz, id, p.nested.x, p.nested.y[2][1] FROM read_parquet('@d.parquet') p")))
        .isEqualTo(
            "255, 4294967295, 18446744073709551615, 1969-12-31 23:59:59.999, 2024-01-01 00:00:00.000, ffffffff-0000-0000-0000-000000000001, 1, a");
    assertThatThrownBy(() -> tufa.lines(at("SELECT * FROM read_parquet('@d.parquet')")))
        .hasMessageContaining("'m' holds a MAP");
    assertThatThrownBy(() -> tufa.lines(at("SELECT span FROM read_parquet('@d.parquet')")))
        .hasMessageContaining("INTERVAL");
    tufa.run(at("COPY (SELECT nested FROM read_parquet('@d.parquet')) TO '@t.parquet'"));
    assertThat(duck.text(at("SELECT nested::VARCHAR FROM '@t.parquet'")))
        .isEqualTo("{'x': 1, 'y': [[], [a]]}");
  }

  @Test
  void pyarrowAndTufaReadEachOther() throws Exception {
    tufa.run(at("COPY (" + EVERY_TYPE + ") TO '@ours.parquet'"));
    Path script =
        Prerequisites.projectRoot().resolve("adapter/src/test/resources/parquet/arrow.py");
    ProcessBuilder command =
        new ProcessBuilder(
            Prerequisites.program("pyarrow-python").toString(),
            "-Xutf8",
            script.toString(),
            folder.toString());
    Process python = command.redirectErrorStream(true).start();
    assertThat(new String(python.getInputStream().readAllBytes(), UTF_8).lines())
        .containsExactly(
            "True|-8|-16|-32|9007199254740993|0.5|nan|-12.34|-123456789012345678901234.5|ö🌡|1969-12-31|13:05:00|2024-01-31 13:05:00.250000|[1, None, 3]",
            "None" + "|None".repeat(13));
    List<String> expected =
        tufa.lines(
            """
            SELECT timestamp_millis(i - 1000), i, CASE WHEN i % 7 > 0 THEN 'hö' || (i % 5) END,
              CASE WHEN i % 3 > 0 THEN i / 4e0 END, CAST(-i * 0.01 AS DECIMAL(9, 2)), i % 2 = 0
            FROM generate_series(0, 2999) AS n (i)
            """);
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files.filter(file -> file.toString().contains("arrow-")))
          .hasSize(20)
          .allSatisfy(
              file ->
                  assertThat(tufa.lines("SELECT * FROM read_parquet('" + file + "')"))
                      .as("%s", file)
                      .isEqualTo(expected));
    }
  }

  @Test
  void skippingRowGroupsChangesNoAnswer() throws SQLException {
    duck.run(
        at(
            """
            COPY (SELECT epoch_ms(i * 1000) AS time, i::UINTEGER + 2147480000 AS n, 'h' || i // 3000 AS host,
              CASE i % 997 WHEN 0 THEN 'NaN' WHEN 1 THEN NULL ELSE (i // 2048 - 2)::DOUBLE * -1 END AS v
            FROM range(10000) AS r (i)) TO '@d.parquet' (row_group_size 2048)
            """));
    tufa.run("CREATE TABLE t (time TIMESTAMP, n BIGINT, host VARCHAR, v DOUBLE)");
    tufa.run(at("COPY t FROM '@d.parquet'"));
    Random random = new Random(1);
    for (int i = 0; i < 60; i++) {
      int edge = random.nextInt(6) * 2048 - random.nextInt(2);
      String sign = List.of("<", "<=", "=", ">=", ">").get(random.nextInt(5));
      String where =
          List.of(
                  "time %s timestamp_seconds(%d)".formatted(sign, edge),
                  "n %s %d".formatted(sign, 2147480000L + edge),
                  "v %s %d".formatted(sign, random.nextInt(7) - 3),
                  "host IN ('h%d', 'x') AND v IS NOT NULL".formatted(random.nextInt(5)))
              .get(i % 4);
      assertThat(
              tufa.text(
                  at("SELECT count(*), sum(n) FROM read_parquet('@d.parquet') WHERE " + where)))
          .as(where)
          .isEqualTo(tufa.text("SELECT count(*), sum(n) FROM t WHERE " + where));
    }
  }

  @Test
  void whatIsNotNeededIsNotRead() throws Exception {
    tufa.run(
        at(
            "COPY (SELECT i, i * 2 AS twice FROM generate_series(1, 140000) AS n (i)) TO '@t.parquet'"));
    Path file = folder.resolve("t.parquet");
    byte[] bytes = Files.readAllBytes(file);
    bytes[1000] ^= 1;
    Files.write(file, bytes);
    assertThat(tufa.text(at("SELECT max(twice) FROM read_parquet('@t.parquet')")))
        .isEqualTo("280000");
    assertThat(tufa.text(at("SELECT count(*) FROM read_parquet('@t.parquet') WHERE i > 139000")))
        .isEqualTo("1000");
    assertThatThrownBy(() -> tufa.text(at("SELECT max(i) FROM read_parquet('@t.parquet')")))
        .hasMessageContaining("does not match its checksum");
  }

  /** The footer has no checksum, so a change there may go unseen. It never crashes or hangs. */
  @Test
  void aDamagedFileIsAnErrorThatNamesIt() throws Exception {
    tufa.run(at("COPY (" + EVERY_TYPE + ") TO '@t.parquet'"));
    byte[] whole = Files.readAllBytes(folder.resolve("t.parquet"));
    Random random = new Random(2);
    int refused = 0;
    for (int i = 0; i < 300; i++) {
      byte[] bytes =
          i % 10 == 0 ? Arrays.copyOf(whole, random.nextInt(whole.length)) : whole.clone();
      if (i % 10 > 0) {
        bytes[random.nextInt(bytes.length)] ^= (byte) (1 + random.nextInt(255));
      }
      Files.write(folder.resolve("bad.parquet"), bytes);
      try {
        tufa.lines(at("SELECT * FROM read_parquet('@bad.parquet')"));
        assertThat(bytes).hasSameSizeAs(whole);
      } catch (SQLException e) {
        assertThat(e.getMessage()).startsWith("'bad.parquet': ");
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(150);
  }

  @Test
  void copyMatchesNamesConvertsAndSorts() throws SQLException {
    duck.run(
        at(
            "COPY (FROM (VALUES ('2024-01-02'::DATE, 7, 1), ('2024-01-01', 300, 2)) AS v (\"Time\", \"Tank Temp (°C)\", seconds)) TO '@d.parquet'"));
    tufa.run("CREATE STREAM s (time TIMESTAMP, tank_temp DOUBLE)", at("COPY s FROM '@d.parquet'"));
    assertThat(tufa.lines("SELECT * FROM s"))
        .containsExactly("2024-01-01 00:00:00.000, 300.0", "2024-01-02 00:00:00.000, 7.0");
    tufa.run("CREATE TABLE narrow (tank_temp TINYINT)", "CREATE TABLE dated (seconds TIMESTAMP)");
    assertThatThrownBy(() -> tufa.run(at("COPY narrow FROM '@d.parquet'")))
        .hasMessageContaining("Row 2, column 'tank_temp'");
    assertThatThrownBy(() -> tufa.run(at("COPY dated FROM '@d.parquet'")))
        .hasMessageContaining("times in any unit");
  }
}
