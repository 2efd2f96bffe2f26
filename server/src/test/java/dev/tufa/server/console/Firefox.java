package dev.tufa.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tufa.testing.Prerequisites;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Headless Firefox, driven by WebDriver BiDi, which it speaks itself. Debian has no geckodriver.
 */
final class Firefox implements AutoCloseable, WebSocket.Listener {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** All but loopback goes to a proxy that is not there, so Firefox can reach only this machine. */
  private static final String SETTINGS =
      """
      user_pref("network.proxy.type", 1);
      user_pref("network.proxy.socks", "127.0.0.1");
      user_pref("network.proxy.socks_port", %s);
      user_pref("network.proxy.socks5_remote_dns", true);
      user_pref("network.proxy.failover_direct", false);
      user_pref("network.proxy.allow_bypass", false);
      user_pref("network.dns.disabled", true);
      user_pref("dom.ipc.processPrelaunch.enabled", false);
      """;

  final List<String> scriptErrors = Collections.synchronizedList(new ArrayList<>());

  private final Map<Integer, CompletableFuture<JsonNode>> answers = new ConcurrentHashMap<>();
  private final BlockingQueue<String> loginBoxes = new LinkedBlockingQueue<>();
  private final StringBuilder message = new StringBuilder();
  private final Process process;
  private WebSocket socket;
  private String tab;

  Firefox(Path profile) throws IOException {
    String program = Prerequisites.program("firefox-esr").toString();
    Files.writeString(profile.resolve("user.js"), SETTINGS.formatted(ConsoleCase.closedPort()));
    process =
        new ProcessBuilder(
                program,
                "--headless",
                "--no-remote",
                "--profile",
                profile.toString(),
                "--remote-debugging-port",
                "0")
            .redirectErrorStream(true)
            .redirectOutput(profile.resolve("log").toFile())
            .start();
    try {
      connect(profile.resolve("WebDriverBiDiServer.json").toFile());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void connect(File addressFile) {
    int port =
        Browser.eventually()
            .until(() -> JSON.readTree(addressFile).path("ws_port").asInt(), it -> it > 0);
    socket =
        HttpClient.newHttpClient()
            .newWebSocketBuilder()
            .buildAsync(URI.create("ws://127.0.0.1:" + port + "/session"), this)
            .join();
    call("session.new", Map.of("capabilities", Map.of()));
    call("session.subscribe", Map.of("events", List.of("log.entryAdded", "network.authRequired")));
    call("network.addIntercept", Map.of("phases", List.of("authRequired")));
    tab = call("browsingContext.create", Map.of("type", "tab")).path("context").asText();
  }

  @Override
  public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean isLast) {
    message.append(part);
    if (isLast) {
      try {
        receive(JSON.readTree(message.toString()));
      } catch (JsonProcessingException e) {
        throw new UncheckedIOException(e);
      }
      message.setLength(0);
    }
    from.request(1);
    return null;
  }

  private void receive(JsonNode received) {
    if (received.has("id")) {
      answers.get(received.get("id").asInt()).complete(received);
    } else if (received.path("method").asText().equals("network.authRequired")) {
      loginBoxes.add(received.at("/params/request/request").asText());
    } else if (received.at("/params/type").asText().equals("javascript")
        && received.at("/params/level").asText().equals("error")) {
      scriptErrors.add(received.at("/params/text").asText());
    }
  }

  private JsonNode call(String method, Map<String, ?> parameters) {
    int id = answers.size();
    answers.put(id, new CompletableFuture<>());
    socket
        .sendText(
            JSON.valueToTree(Map.of("id", id, "method", method, "params", parameters)).toString(),
            true)
        .join();
    JsonNode answer = answers.get(id).orTimeout(2, TimeUnit.MINUTES).join();
    assertThat(answer.path("type").asText()).as(answer.toString()).isEqualTo("success");
    return answer.path("result");
  }

  void open(String url) {
    // The command to navigate would not return while a login box is open.
    evaluate("location.href = '" + url + "'");
  }

  /** Waits for the browser's login box, and fills it in; with no user, closes it. */
  void answerLogin(String user, String password) throws InterruptedException {
    String request = Objects.requireNonNull(loginBoxes.poll(2, TimeUnit.MINUTES), "No login box");
    Map<String, String> login = Map.of("type", "password", "username", user, "password", password);
    call(
        "network.continueWithAuth",
        user.isEmpty()
            ? Map.of("request", request, "action", "cancel")
            : Map.of("request", request, "action", "provideCredentials", "credentials", login));
  }

  private JsonNode evaluate(String script) {
    return call(
            "script.evaluate",
            Map.of("expression", script, "target", Map.of("context", tab), "awaitPromise", false))
        .path("result");
  }

  /** Waits until the page's text holds all these parts. */
  void see(String... parts) {
    Browser.eventually()
        .untilAsserted(
            () ->
                assertThat(evaluate("document.body.innerText").path("value").asText())
                    .contains(parts));
  }

  /** Waits for a button, a link or a line of the editor whose text starts so, and clicks it. */
  void click(String label) {
    String script =
        "[...document.querySelectorAll('button:enabled, a, .ace_content')].find((it) => it.innerText.startsWith('%s'))";
    String element =
        Browser.eventually()
            .until(
                () -> evaluate(script.formatted(label)).path("sharedId").asText(),
                id -> !id.isEmpty());
    Map<String, ?> origin = Map.of("type", "element", "element", Map.of("sharedId", element));
    perform(
        "pointer",
        List.of(
            Map.of("type", "pointerMove", "x", 0, "y", 0, "origin", origin),
            Map.of("type", "pointerDown", "button", 0),
            Map.of("type", "pointerUp", "button", 0)));
  }

  void type(String text) {
    perform(
        "key",
        text.chars()
            .mapToObj(Character::toString)
            .flatMap(
                key ->
                    Stream.of("keyDown", "keyUp").map(type -> Map.of("type", type, "value", key)))
            .toList());
  }

  private void perform(String device, List<?> actions) {
    call(
        "input.performActions",
        Map.of(
            "context",
            tab,
            "actions",
            List.of(Map.of("type", device, "id", device, "actions", actions))));
  }

  @Override
  public void close() {
    List<ProcessHandle> all =
        Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
    all.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }
}
