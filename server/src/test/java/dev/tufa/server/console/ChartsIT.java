package dev.tufa.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.notify.ChartLinks;
import dev.tufa.server.cli.Main;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.interactions.Actions;

/** The fleet, the charts, backtests and scan's report, in a real browser. */
class ChartsIT extends ConsoleCase {
  private static final long HOUR = 3_600_000;

  @Test
  void keysAppearAsTheyArriveAndTheOddOneComesFirst() {
    open("chart?stream=SENSOR");
    browser.see("main", "no rows yet");
    assertThat(browser.text("h1")).isEqualTo("sensor");
    IntStream.range(0, 60).forEach(device -> fill("!" + device, 100));
    fill(HOSTILE, ROWS);
    browser.see(".member", HOSTILE, "600 rows");
    browser.see("main", "61 keys");
    browser.type("input[type=search]", "nobody");
    browser.see("main", "No key matches");
    browser.type("input[type=search]", "x onerror");
    browser.click(HOSTILE);
    browser.see("figure", "600 rows, 1 anomaly");
    browser.hover(SPIKE / (ROWS - 1.0), 0.1);
    browser.see(".readout", "Value 90", "spike: a sudden jump", "00:06:40 UTC");
    fill(HOSTILE, 1, ROWS * 1000, row -> 5.0);
    browser.poll();
    browser.see("figure", "601 rows, 2 anomalies");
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
    browser.see("main", "device=" + HOSTILE, "600 rows");
  }

  @Test
  void aSpanIsTheTimeBeforeNow() {
    long now = System.currentTimeMillis();
    fill("silent", ROWS, now - HOUR - ROWS * 1000, row -> 1.0);
    fill("odd", 20, now - 7 * HOUR, row -> 1.0);
    fill("odd", 30, now - HOUR / 2, row -> 1.0);
    fill("odd", 1, now + 70_000 * HOUR, row -> 1.0);
    open(chartOf("silent"));
    browser.click("5 min");
    browser.see("main", "No values in this span", "Last row", "1 h", "0 rows");
    browser.click("Go there");
    browser.see("figure", "301 rows");
    open(chartOf("odd"));
    browser.click("1 hour");
    browser.see("figure", "30 rows");
  }

  @Test
  void anOutageAndNullsBreakTheLine() {
    fill("a", 300, 0, row -> row >= 100 && row < 179 ? null : (Double) (50.0 + row % 7));
    fill("a", 300, 700_000, row -> 60.0 + row % 7);
    open(chartOf("a"));
    browser.see("figure", "521 rows");
    browser.seeColour("accent");
    assertThat(browser.columnsIn("accent"))
        .anyMatch(share -> share < 0.1)
        .anyMatch(share -> share > 0.18 && share < 0.3)
        .anyMatch(share -> share > 0.7)
        .noneMatch(share -> (share > 0.11 && share < 0.17) || (share > 0.31 && share < 0.69));
  }

  @Test
  void numbersOfAnySizeKeepTheDigitsThatMatter() {
    fill("meter", 99, 0, row -> 123_456_000.0 + (row == 49 ? 60 : row % 3));
    fill("latitude", 99, 0, row -> 52.520008 + row % 2 * 0.000004);
    fill("huge", 99, 0, row -> 1e18 + row % 5 * 1e17);
    fill("tiny", 99, 0, row -> 1e-20 * (1 + row % 5));
    fill("stray", 99, 0, row -> row == 49 ? 3.4e38 : 1);
    fill("zero", 99, 0, row -> 0.0);
    open(chartOf("meter"));
    assertThat(axis()).contains("123,456,020", "123,456,040");
    browser.hover(0.5, 0.1);
    browser.see(".readout", "Value 123,456,060");
    Map.of(
            "latitude",
            "52.52001",
            "huge",
            "1.2e+18",
            "tiny",
            "4e-20",
            "stray",
            "2e+38",
            "zero",
            "0")
        .forEach(
            (device, label) -> {
              show(device);
              assertThat(axis())
                  .as(device)
                  .contains(label)
                  .doesNotHaveDuplicates()
                  .hasSizeGreaterThan(2);
              browser.seeColour("accent");
            });
    show("zero");
    browser.hover(0.9, 0.5);
    browser.see(".readout", "Value 0", "Expected 0 to 0");
  }

  private static void show(String device) {
    browser.driver.executeScript("location.hash = arguments[0]", chartOf(device));
    browser.see("main", "device=" + device, "99 rows");
  }

  private static List<String> axis() {
    return List.of(
        browser
            .find(".uplot")
            .getAccessibleName()
            .replace("Values on a scale of ", "")
            .split(", ", -1));
  }

  @Test
  void ofTwoDotsSideBySideTheOneUnderThePointerIsRead() {
    fill("a", 601, 0, row -> row == 300 ? 90 : row == 302 ? 10 : 50 + row % 3 / 10.0);
    open(chartOf("a"));
    browser.see("figure", "601 rows");
    browser.hover(0.5, 0.95);
    browser.see(".readout", "Value 10");
    browser.hover(0.503, 0.08);
    browser.see(".readout", "Value 90");
  }

  @Test
  void onlyANumberThatAColumnIsComparedWithAsItIsCountsAsALimit() {
    open("rules");
    String script =
        "import('/console/chart/rule-text.js').then((it) => arguments[1](it.limitsOf(arguments[0], 'Temp').join()))";
    Map.of(
            "WHEN temp > 80 FOR 1 MINUTE CLEAR WHEN -7.5 >= \"TEMP\"", "80,-7.5",
            "METRICS (avg(temp) < 1e3 AS a, temp NOT BETWEEN 1 AND 2)", "1000,1,2",
            "WHEN temp > 80 + flow OR flow - temp > 5 OR abs(temp) > 6 OR sum(temp) > 7", "",
            "WHEN a > 1 -- or temp > 3\nWITH (message = ' or temp > 4 or ')", "")
        .forEach(
            (rule, limits) ->
                assertThat(browser.driver.executeAsyncScript(script, rule))
                    .as(rule)
                    .isEqualTo(limits));
  }

  @Test
  void withNoNetworkAnotherKeyShowsNoData() {
    fill("a", 99);
    fill("b", 50);
    open(chartOf("a"));
    browser.see("figure", "99 rows");
    browser.setOffline(true);
    try {
      browser.driver.executeScript("location.hash = arguments[0]", chartOf("b"));
      browser.see("main", "device=b", "cannot be reached");
      assertThat(browser.count("canvas")).isZero();
    } finally {
      browser.setOffline(false);
    }
  }

  @Test
  void aMillionPointsKeepTheirSpikeAndTheAddressKeepsTheZoom() throws SQLException {
    fill("a", 1_000_000);
    server.sql(
        "CREATE VIEW both_units AS SELECT time, device, temp, temp * 1.8 + 32 AS fahrenheit FROM sensor WHERE time < TIMESTAMP '1970-01-01 00:10:00'");
    open(chartOf("a"));
    browser.see("figure", "1,000,000 rows, 1 anomaly");
    browser.seeColour("bad");
    new Actions(browser.driver, Duration.ZERO)
        .clickAndHold(browser.find(".u-over"))
        .moveByOffset(40, 0)
        .release()
        .perform();
    browser.see("figure", "0 anomalies");
    String zoomed = browser.text("figcaption");
    browser.reload();
    browser.see("figcaption", zoomed);

    browser.choose("Stream", "both_units");
    browser.click("fahrenheit");
    browser.driver.executeCdpCommand(
        "Emulation.setTimezoneOverride", Map.of("timezoneId", "Asia/Tokyo"));
    browser.choose("Time zone", "Local");
    browser.reload();
    browser.see(
        "main",
        "temp\n600 rows",
        "fahrenheit\n600 rows",
        "Last row: 1970-01-01 09:09:59",
        "Asia/Tokyo");
  }

  @Test
  void aChangedRuleIsComparedWithTheSavedOneAndSaveSaysWhatItWillDo() throws SQLException {
    fill("a", ROWS, 0, row -> row % 200 == 50 ? 90.0 : row % 150 == 10 ? 70 : 50);
    String rule = " ON sensor PARTITION BY device METRICS (temp > ";
    server.sql("CREATE DETECTOR hot" + rule + "80)");
    open(chartOf("a"));
    browser.see("main", "3 findings of saved rules");
    browser.seeColour("warn");
    browser.click("hot");
    browser.see(".editor", "CREATE OR REPLACE DETECTOR hot");
    browser.edit("CREATE DETECTOR IF NOT EXISTS hot" + rule + "60)");
    browser.click("Save");
    browser.see("#effect", "Save changes nothing");
    browser.edit("-- Lower; it was 80\nCREATE OR REPLACE DETECTOR hot" + rule + "60)");
    browser.click("Rules");
    browser.reload();
    browser.click("hot");
    browser.see(".editor", "Lower");
    browser.click("Backtest");
    browser.see("#saved h3", "3 rows");
    browser.see("#found h3", "7 rows, 4 new");
    browser.see("#effect", "the past is not rewritten", "keeps the 3 rows");
    browser.click("Save");
    browser.see("#effect", "Saved. It has 3 rows");
    assertThat(server.sql("EXPLAIN DETECTOR hot").get(0)).contains("> 60");
    browser.edit("\nCREATE ALERT a ON sensor\nWHEN \"<b>\" > 1");
    browser.click("Backtest");
    browser.see(".error", "Line 3", "<b>");
  }

  @Test
  void aBacktestHasTheRowsOfTheSavedRuleDespiteBackfillAndOpenWindows() throws SQLException {
    fill("a", 200, 2 * HOUR, row -> 90.0);
    fill("a", 200, 0, row -> 90.0);
    open("rule");
    browser.edit(
        "CREATE DETECTOR busy ON sensor PARTITION BY device WINDOW 1 MINUTE METRICS (avg(temp) > 80)");
    browser.click("Backtest");
    browser.see("#effect", "It starts with the 6 rows");
    browser.click("Save");
    browser.see("#effect", "Saved.");
    assertThat(server.sql("SELECT count(*) FROM busy")).containsExactly("6");
    assertThat(server.sql(server.sql("EXPLAIN DETECTOR busy").get(0))).hasSize(8);
  }

  @Test
  void aBacktestMarksTheRowsOfItsOwnStreamAndKeys() throws SQLException {
    fill("calm", ROWS, 0, row -> 50.0);
    server.sql("CREATE VIEW doubled AS SELECT time, temp * 2 AS twice FROM sensor");
    fill("wild", 400, ROWS * 1000, row -> row >= 100 && row < 200 ? 90.0 : 50);
    open(chartOf("calm"));
    browser.click("New alert");
    browser.edit("CREATE ALERT a ON doubled WHEN twice > 160");
    browser.click("Backtest");
    browser.see("figure", "twice\n1,000 rows", "Limit 160", "Found by the backtest");
    browser.seeColour("draft");
    assertThat(browser.columnsIn("draft"))
        .anyMatch(share -> Math.abs(share - 0.75) < 0.01)
        .allMatch(share -> share > 0.69 && share < 0.81);
    server.sql("CREATE ALERT anywhere ON sensor WHEN temp > 80");
    open(chartOf("calm"));
    browser.see("main", "600 rows", "do not tell these keys apart: anywhere");
    assertThat(browser.columnsIn("warn")).isEmpty();
  }

  @Test
  void aScansReportListsEveryIncidentAndEachLeadsToItsPicture() throws Exception {
    StringBuilder csv = new StringBuilder("time,device,<b>temp\n");
    for (int row = 0; row < 120; row++) {
      for (int device = 0; device < 100; device++) {
        csv.append(
            "%s,%s%s,%s\n"
                .formatted(Instant.ofEpochSecond(row), HOSTILE, device, row == 70 ? 90 : 50));
      }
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
    browser.see("h1", "<b>.csv");
    assertThat(browser.count("#incidents a")).isEqualTo(100);
    browser.seeColour("bad");
    browser.find("a[href='#incident-100']").click();
    browser.see("#chart-99", HOSTILE + "99: <b>temp", "This incident");
    assertThat(
            browser.driver.executeScript(
                "return document.getElementById('chart-99').getBoundingClientRect().top < innerHeight"))
        .isEqualTo(true);
    assertThat(browser.count("[src], link[rel=stylesheet]")).isZero();
  }
}
