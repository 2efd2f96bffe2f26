package dev.tufa.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.server.fixture.Shared;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/** The SQL page and the first steps on an empty server, in a real browser. */
class EditorIT extends ConsoleCase {
  private static void run(String sql) {
    browser.edit(sql);
    browser.click("Run");
  }

  @Test
  void aResultIsExactAndInOrder() {
    open("sql");
    run(
        "SELECT CAST(1234567890123456.78 AS DECIMAL(19,2)) AS \"<b>\", 9007199254740993 AS n, 'a' AS x, 'b' AS x, 'c' AS \"1\", 'NULL' AS word, CAST(NULL AS INT) AS nothing");
    browser.see("#results thead", "<b> n x x 1 word nothing");
    assertThat(browser.text("#results tbody").split("\\s+", -1))
        .containsExactly("1234567890123456.78", "9007199254740993", "a", "b", "c", "NULL", "NULL");
    assertThat(browser.count("#results .null")).isOne();
  }

  @Test
  void anErrorIsMarkedOnItsLineAndHasTheServersWords() throws IOException {
    open("sql");
    run("SELECT 1;\n".repeat(7) + "SELECT 2; SELECT\n  \"" + HOSTILE + "\"");
    browser.see(".error", "Line 9, column 3", HOSTILE);
    browser.see("#progress", "statement 9 of 9");
    browser.see(".ace_gutter-cell.ace_error", "9");
    browser.find(".fault");
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      run("CREATE SOURCE s INTO sensor WITH (type = 'tcp', port = " + taken.getLocalPort() + ")");
      browser.see(".error", String.valueOf(taken.getLocalPort()), "in use");
      assertThat(browser.driver.executeScript("return JSON.stringify(localStorage)").toString())
          .doesNotContain("SOURCE");
    }
  }

  @Test
  void aScriptGoesOnWhenItsPageIsLeftAndRunsOnceAndSaysWhereItStopped() throws SQLException {
    server.sql(Shared.DIGITS);
    open("sql");
    run((Shared.reading(1) + ";\n").repeat(60));
    browser.click("Health");
    Browser.eventually()
        .until(() -> server.sql("SELECT count(*) FROM sensor").equals(List.of("60")));
    browser.click("SQL");
    browser.see("#progress", "60 statements ran");
    browser.edit(Shared.reading(2));
    new Actions(browser.driver).doubleClick(browser.control("Run")).perform();
    browser.see("#progress", "1 row written");
    run(
        "SELECT 1; SELECT max(a.n * b.n * c.n * d.n) FROM digits a, digits b, digits c, digits d; "
            + Shared.reading(3));
    browser.see("#progress", "statement 2 of 3");
    browser.click("Stop");
    browser.see("#progress", "Stopped at statement 2 of 3, after 1 had run");
    assertThat(server.sql("SELECT count(*) FROM sensor")).containsExactly("61");
  }

  @Test
  void theKeyboardCompletesAndRunsAndTheDraftOutlivesALink() {
    fill(HOSTILE, 3);
    open("sql?q=SELECT+count(*)+AS+n+FROM+");
    browser.find(".ace_content").click();
    new Actions(browser.driver)
        .sendKeys("sens")
        .keyDown(Keys.CONTROL)
        .sendKeys(" ")
        .keyUp(Keys.CONTROL)
        .perform();
    browser.see(".ace_autocomplete .ace_selected", "stream");
    new Actions(browser.driver)
        .sendKeys(Keys.ENTER)
        .keyDown(Keys.CONTROL)
        .sendKeys(Keys.ENTER)
        .keyUp(Keys.CONTROL)
        .perform();
    browser.see("#results", "n\n3");
    browser.reload();
    browser.see(".editor", "FROM sensor");
    run("SELECT STREAM * FROM sensor");
    browser.see("#progress", "Live: 0 rows");
    fill(HOSTILE, 3);
    browser.see("main", "Live: 3 rows", HOSTILE);
    browser.click("Stop");
    server.awaitRunning(0);
    browser.choose("History", "SELECT count");
    browser.see(".editor", "SELECT count(*) AS n FROM sensor");
  }

  @Test
  void aResultIsDrawnAndDownloadedWhole() {
    fill("=1+1", 1200);
    open("sql");
    run("SELECT * FROM sensor");
    browser.see("#progress", "The first 1,000 rows");
    browser.click("Chart");
    browser.see("figcaption", "=1+1: temp");
    browser.seeColour("accent");
    browser.driver.executeCdpCommand(
        "Browser.setDownloadBehavior",
        Map.of("behavior", "allow", "downloadPath", folder.toString()));
    browser.click("Download CSV");
    Path file = folder.resolve("result.csv");
    Browser.eventually().untilAsserted(() -> assertThat(Files.readAllLines(file)).hasSize(1201));
    assertThat(file).content().startsWith("time,device,temp").doesNotContain(",=1+1", ",\"=1+1");
  }

  @Test
  void anEmptyServerLeadsFromSampleDataToAFirstIncident() throws SQLException {
    server.sql("DROP STREAM sensor");
    open("");
    browser.see("main", "Welcome", server.address() + "/api/v1/write");
    browser.click("Load sample data");
    browser.see("main", "12 keys");
    browser.click("New alert");
    browser.see(".editor", "PARTITION BY pump");
    browser.click("Save");
    browser.click("See its incidents");
    browser.see("tbody tr", "pump=pump-07", "Open");
  }

  @Test
  void aFileBecomesAStreamOrLeavesNone() throws Exception {
    open("start");
    browser
        .find("input[type=file]")
        .sendKeys(Files.writeString(folder.resolve("bad.csv"), "a,b\nx,1\n").toString());
    browser.click("Upload");
    browser.see(".error", "no column of times", "a, b");
    String rows = "Zeit;Füllstand\n2025-01-01 00:00:00;1,5\n2025-01-01 00:01:00;2,5\n";
    browser
        .find("input[type=file]")
        .sendKeys(Files.writeString(folder.resolve("Tank 1.csv"), rows).toString());
    browser.click("Upload");
    browser.see("main", "tank_1", "Füllstand\n2 rows");
    assertThat(server.sql("SELECT name FROM sys.streams")).containsExactly("sensor", "tank_1");
  }
}
