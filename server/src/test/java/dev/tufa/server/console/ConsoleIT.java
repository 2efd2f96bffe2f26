package dev.tufa.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Role;
import dev.tufa.connectors.notify.ChartLinks;
import dev.tufa.server.cli.Main;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.server.http.Limits;
import dev.tufa.server.security.UsersFile;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** The console and scan's report, in a real browser. */
class ConsoleIT {
  private static final String HOSTILE = "</script><img src=x onerror=alert(1)><b>'&amp;";
  private static final int ROWS = 600;
  private static final int SPIKE = 400;

  private static Browser browser;

  @TempDir Path folder;
  private TestServer server;

  @BeforeAll
  static void startBrowser() {
    browser = new Browser();
  }

  @AfterAll
  static void stopBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @BeforeEach
  void startServer() throws SQLException {
    server = new TestServer();
    server.sql("CREATE STREAM sensor (time TIMESTAMP, device VARCHAR, temp DOUBLE)");
  }

  @AfterEach
  void nothingBecameMarkupAndNoScriptFailed() {
    try {
      assertThat(browser.count("main img, main script, td b, h2 b, button b, .error b")).isZero();
      assertThat(browser.scriptErrors()).isEmpty();
    } finally {
      browser.open("about:blank");
      server.close();
    }
  }

  private void fill(String device, int rows) {
    Random noise = new Random(1);
    try (Appender sensor = server.engine().appender("sensor")) {
      for (int row = 0; row < rows; row++) {
        sensor
            .append(row * 1000L)
            .append(device)
            .append(row == SPIKE ? 90 : 50 + noise.nextDouble())
            .endRow();
      }
    }
  }

  private void open(String page) {
    browser.open(server.address() + "/#" + page);
  }

  @Test
  void theOverviewShowsAlertsAndErrorsAsText() throws SQLException {
    fill(HOSTILE, ROWS);
    server.sql(
        "CREATE ALERT warm ON sensor PARTITION BY device WHEN temp > 10 WITH (severity = '<b>x')",
        "CREATE DETECTOR broken ON sensor METRICS (CAST(device AS INT) > 0)");
    open("overview");
    browser.see("main", "device=" + HOSTILE, "<b>x", "sensor", "600", "running", "1 failing");
    browser.see("main", "Tufa's own trouble", "degraded", "Most of its recent rows fail");
    browser.see("td .bad", "<img src=x");
    server.sql(
        "CREATE OR REPLACE DETECTOR broken ON sensor METRICS (1 / CAST(temp - 90 AS INT) > 0)");
    browser.see("main", "Rejecting rows");
    browser.click("warm");
    browser.see("#results", HOSTILE, "RAISED");
  }

  @Test
  void theLinkInAMessageOpensItsKeysChart() {
    fill("!", 100);
    fill(HOSTILE, ROWS);
    Notice raise =
        new Notice(
            "warm",
            Map.of("device", HOSTILE),
            Notice.State.RAISED,
            0,
            0,
            null,
            "{}",
            "",
            "sensor",
            "{}",
            false);
    browser.open(new ChartLinks(URI.create(server.address().toString())).of(raise));
    browser.see("#figures", "600 rows");
    browser.see("header h2", HOSTILE + ": temp");
  }

  @Test
  void aChartFollowsItsKeyAndARuleIsPreviewedBeforeItIsSaved() throws SQLException {
    fill("!", 100);
    fill(HOSTILE, ROWS);
    open("chart");
    browser.see("#figures", "100 rows, 0 anomalies");
    browser.click(HOSTILE);
    browser.see("#figures", "600 rows, 1 anomaly");
    browser.see("header h2", HOSTILE + ": temp");
    browser.seeColour("bad");
    server.sql(
        "INSERT INTO sensor VALUES (TIMESTAMP '1970-01-01 00:10:00', "
            + SqlText.string(HOSTILE)
            + ", 5)");
    browser.see("#figures", "601 rows, 2 anomalies");

    browser.click("Preview");
    browser.see("#results", HOSTILE, "00:06:40", "00:10:00");
    browser.seeColour("warn");
    assertThat(server.sql("SELECT name FROM sys.detectors")).isEmpty();
    browser.click("Save");
    browser.see("main", "Saved.");
    assertThat(server.sql("SELECT count(*) FROM sensor_anomalies")).containsExactly("2");

    browser.type("textarea", "CREATE ALERT a ON sensor\nWHEN \"<b>\" > 1");
    browser.click("Preview");
    browser.see("textarea ~ .error", "<b>", "ine 2");
    browser.click("Overview");
    server.awaitRunning(0);
  }

  @Test
  void aMillionPointsKeepTheirSpikeAndCanBeZoomed() {
    fill("a", 1_000_000);
    open("chart");
    browser.see("#figures", "1,000,000 rows, 1 anomaly");
    browser.seeColour("bad");
    WebElement plot = browser.find(".u-over");
    new Actions(browser.driver)
        .clickAndHold(plot)
        .moveByOffset(20, 0)
        .moveByOffset(20, 0)
        .release()
        .perform();
    browser.see("#figures", "0 anomalies", "zoom out");
    browser.click("5 min");
    browser.see("#figures", "301 rows");
  }

  @Test
  void theEditorRunsScriptsAndLiveQueriesAndShowsErrorsAsText() {
    open("sql");
    browser.type(
        "textarea",
        "CREATE TABLE t (\"<b>\" BIGINT); INSERT INTO t VALUES (9007199254740993); SELECT * FROM t");
    browser.click("Run");
    browser.see("#results", "<b>", "9007199254740993");
    browser.type("textarea", "SELECT \"" + HOSTILE + "\" FROM t");
    browser.click("Run");
    browser.see("section .error", HOSTILE);
    browser.type("textarea", "SELECT 1;\nSELECT 2; SELECT nope");
    browser.click("Run");
    browser.see("section .error", "Line 2, column 18: Column 'nope'");
    browser.type("textarea", "SELECT STREAM * FROM sensor");
    browser.click("Run");
    browser.see("main", "Live: 0 rows");
    fill(HOSTILE, 3);
    browser.see("main", "Live: 3 rows", HOSTILE);
    browser.click("Stop");
    server.awaitRunning(0);
  }

  @Test
  void everyPartNeedsTheServersLoginAndKeepsItsRole() throws Exception {
    new UsersFile(folder).put("reader", Role.READ, "password1");
    try (TestServer secured = new TestServer(folder, Limits.DEFAULT)) {
      for (String path :
          List.of("/", "/console/app.js", "/console/tables", "/console/roles?stream=s")) {
        assertThat(secured.http(path, null).statusCode()).as(path).isEqualTo(401);
      }
      for (String path : List.of("/console/chart", "/console/split")) {
        assertThat(secured.http(path, "{}").statusCode()).as(path).isEqualTo(401);
      }
      browser.open(secured.address().toString().replace("//", "//reader:password1@") + "/#sql");
      browser.type("textarea", "CREATE TABLE t (n INT)");
      browser.click("Run");
      browser.see("section .error", "needs the role write");
    }
  }

  @Test
  void aScansReportDrawsWithNoServer() throws Exception {
    StringBuilder csv = new StringBuilder("time,device,<b>temp\n");
    for (int row = 0; row < ROWS; row++) {
      csv.append(Instant.ofEpochSecond(row)).append(',').append(row % 2 == 0 ? HOSTILE : "b");
      csv.append(',').append(row == SPIKE ? 90 : 50).append('\n');
    }
    Path file = Files.writeString(folder.resolve("<b>.csv"), csv);
    Path page = folder.resolve("report.html");
    OutputStream nowhere = OutputStream.nullOutputStream();
    assertThat(
            Main.run(
                InputStream.nullInputStream(),
                nowhere,
                nowhere,
                "scan",
                file.toString(),
                "--html",
                page.toString()))
        .isZero();
    browser.open(page.toUri().toString());
    browser.see("main", "<b>.csv", HOSTILE + ": <b>temp", "00:06:40", "CREATE DETECTOR");
    browser.seeColour("bad");
    assertThat(browser.count("canvas")).isEqualTo(2);
    assertThat(browser.count("[src], link[rel=stylesheet]")).isZero();
  }
}
