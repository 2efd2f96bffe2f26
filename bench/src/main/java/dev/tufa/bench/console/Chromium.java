package dev.tufa.bench.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Headless Chromium, which can reach only this machine, through its driver's HTTP protocol. */
final class Chromium implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern STARTED = Pattern.compile("started successfully on port (\\d+)");
  private static final String WAIT =
      """
      const [selector, done] = arguments;
      const look = () => requestAnimationFrame(document.querySelector(selector) ? () => done(performance.now()) : look);
      look();
      """;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Process driver;
  private final String session;

  Chromium() throws IOException, InterruptedException {
    driver =
        new ProcessBuilder("chromedriver", "--port=0")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    String port =
        driver
            .inputReader(StandardCharsets.UTF_8)
            .lines()
            .map(STARTED::matcher)
            .filter(Matcher::find)
            .findFirst()
            .orElseThrow()
            .group(1);
    List<String> options =
        List.of(
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size=1360,1000");
    String sessions = "http://127.0.0.1:" + port + "/session";
    Object wanted = Map.of("alwaysMatch", Map.of("goog:chromeOptions", Map.of("args", options)));
    session =
        sessions + "/" + post(sessions, Map.of("capabilities", wanted)).path("sessionId").asText();
  }

  /**
   * The seconds from asking for a page, with nothing cached, until it has drawn such an element.
   */
  double secondsUntil(String url, String selector) throws IOException, InterruptedException {
    post(session + "/url", Map.of("url", url));
    double millis =
        post(session + "/execute/async", Map.of("script", WAIT, "args", List.of(selector)))
            .asDouble();
    post(session + "/url", Map.of("url", "about:blank"));
    return millis / 1000;
  }

  private JsonNode post(String url, Object body) throws IOException, InterruptedException {
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(URI.create(url))
                .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) {
      throw new IOException(response.body());
    }
    return JSON.readTree(response.body()).path("value");
  }

  @Override
  public void close() {
    driver.descendants().forEach(ProcessHandle::destroy);
    driver.destroy();
  }
}
