package dev.tufa.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.server.fixture.Shared;
import dev.tufa.server.fixture.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Random;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A browser and a server for each class of tests, and an empty stream {@code sensor} for each test.
 */
abstract class ConsoleCase {
  static final String HOSTILE = "</script><img src=x onerror=alert(1)><b>'&amp;";
  static final int ROWS = 600;
  static final int SPIKE = 400;

  static Browser browser;
  static TestServer server;

  @TempDir Path folder;

  @BeforeAll
  static void start() {
    browser = new Browser();
    server = new TestServer();
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.close();
      server.close();
      browser = null;
    }
  }

  @BeforeEach
  void createStream() throws SQLException {
    server.sql(Shared.SENSOR);
  }

  @AfterEach
  void nothingBecameMarkupAndNoScriptFailed() throws SQLException {
    try {
      assertThat(browser.count("main img, main script, main b")).isZero();
      assertThat(browser.scriptErrors()).isEmpty();
    } finally {
      browser.driver.executeScript("if (location.protocol === 'http:') localStorage.clear()");
      browser.driver.get("about:blank");
      for (Listing listing : server.engine().catalog().scope().listings()) {
        server.sql(
            "DROP %s IF EXISTS %s CASCADE".formatted(listing.kind(), SqlText.name(listing.name())));
      }
    }
  }

  /** A reading a second from 1970 on, near 50, with a spike of 90. */
  static void fill(String device, int rows) {
    Random noise = new Random(1);
    fill(device, rows, 0, row -> row == SPIKE ? 90 : 50 + noise.nextDouble());
  }

  static void fill(String device, int rows, long startMillis, IntFunction<Double> reading) {
    try (Appender sensor = server.engine().appender("sensor")) {
      for (int row = 0; row < rows; row++) {
        sensor.append(startMillis + row * 1000L).append(device);
        Double value = reading.apply(row);
        sensor.append((Object) value).endRow();
      }
    }
  }

  static void open(String page) {
    browser.open(server.address() + "/#" + page);
  }

  static String chartOf(String device) {
    return "chart?stream=sensor&key="
        + URLEncoder.encode("{\"device\":\"" + device + "\"}", StandardCharsets.UTF_8);
  }

  /** A port of this machine on which nothing listens any more. */
  static int closedPort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
