package dev.tufa.server.ingest;

import static dev.tufa.server.ingest.Posts.shown;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.influxdb.client.InfluxDBClient;
import com.influxdb.client.InfluxDBClientFactory;
import com.influxdb.client.WriteApiBlocking;
import com.influxdb.client.domain.WritePrecision;
import com.influxdb.client.write.Point;
import com.influxdb.exceptions.BadRequestException;
import com.influxdb.exceptions.ForbiddenException;
import com.influxdb.exceptions.UnauthorizedException;
import dev.tufa.adapter.session.Role;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.server.http.Limits;
import dev.tufa.server.security.UsersFile;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xerial.snappy.Snappy;

class InfluxTest {
  private static final String TOKEN = "agent:pass:word";
  private static final Instant NOON = Instant.parse("2024-01-01T12:00:00.123456789Z");

  @TempDir static Path data;
  private static TestServer server;

  @BeforeAll
  static void start() {
    server = new TestServer(data, Limits.DEFAULT);
    new UsersFile(data).put("agent", Role.WRITE, "pass:word");
    new UsersFile(data).put("reader", Role.READ, "password");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static InfluxDBClient client(String token) {
    return InfluxDBClientFactory.create(
        server.address() + "?readTimeout=60000", token.toCharArray(), "org", "bucket");
  }

  private static String write(String lines) throws Exception {
    return shown(
        Posts.post(
            server,
            "/write?db=x&precision=s",
            lines.getBytes(UTF_8),
            "Authorization",
            "Bearer " + TOKEN));
  }

  private static List<String> columns(String stream) {
    return server.engine().catalog().scope().relation(stream).schema().columns().stream()
        .map(column -> column.name() + " " + column.type())
        .toList();
  }

  @Test
  void theJavaClientWritesEveryTypeAndEscape() throws Exception {
    Point point =
        Point.measurement("disk io,1")
            .addTag("mount point", "C:\\a b,c=d")
            .addField("busy", true)
            .addField("reads", Long.MIN_VALUE)
            .addField("note", "say \"hi\"\\\nagain ☃")
            .addField("share", 0.1)
            .time(NOON, WritePrecision.NS);
    try (InfluxDBClient client = client(TOKEN).enableGzip()) {
      assertThat(client.ping()).isTrue();
      assertThat(client.version()).isNotEmpty();
      assertThat(client.ready().getStatus().getValue()).isEqualTo("ready");
      client.getWriteApiBlocking().writePoint(point);
      client.getWriteApiBlocking().writePoint(point);
    }
    assertThat(columns("disk io,1"))
        .containsExactly(
            "time TIMESTAMP",
            "mount point VARCHAR",
            "busy BOOLEAN",
            "note VARCHAR",
            "reads BIGINT",
            "share DOUBLE");
    assertThat(server.sql("SELECT * FROM \"disk io,1\""))
        .containsExactly(
            "2024-01-01 12:00:00.123, C:\\a b,c=d, true, say \"hi\"\\\nagain ☃, -9223372036854775808, 0.1");
  }

  @Test
  void columnsAppearUnderARunningRule() throws Exception {
    assertThat(write("sys1,host=a load=1 1")).isEqualTo("204");
    server.sql("CREATE DETECTOR busy ON sys1 PARTITION BY host METRICS (load > 2)");
    String more = "sys1,host=a load=1 1\nsys1,host=a uptime=7i 1\nSYS1,zone=z,Host=a load=3 2";
    assertThat(write(more)).isEqualTo("204");
    assertThat(write(more)).isEqualTo("204");
    assertThat(server.sql("SELECT host, load, uptime, zone FROM sys1"))
        .containsExactly("a, 1.0, null, null", "a, null, 7, null", "a, 3.0, null, z");
    assertThat(server.sql("SELECT host FROM busy")).containsExactly("a");
  }

  @Test
  void writersThatBringColumnsAtOnceLoseNothing() throws Exception {
    List<Callable<String>> writers =
        IntStream.range(0, 24)
            .<Callable<String>>mapToObj(i -> () -> write("race n=%di,f%d=1 1".formatted(i, i % 8)))
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(6);
    for (Future<String> answer : threads.invokeAll(writers)) {
      assertThat(answer.get()).isEqualTo("204");
    }
    threads.shutdown();
    assertThat(server.sql("SELECT count(*), sum(n), sum(f0), sum(f7) FROM race"))
        .containsExactly("24, 276, 3.0, 3.0");
  }

  @Test
  void aConflictOfTypesNamesTheFieldAndSpoilsOnlyItsLine() throws Exception {
    try (InfluxDBClient client = client(TOKEN)) {
      WriteApiBlocking api = client.getWriteApiBlocking();
      api.writeRecord(WritePrecision.S, "tank level=1.5 1");
      assertThatThrownBy(
              () ->
                  api.writeRecords(
                      WritePrecision.S, List.of("tank extra=1,level=\"low\" 2", "tank level=3 3")))
          .isInstanceOf(BadRequestException.class)
          .hasMessageContaining("field type conflict: 'level' of tank is sent as string")
          .hasMessageContaining("dropped=1");
    }
    assertThat(columns("tank")).containsExactly("time TIMESTAMP", "level DOUBLE");
    assertThat(server.sql("SELECT level FROM tank")).containsExactly("1.5", "3.0");
  }

  @Test
  void aDeclaredStreamKeepsItsTypes() throws Exception {
    server.sql(
        "CREATE STREAM meter (id VARCHAR(3) NOT NULL, ts TIMESTAMP, n INTEGER, cost DECIMAL(5, 2))");
    assertThat(write("meter,id=a n=1i,cost=1.25 1")).isEqualTo("204");
    assertThat(write("meter,id=a n=1i,cost=1.25 1")).isEqualTo("204");
    assertThat(write("meter,id=a n=3000000000i 2")).contains("400", "Column 'n'");
    assertThat(write("meter n=1i 3")).contains("400", "'id' needs a value");
    assertThat(server.sql("SELECT * FROM meter"))
        .containsExactly("a, 1970-01-01 00:00:01.000, 1, 1.25");
  }

  @Test
  void equalReadingsWithinAMillisecondAreAllKeptOnce() throws Exception {
    try (InfluxDBClient client = client(TOKEN)) {
      for (int tries = 0; tries < 2; tries++) {
        client
            .getWriteApiBlocking()
            .writeRecord(
                WritePrecision.US, "hum g=1 1000\nhum g=2 1100\nhum g=1 1200\nhum g=1 1000");
      }
    }
    assertThat(server.sql("SELECT g, time_nanos FROM hum"))
        .containsExactly("1.0, null", "2.0, null", "1.0, 200000");
  }

  @Test
  void aStoreThatCannotWriteHasEverySenderTryAgain(@TempDir Path own) throws Exception {
    byte[] line = "m v=1".getBytes(UTF_8);
    byte[] series =
        Proto.message(
            1, Proto.message(1, Proto.message(1, "__name__", 2, "up"), 2, Proto.message(2, 1)));
    byte[] point =
        """
        {"resourceMetrics": [{"scopeMetrics": [{"metrics": [
          {"name": "g", "gauge": {"dataPoints": [{"timeUnixNano": 1000000, "asInt": 1}]}}]}]}]}"""
            .getBytes(UTF_8);
    try (TestServer failing = new TestServer(own, Limits.DEFAULT)) {
      assertThat(shown(Posts.post(failing, "/write", line))).isEqualTo("204");
      failing.engine().catalog().store().close();
      for (HttpResponse<String> response :
          List.of(
              Posts.post(failing, "/write", line),
              Posts.post(failing, "/api/v1/write", Snappy.compress(series)),
              Posts.post(failing, "/v1/metrics", point, "Content-Type", "application/json"))) {
        assertThat(shown(response)).startsWith("503");
        assertThat(response.headers().allValues("Retry-After")).containsExactly("1");
      }
    }
  }

  @Test
  void eachBadLineIsNamed() throws Exception {
    server.sql("CREATE VIEW seen AS SELECT 1 AS n");
    assertThat(write("# note\n\nbad v=1 1\nbad v 2\nbad v=3 3"))
        .isEqualTo(
            "400 {\"error\":\"partial write: Line 4, 'bad v 2': 'v' is not followed by = and a value. dropped=1\"}");
    assertThat(write("bad time=1")).contains("400", "may be named 'time'");
    assertThat(write("bad,v=a v=1")).contains("400", "'v'");
    assertThat(write("bad v=NaN")).contains("400", "field 'v'");
    assertThat(write("bad u=18446744073709551615u")).contains("400", "field 'u'");
    assertThat(write("bad v=1 1704110400000000000")).contains("400", "Check its unit");
    assertThat(write("seen v=1")).contains("400", "view seen");
    assertThat(write("x".repeat(129) + " v=1")).contains("400", "128");
    assertThat(
            write(
                IntStream.range(0, 1000)
                    .mapToObj(i -> "f" + i + "=1")
                    .collect(joining(",", "bad ", ""))))
        .contains("400", "1000 columns");
    assertThat(server.sql("SELECT v FROM bad")).containsExactly("1.0", "3.0");
  }

  @Test
  void aLineWithNoTimeGetsThatOfItsArrival() throws Exception {
    long before = System.currentTimeMillis();
    assertThat(write("untimed v=1")).isEqualTo("204");
    assertThat(
            (Long)
                server
                    .engine()
                    .catalog()
                    .query(server.engine().catalog().scope(), "SELECT time FROM untimed")
                    .get(0)[0])
        .isBetween(before, System.currentTimeMillis());
  }

  @Test
  void telegrafMayCreateItsDatabase() throws Exception {
    String path = "/query?u=agent&p=pass:word";
    assertThat(shown(server.http(path, "q=CREATE+DATABASE+%22telegraf%22")))
        .isEqualTo("200 {\"results\":[{\"statement_id\":0}]}");
    assertThat(shown(server.http(path + "&q=DROP+DATABASE+x", null))).contains("400", "/api/sql");
  }

  @Test
  void writingNeedsALoginAndTheRole() throws Exception {
    try (InfluxDBClient wrong = client("agent:wrong");
        InfluxDBClient reader = client("reader:password")) {
      assertThatThrownBy(() -> wrong.getWriteApiBlocking().writeRecord(WritePrecision.S, "no v=1"))
          .isInstanceOf(UnauthorizedException.class);
      assertThatThrownBy(() -> reader.getWriteApiBlocking().writeRecord(WritePrecision.S, "no v=1"))
          .isInstanceOf(ForbiddenException.class);
    }
    for (String path :
        List.of("/write", "/api/v2/write", "/api/v1/write", "/v1/metrics", "/query")) {
      assertThat(server.http(path, "no v=1").statusCode()).isEqualTo(401);
    }
    assertThat(server.sql("SELECT name FROM sys.streams")).doesNotContain("no");
    assertThat(shown(server.http("/write?u=agent&p=pass:word", "yes v=1"))).isEqualTo("204");
  }

  @Test
  void aBodyIsLimitedByItsUnpackedSize() throws Exception {
    HttpResponse<String> response =
        Posts.post(
            server,
            "/api/v2/write",
            Posts.gzip(new byte[Limits.DEFAULT.requestBytes() + 1]),
            "Content-Encoding",
            "gzip",
            "Authorization",
            "Token " + TOKEN);
    assertThat(shown(response)).startsWith("413 {\"code\":\"request too large\"");
  }
}
