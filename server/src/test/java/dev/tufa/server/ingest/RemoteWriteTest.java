package dev.tufa.server.ingest;

import static dev.tufa.server.ingest.Posts.shown;
import static dev.tufa.server.ingest.Proto.message;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import dev.tufa.server.fixture.TestServer;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.xerial.snappy.Snappy;

class RemoteWriteTest {
  private static final String V1 = "application/x-protobuf";
  private static final String V2 = V1 + ";proto=io.prometheus.write.v2.Request";
  private static final long NOON = 1_704_110_400_000L;
  private static final double STALE = Double.longBitsToDouble(0x7FF0000000000002L);

  private final TestServer server = new TestServer();

  @AfterEach
  void stop() {
    server.close();
  }

  private HttpResponse<String> send(String query, String type, byte[]... parts) throws Exception {
    return Posts.post(
        server,
        "/api/v1/write" + query,
        Snappy.compress(Bytes.concat(parts)),
        "Content-Type",
        type,
        "Content-Encoding",
        "snappy");
  }

  private static byte[] sample(int second, double value) {
    return message(2, message(1, value, 2, NOON + 1000L * second));
  }

  private static byte[] series(byte[] samples, String... labels) {
    byte[] all = samples;
    for (int i = 0; i < labels.length; i += 2) {
      all = Bytes.concat(all, message(1, message(1, labels[i], 2, labels[i + 1])));
    }
    return message(1, all);
  }

  private List<String> rows() throws Exception {
    return server.sql("SELECT extract(SECOND FROM time), name, labels, value FROM metrics");
  }

  private List<String> received() throws Exception {
    return server.sql("SELECT outcome, item_count FROM sys.received ORDER BY outcome");
  }

  @Test
  void labelsHaveOneSpellingAndStayText() throws Exception {
    String odd = "a\"b\\c\n\u0001é☃";
    assertThat(
            shown(
                send(
                    "",
                    V1,
                    series(sample(1, 1), "job", "api", "__name__", "up", "Zone", "a", "gone", ""),
                    series(sample(2, Double.NaN), "Zone", "a", "__name__", "up", "job", "api"),
                    series(sample(3, 3), "__name__", "bare"),
                    series(sample(4, 4), "__name__", "odd", "path", odd))))
        .isEqualTo("204");
    assertThat(rows())
        .containsExactly(
            "1, up, {\"Zone\":\"a\",\"job\":\"api\"}, 1.0",
            "2, up, {\"Zone\":\"a\",\"job\":\"api\"}, NaN",
            "3, bare, {}, 3.0",
            "4, odd, {\"path\":\"a\\\"b\\\\c\\n\\u0001é☃\"}, 4.0");
    assertThat(server.sql("SELECT labels->>'path' FROM metrics WHERE name = 'odd'"))
        .containsExactly(odd);
  }

  @Test
  void whatIsNotStoredIsCounted() throws Exception {
    byte[] exemplar = message(3, message(2, 1.0));
    byte[] request =
        Bytes.concat(
            series(Bytes.concat(sample(1, 7), sample(2, STALE), exemplar), "__name__", "up"),
            message(3, message(2, "up")));
    assertThat(shown(send("", V1, request))).isEqualTo("204");
    assertThat(shown(send("", V1, request))).isEqualTo("204");
    assertThat(shown(send("", V1, series(message(4, message(3, 1.0)), "__name__", "native"))))
        .startsWith("400 Tufa stores no native histograms");
    assertThat(rows()).containsExactly("1, up, {}, 7.0");
    assertThat(received())
        .containsExactly(
            "exemplar, 2",
            "metadata, 2",
            "native_histogram, 1",
            "repeated, 1",
            "stale_marker, 2",
            "stored, 1");
    assertThat(server.http("/metrics", null).body())
        .contains("tufa_received_total{outcome=\"stale_marker\",protocol=\"remote_write\"} 2");
  }

  @Test
  void anInvalidSeriesSpoilsNoOther() throws Exception {
    assertThat(
            shown(
                send(
                    "",
                    V1,
                    series(sample(1, 1), "__name__", "twice", "a", "1", "a", "2"),
                    series(sample(2, 2), "job", "nameless"),
                    series(message(2, message(2, Long.MAX_VALUE)), "__name__", "never"),
                    series(sample(3, 3), "__name__", "long", "a", "x".repeat(70_000)),
                    message(
                        1,
                        Bytes.concat(
                            sample(4, 4), message(1, message(1, "__name__", 2, new byte[] {-1})))),
                    series(sample(5, 5), "__name__", "good"))))
        .isEqualTo(
            "400 5 samples are invalid. A series has the label 'a' twice. 1 samples were taken.");
    assertThat(rows()).containsExactly("5, good, {}, 5.0");
  }

  @Test
  void versionTwoTellsWhatWasWritten() throws Exception {
    byte[] symbols = message(4, "", 4, "__name__", 4, "up", 4, "job", 4, "api");
    byte[] labels = message(1, new byte[] {1, 2, 3, 4});
    HttpResponse<String> whole =
        send(
            "",
            V2,
            message(5, Bytes.concat(labels, sample(1, 1), sample(2, 0), message(5, message(1, 2)))),
            symbols);
    assertThat(whole.statusCode()).isEqualTo(204);
    assertThat(whole.headers().allValues("X-Prometheus-Remote-Write-Samples-Written"))
        .containsExactly("2");

    HttpResponse<String> partial =
        send(
            "",
            V2,
            symbols,
            message(5, Bytes.concat(labels, sample(3, 1))),
            message(5, Bytes.concat(message(1, new byte[] {1, 9}), sample(4, 1))));
    assertThat(shown(partial)).startsWith("400").contains("symbols");
    assertThat(partial.headers().allValues("X-Prometheus-Remote-Write-Samples-Written"))
        .containsExactly("1");
    assertThat(rows())
        .containsExactly(
            "1, up, {\"job\":\"api\"}, 1.0",
            "2, up, {\"job\":\"api\"}, 0.0",
            "3, up, {\"job\":\"api\"}, 1.0");
    assertThat(shown(send("", V1, symbols, message(5, labels)))).contains("400", "other version");
  }

  @Test
  void aRequestMayNameItsStream() throws Exception {
    byte[] up = series(sample(1, 1), "__name__", "up");
    server.sql(
        "CREATE STREAM own (value DOUBLE, note VARCHAR, labels VARCHAR, name VARCHAR, time TIMESTAMP)",
        "CREATE STREAM other (time TIMESTAMP, name VARCHAR, labels VARCHAR, value INTEGER)");
    assertThat(shown(send("?stream=a%22b", V1, up))).isEqualTo("204");
    assertThat(shown(send("?stream=own", V1, up))).isEqualTo("204");
    assertThat(shown(send("?stream=own", V1, up))).isEqualTo("204");
    assertThat(shown(send("?stream=other", V1, up))).contains("400", "value of type DOUBLE");
    assertThat(server.sql("SELECT name FROM \"a\"\"b\" UNION ALL SELECT name FROM own"))
        .containsExactly("up", "up");
  }

  @Test
  void whatCanNeverWorkIsNotToBeSentAgain() throws Exception {
    byte[] up = series(sample(1, 1), "__name__", "up");
    assertThat(shown(send("", V1 + ";proto=other", up))).startsWith("415");
    assertThat(shown(send("", "text/plain", up))).startsWith("415");
    assertThat(shown(send("", V1, up, new byte[] {10, 50}))).contains("400", "cut short");
    assertThat(shown(Posts.post(server, "/api/v1/write", up))).contains("400", "snappy");
    assertThat(shown(Posts.post(server, "/api/v1/write", up, "Content-Encoding", "zstd")))
        .startsWith("415");
    assertThat(shown(Posts.post(server, "/api/v1/push", up))).startsWith("404");
    assertThat(server.sql("SELECT name FROM sys.streams")).isEmpty();
  }

  @Test
  void aSmallBodyCannotStandForAHugeOne() throws Exception {
    byte[] claimsFourGigabytes = {-1, -1, -1, -1, 15, 0};
    assertThat(shown(Posts.post(server, "/api/v1/write", claimsFourGigabytes))).startsWith("413");

    byte[] series = message(5, Bytes.concat(message(1, new byte[] {1, 2, 2, 3}), sample(1, 1)));
    byte[][] parts = new byte[2000][];
    Arrays.fill(parts, series);
    parts[0] = message(4, "", 4, "__name__", 4, "up", 4, "x".repeat(60_000));
    assertThat(shown(send("", V2, parts))).startsWith("413");
  }
}
