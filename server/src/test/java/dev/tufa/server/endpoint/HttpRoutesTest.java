package dev.tufa.server.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.server.fixture.Shared;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.server.http.Limits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HttpRoutesTest {
  private final TestServer server = new TestServer();

  @BeforeEach
  void createStream() throws SQLException {
    server.sql(Shared.SENSOR);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private String post(String path, String body, String... headers) throws Exception {
    HttpResponse<String> response = server.http(path, body, headers);
    return response.statusCode() + " " + response.body().strip().replace('"', '\'');
  }

  @Test
  void rowsComeAsCsvToAClientThatPrefersIt() throws Exception {
    String query = "VALUES (TIMESTAMP '2024-01-01 00:00:00', '=a,b', 1.5e0, CAST(NULL AS INT))";
    String named = "SELECT * FROM (" + query + ") t (t, k, v, n)";
    assertThat(server.http("/api/sql", named, "Accept", "application/json;q=0.5, text/csv").body())
        .isEqualTo("t,k,v,n\n2024-01-01 00:00:00.000,\"'=a,b\",1.5,\n");
    assertThat(post("/api/sql", named, "Accept", "text/csv;q=0.1, */*")).startsWith("200 {");
    assertThat(post("/api/sql", "SELECT 1 / 0", "Accept", "text/csv")).startsWith("400 {'error'");
    String failsLate = "SELECT 1 / (n - 200000) FROM generate_series(1, 200000) t (n)";
    assertThatThrownBy(() -> server.http("/api/sql", failsLate, "Accept", "text/csv"))
        .isInstanceOf(IOException.class);
  }

  @Test
  void rowsGoInAsSqlJsonOrCsvAndComeOutAsJson() throws Exception {
    assertThat(post("/api/sql", Shared.reading(1))).isEqualTo("200 {'count':1,'warnings':[]}");
    assertThat(
            post(
                "/api/insert/sensor",
                "[{\"time\": \"2024-01-01T08:00:01+08:00\", \"device\": \"储罐\", \"temp\": 2}]"))
        .contains("'count':1");
    assertThat(
            post(
                "/api/insert/sensor?allow_missing_columns=true",
                "{\"time\": \"2024-01-01 00:00:02\", \"temp\": 3}\n{\"time\": \"2024-01-01 00:00:03\", \"temp\": 4}"))
        .contains("'count':2");
    assertThat(post("/api/insert/SENSOR", "time,device,temp\n2024-01-01 00:00:04,c,5\n"))
        .contains("'count':1");
    assertThat(
            post(
                "/api/sql",
                "{\"sql\": \"SELECT time, device FROM sensor WHERE temp > ?\", \"parameters\": [1.5], \"maxRows\": 2}"))
        .isEqualTo(
            "200 {'columns':[{'name':'time','type':'TIMESTAMP'},{'name':'device','type':'VARCHAR'}],"
                + "'rows':[{'time':'2024-01-01T00:00:01.000Z','device':'储罐'},{'time':'2024-01-01T00:00:02.000Z','device':null}]}");
  }

  @Test
  void aBodyMayBeZipped() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream zip = new GZIPOutputStream(bytes)) {
      zip.write("time,device,temp\n2024-01-01,a,5\n".getBytes(StandardCharsets.UTF_8));
    }
    assertThat(
            server.post(
                "/api/insert/sensor",
                bytes.toByteArray(),
                "Content-Type",
                "text/csv",
                "Content-Encoding",
                "gzip"))
        .contains("\"count\":1");
  }

  @Test
  void theLimitOfARequestCountsItsUnpackedBytes() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream zip = new GZIPOutputStream(bytes)) {
      zip.write(new byte[Limits.DEFAULT.requestBytes() + 1]);
    }
    assertThat(server.post("/api/insert/sensor", bytes.toByteArray(), "Content-Encoding", "gzip"))
        .contains("The request is over the limit of 67108864 bytes");
  }

  @Test
  void errorsNameTheirCauseAndStoreNothing() throws Exception {
    assertThat(post("/api/sql", "SELECT nope FROM sensor"))
        .startsWith("400 {'error':{'code':")
        .contains("nope");
    assertThat(post("/api/sql", "{\"query\": 1}")).startsWith("400").contains("sql, parameters");
    assertThat(
            post(
                "/api/insert/sensor?allow_missing_columns=true",
                "{\"time\": \"2024-01-01\"}\n{\"time\": \"soon\"}"))
        .startsWith("400")
        .contains("soon")
        .doesNotContain("tufa-");
    assertThat(post("/api/insert/sensor%22%20FROM%20'x", "{}")).startsWith("400");
    assertThat(server.http("/nothing", null).statusCode()).isEqualTo(404);
    assertThat(server.sql("SELECT * FROM sensor")).isEmpty();
  }

  @Test
  void aLiveQueryIsFollowedByLineOrInBursts() throws Exception {
    try (Stream<String> response = server.lines("/api/sql", "SELECT STREAM temp FROM sensor")) {
      Iterator<String> lines = response.iterator();
      assertThat(lines.next()).startsWith("{\"columns\"");
      server.sql(Shared.reading(7));
      assertThat(lines.next()).isEqualTo("{\"rows\":[{\"temp\":7.0}]}");
    }
    server.awaitRunning(0);
    assertThat(
            post(
                "/api/sql?waitMillis=50000",
                "SELECT STREAM _offset FROM sensor WHERE _offset >= 0"))
        .endsWith("'rows':[{'_offset':0}]}");
    assertThat(post("/api/sql", "{\"sql\": \"SELECT STREAM * FROM sensor\", \"waitMillis\": 1}"))
        .endsWith("'rows':[]}");
  }

  @Test
  void metricsCountRowsAndAnomalies() throws Exception {
    server.sql(
        "CREATE DETECTOR \"a\"\"b\" ON sensor METRICS (temp > 65)",
        Shared.reading(70),
        "SELECT * FROM \"a\"\"b\"");
    assertThat(server.http("/metrics", null).body())
        .contains(
            "tufa_rows_written_total 1.0",
            "tufa_detectors_anomaly_count{name=\"a\\\"b\"} 1.0",
            "jvm_memory_used_bytes");
    server.sql("DROP DETECTOR \"a\"\"b\"");
    assertThat(server.http("/metrics", null).body())
        .doesNotContain("tufa_detectors_anomaly_count{");
  }
}
