package dev.tufa.server.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.server.cli.Main;
import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.Sql;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xerial.snappy.Snappy;

/** What befalls the data folder of a real server while it runs. */
class RunningServerIT {
  private static final int ROWS_PER_INSERT = 500;
  private static final String COUNTS = "SELECT (SELECT count(*) FROM s), count(*) FROM d";

  @TempDir static Path root;
  private static Path data;
  private static ServerProcess server;
  private static Sql tufa;
  private static int inserts;

  @BeforeAll
  static void start() throws IOException, SQLException {
    data = root.resolve("data");
    server = ServerProcess.brief(data);
    tufa = server.connect();
    tufa.run(
        "CREATE STREAM s (time TIMESTAMP, v DOUBLE)",
        "CREATE DETECTOR d ON s METRICS (v < prev(v, 2) OR v = 1) WITH (snapshot_every = 700)");
    insert();
  }

  @AfterAll
  static void stop() throws SQLException {
    tufa.close();
    server.close();
  }

  /** Each INSERT's second row is an anomaly, and so are the first two of all but the first. */
  private static void insert() throws SQLException {
    LocalDateTime time = LocalDateTime.of(2020, 1, 1, 0, 0).plusSeconds(inserts);
    tufa.insert("s", IntStream.range(0, ROWS_PER_INSERT).mapToObj(n -> List.of(time, n)).toList());
    inserts++;
  }

  private static String counts(long inserts) {
    return inserts * ROWS_PER_INSERT + ", " + (2 * inserts - 1);
  }

  private static String command(String... arguments) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    int status = Main.run(InputStream.nullInputStream(), output, output, arguments);
    return status + " " + output.toString(StandardCharsets.UTF_8);
  }

  @Test
  void aKillWouldLeaveNothingInTheTemporaryFolder() throws Exception {
    // A request of remote write, with no series, has Snappy loaded.
    HttpRequest write =
        HttpRequest.newBuilder(server.address().resolve("/api/v1/write"))
            .header("Content-Encoding", "snappy")
            .POST(HttpRequest.BodyPublishers.ofByteArray(Snappy.compress(new byte[0])))
            .build();
    assertThat(HttpClient.newHttpClient().send(write, BodyHandlers.discarding()).statusCode())
        .isEqualTo(204);
    assertThat(root.resolve("tmp")).isEmptyDirectory();
  }

  @Test
  void aSecondProcessIsRefused() {
    assertThat(command("sql", "--data", data.toString(), "-e", "SELECT 1"))
        .startsWith("1 Error: The data folder")
        .contains("is in use by another Tufa process");
  }

  @Test
  void aBackupHoldsEveryInsertThatHadReturnedAndOnlyWholeOnes() throws Exception {
    Path backup = root.resolve("backup");
    int before = inserts;
    CompletableFuture<String> copy =
        CompletableFuture.supplyAsync(
            () -> command("backup", "--data", data.toString(), backup.toString()));
    while (!copy.isDone()) {
      insert();
    }
    assertThat(copy.get()).startsWith("0 Backed up");
    try (Sql restored = Sql.inFolder(backup)) {
      long copied =
          Long.parseLong(restored.lines("SELECT count(*) FROM s").get(0)) / ROWS_PER_INSERT;
      assertThat(copied).isBetween((long) before, (long) inserts);
      assertThat(restored.lines(COUNTS)).containsExactly(counts(copied));
    }
    for (Path file : List.of(data.resolve("tufa.db-wal"), backup.resolve("tufa.db"))) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
  }

  @Test
  void aBackupKeepsTheLogins(@TempDir Path other) throws SQLException {
    String secured = other.resolve("data").toString();
    Path backup = other.resolve("backup");
    Sql.inFolder(Path.of(secured)).close();
    InputStream password =
        new ByteArrayInputStream("a long password\n".getBytes(StandardCharsets.UTF_8));
    assertThat(
            Main.run(
                password,
                OutputStream.nullOutputStream(),
                System.err,
                "user",
                "add",
                "ann",
                "--data",
                secured))
        .isZero();
    assertThat(command("backup", "--data", secured, backup.toString())).startsWith("0 ");
    assertThat(command("user", "list", "--data", backup.toString())).contains("ann read");
  }

  /** The system refuses to let the server's files grow, as on a full disk. */
  @Test
  void withNoSpaceWritesFailReadsGoOnAndWritingResumesAfterwards() throws Exception {
    limitFileSize("200000");
    try {
      for (int attempt = 0; attempt < 3; attempt++) {
        assertThatThrownBy(
                () -> {
                  for (int i = 0; i < 5000; i++) {
                    insert();
                  }
                })
            .hasMessageContaining("space");
        assertThat(tufa.lines(COUNTS)).containsExactly(counts(inserts));
      }
    } finally {
      limitFileSize("unlimited");
    }
    insert();
    assertThat(tufa.lines(COUNTS)).containsExactly(counts(inserts));
    stop();
    server = ServerProcess.brief(data);
    tufa = server.connect();
    assertThat(tufa.lines(COUNTS)).containsExactly(counts(inserts));
  }

  private static void limitFileSize(String bytes) throws IOException, InterruptedException {
    String prlimit = Prerequisites.program("prlimit").toString();
    Process process =
        new ProcessBuilder(prlimit, "--pid", "" + server.pid(), "--fsize=" + bytes + ":").start();
    assertThat(process.waitFor()).isZero();
  }
}
