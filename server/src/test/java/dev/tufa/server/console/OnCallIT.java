package dev.tufa.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpServer;
import dev.tufa.adapter.session.Role;
import dev.tufa.server.fixture.FaultyNetwork;
import dev.tufa.server.fixture.Shared;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.server.http.Limits;
import dev.tufa.server.security.UsersFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/** Incidents, health and outages, in a real browser. */
class OnCallIT extends ConsoleCase {
  private static final String WARM =
      "CREATE ALERT warm ON sensor PARTITION BY device WHEN temp > 80";

  @Test
  void anAlertShowsWhileTextIsSelectedAndAnOutageIsSaidAndOutlived() throws Exception {
    try (TestServer own = new TestServer(folder, Limits.DEFAULT);
        FaultyNetwork network = new FaultyNetwork(own)) {
      own.sql(Shared.SENSOR, WARM);
      browser.open(network.address());
      browser.see("main", "No incident is open", "Health\nGood");
      new Actions(browser.driver).doubleClick(browser.find("h1")).perform();
      own.sql(Shared.reading(95));
      browser.see("main", "Open\n1", "temp is 95");
      network.restart(
          () -> {
            browser.poll();
            browser.see("#doubt", "cannot be reached", "This page is as of");
            browser.see(".tiles", "Open\nUnknown", "Health\nUnknown");
            assertThat(browser.text("#freshness")).isEqualTo("Not live");
            browser.click("Fleet");
            browser.see("main", "cannot be reached");
            return null;
          });
      browser.see("main", "1 key", "1 open");
      browser.see("#freshness", "Live");

      browser.click("SQL");
      browser.edit("SELECT STREAM * FROM sensor");
      browser.click("Run");
      browser.see("#progress", "Live: 0 rows");
      network.restart(
          () -> {
            browser.see("#progress", "Trying again");
            return null;
          });
      browser.see("#progress", "Live: 0 rows", "may be missing");
      own.sql(Shared.reading(71));
      browser.see("#results", "71");
      browser.click("Health");
      own.awaitRunning(0);
    }
  }

  @Test
  void aServerThatHangsIsNoticed() throws Exception {
    CountDownLatch resumed = new CountDownLatch(1);
    try (FaultyNetwork network = new FaultyNetwork(server)) {
      browser.open(network.address());
      browser.see("main", "No alert is watching", "Health\nGood");
      network.loseNextAnswer(() -> Uninterruptibles.awaitUninterruptibly(resumed));
      browser.poll();
      browser.see("#doubt", "not answering");
      browser.see(".tiles", "Health\nUnknown");
    } finally {
      resumed.countDown();
    }
  }

  @Test
  void anyOfManyIncidentsCanBeFoundAndTheWorstComeFirst() throws SQLException {
    IntStream.range(0, 504).forEach(device -> fill("d" + device, 1, device, row -> 85.0));
    fill("oldest", 1, -1000, row -> 99.0);
    fill("recovered", 2, 0, row -> 85.0 - 10 * row);
    server.sql(
        WARM,
        "CREATE ALERT zz_fire ON sensor PARTITION BY device WHEN temp > 95 WITH (severity = 'critical', message = 'Evacuate')");
    open("overview");
    browser.see("tbody tr", "critical", "zz_fire device=oldest");
    browser.see("main", "Open\n506", "Critical\n1", "1 to 50 of 506");
    browser.click("Next");
    browser.see(".pager", "51 to 100");
    new Actions(browser.driver).sendKeys("/d317").perform();
    browser.see("tbody tr", "device=d317");
    assertThat(browser.count("tbody tr")).isOne();
    browser.find("input[type=search]").sendKeys(Keys.chord(Keys.CONTROL, "a"), "evacuate");
    browser.see("tbody tr", "zz_fire");
    browser.find("input[type=search]").sendKeys(Keys.chord(Keys.CONTROL, "a"), "recovered");
    browser.see("main", "No incident matches");
    browser.choose("State", "Past");
    browser.reload();
    browser.see("tbody", "device=recovered", "temp is 85", "Cleared after 1 s");
  }

  @Test
  void anyOfManyObjectsCanBeFoundAndAStoppedOneComesFirst() throws SQLException {
    for (int i = 0; i < 205; i++) {
      server.sql("CREATE STREAM s%s (time TIMESTAMP, v DOUBLE)".formatted(i));
    }
    for (int i = 0; i < 55; i++) {
      server.sql("CREATE DETECTOR d%1$s ON s%1$s METRICS (v > 1)".formatted(i));
    }
    server.sql(
        "CREATE PATTERN zz_twice ON sensor PARTITION BY device MATCH SEQ(a, b) WITHIN 1 HOUR DEFINE a AS temp > 0, b AS temp > 99 WITH (max_keys = 2)");
    List.of("a", "b", "c").forEach(device -> fill(device, 3));
    open("rules");
    browser.see("tbody tr", "stopped", "zz_twice", "max_keys");
    browser.type("input[type=search]", "d9");
    browser.see("tbody tr", "d9");
    browser.click("Health");
    browser.see("main", "Rules\n1 in trouble", "pattern zz_twice", "206 good");
    browser.type("input[type=search]", "s99");
    browser.see("tbody tr", "s99");
    server.sql(
        "CREATE MATERIALIZED VIEW hourly WITH (max_keys = 2) AS SELECT time_bucket('1 hour', time) AS time, device, avg(temp) AS mean FROM sensor GROUP BY ALL");
    browser.type("input[type=search]", "hourly");
    browser.see("main", "Streams, tables and views\n1 in trouble", "device, mean");
  }

  @Test
  void anIncidentShowsItsCauseAndDeliveriesAndIsAcknowledgedAndShelved() throws Exception {
    AtomicBoolean isMended = new AtomicBoolean();
    HttpServer target =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    target.createContext(
        "/",
        request -> {
          request.sendResponseHeaders(
              isMended.get() || request.getRequestURI().getPath().equals("/ok") ? 200 : 400, -1);
          request.close();
        });
    target.start();
    try {
      String url =
          "WITH (type = 'webhook', url = 'http://127.0.0.1:" + target.getAddress().getPort();
      server.sql(
          WARM + " WITH (severity = '<b>x')",
          "CREATE SINK pager FROM ALL ALERTS WHERE name = 'warm' " + url + "/ok')",
          "CREATE SINK direct FROM warm " + url + "/ok')",
          "CREATE SINK picky FROM warm " + url + "/no')");
      fill(HOSTILE, ROWS, 0, row -> row == 100 || row >= SPIKE ? 90.5 : 50);
      fill("other", 1, 0, row -> 99.0);
      open("incidents");
      browser.click("warm device=</script>");
      browser.see(
          "main",
          HOSTILE,
          "<b>x",
          "temp\n90.5",
          "WHEN temp > 80",
          "Limit 80",
          "Cleared after 1 s",
          "600 rows");
      browser.seeColour("warn");
      browser.seeColour("bad");
      browser.see(
          "main",
          "pager webhook\nRaise delivered",
          "direct webhook\nRaise delivered",
          "picky webhook\nRaise waiting\nfailing",
          "400");
      isMended.set(true);
      browser.click("Acknowledge");
      browser.see("#state", "Acknowledged by anonymous");
      browser.click("2 hours");
      browser.see("#state", "Shelved until");
      assertThat(
              server.sql(
                  "SELECT count(*), count(acknowledged_by), count(shelved_until) FROM sys.open_alerts"))
          .containsExactly("2, 1, 1");
      browser.click("All of this key");
      browser.see("main", "1 open incident");
      browser.click("Incidents");
      browser.see("main", "Shelved\n1", "Needing attention\n1", "Shelved until");
      browser.click("Health");
      browser.see("main", "Sinks\n3 good", "Last error 20", "400");
      // The page's parts are refreshed one by one.
      Browser.eventually().untilAsserted(() -> assertThat(browser.count("main .bad")).isZero());
    } finally {
      target.stop(0);
    }
  }

  @Test
  void eachFailingConnectorShowsItsCause() throws Exception {
    int port = closedPort();
    server.sql(
        "CREATE SOURCE by_kafka INTO sensor WITH (type = 'kafka', bootstrap_servers = '127.0.0.1:%s', topic = 't', 'kafka.default.api.timeout.ms' = '500', 'kafka.request.timeout.ms' = '500')"
            .formatted(port),
        "CREATE SOURCE by_mqtt INTO sensor WITH (type = 'mqtt', host = '127.0.0.1', port = %s, topic = 't')"
            .formatted(port),
        "CREATE SINK to_jdbc FROM sensor WITH (type = 'jdbc', url = 'jdbc:postgresql://127.0.0.1:%s/plant')"
            .formatted(port),
        "CREATE SINK to_web FROM sensor WITH (type = 'webhook', url = 'http://127.0.0.1:%s')"
            .formatted(port),
        "CREATE DETECTOR broken ON sensor METRICS (CAST(device AS INT) > 0)");
    fill(HOSTILE, 7);
    Browser.eventually().until(() -> server.sql("SELECT name FROM sys.troubles").size() == 5);
    open("health");
    browser.see(
        "main",
        "Sources\n2 in trouble",
        "Sinks\n2 in trouble",
        "Most of its recent rows fail",
        HOSTILE);
    for (String connector : List.of("by_kafka", "by_mqtt", "to_jdbc", "to_web")) {
      String cause =
          server
              .sql("SELECT last_error FROM sys.connectors WHERE name = '%s'".formatted(connector))
              .get(0);
      assertThat(cause).isNotBlank().doesNotContain("ClosedChannelException");
      browser.see("main", connector, cause, "Last error 20");
    }
  }

  @Test
  void everyPartNeedsTheLoginAndAPersonIsToldWhoTheyAre() throws Exception {
    new UsersFile(folder).put("reader", Role.READ, "password1");
    try (TestServer secured = new TestServer(folder, Limits.DEFAULT)) {
      secured.sql(Shared.SENSOR, WARM, Shared.reading(95));
      for (String path : List.of("/", "/console/app.js", "/console/pages/sql.js")) {
        assertThat(secured.http(path, null).statusCode()).as(path).isEqualTo(401);
      }
      for (String name :
          "status objects outline incidents deliveries fleet chart backtest split upload"
              .split(" ", -1)) {
        assertThat(secured.http("/console/" + name, "{}").statusCode()).as(name).isEqualTo(401);
      }
      browser.open(secured.address().toString().replace("//", "//reader:password1@"));
      browser.see("#user", "reader (read)");
      browser.see("tbody", "warm");
      assertThat(browser.find("tbody button").isEnabled()).isFalse();
      browser.click("SQL");
      browser.edit("CREATE TABLE t (n INT)");
      browser.click("Run");
      browser.see(".error", "needs the role write");
    }
  }

  @Test
  void aPhoneCanDoTheMainThingsByTouch() throws SQLException {
    String device = "long".repeat(500);
    fill(device, ROWS, 0, row -> row < SPIKE ? 50.0 : 90);
    server.sql(WARM);
    browser.setPhone(true);
    try {
      open("incidents");
      browser.see("tbody", "warm");
      assertThat(browser.find("tbody tr").getSize().height).isLessThan(250);
      assertFitsThePhone();
      browser.touch(browser.control("warm"), 0);
      browser.see("figure", "600 rows");
      assertFitsThePhone();
      browser.touch(browser.control("Acknowledge"), 0);
      browser.see("#state", "Acknowledged");
      browser.touch(browser.find(".u-over"), 80);
      browser.see("main", "Reset zoom");
      for (String tab : List.of("Fleet", "Rules", "Health", "SQL", "Add data")) {
        browser.touch(browser.control(tab), 0);
        browser.see("[aria-current=page]", tab);
        Browser.eventually().until(() -> browser.count(".loading") == 0);
        assertFitsThePhone();
      }
    } finally {
      browser.setPhone(false);
    }
  }

  private static void assertFitsThePhone() {
    assertThat(browser.driver.executeScript("return document.documentElement.scrollWidth"))
        .isEqualTo(390L);
  }
}
