package dev.tufa.server.console;

import com.google.common.hash.Hashing;
import com.google.common.html.HtmlEscapers;
import dev.tufa.server.chart.Assets;
import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Route;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Pattern;

/** The console's page, scripts and style sheets. */
final class FileRoute implements Route {
  private static final String PAGE = "index.html";
  private static final Pattern IMPORT_MAP = Pattern.compile("<script type=\"importmap\">([^<]*)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html",
          "css", "text/css",
          "js", "text/javascript",
          "svg", "image/svg+xml",
          "txt", "text/plain");

  @Override
  public void handle(Exchange exchange) throws IOException {
    exchange.logIn();
    String name = isPage(exchange) ? PAGE : exchange.path().substring(Console.PATH.length());
    String text =
        Assets.find(name)
            .orElseThrow(
                () ->
                    exchange.refusal(
                        404, ErrorCode.UNKNOWN_OBJECT, "There is nothing at this path."));
    exchange.setHeader("Content-Security-Policy", policy(text));
    send(exchange, 200, name, text);
  }

  /** Of inline scripts, only a page's import map runs. The editor writes styles of its own. */
  private static String policy(String text) {
    String imports =
        IMPORT_MAP.matcher(text).results().map(map -> map.group(1)).findFirst().orElse("");
    byte[] hash = Hashing.sha256().hashString(imports, StandardCharsets.UTF_8).asBytes();
    return "default-src 'self'; script-src 'self' 'sha256-%s'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; form-action 'none'"
        .formatted(Base64.getEncoder().encodeToString(hash));
  }

  /** A person who closes the browser's login box is left with this. */
  @Override
  public void refuse(Exchange exchange, TufaException error) throws IOException {
    if (isPage(exchange) && exchange.statusFor(error) == 401) {
      exchange.challenge();
      String reason = HtmlEscapers.htmlEscaper().escape(String.valueOf(error.getMessage()));
      send(exchange, 401, PAGE, Assets.get("login.html").replace("<!-- reason -->", reason));
    } else {
      Route.super.refuse(exchange, error);
    }
  }

  private static boolean isPage(Exchange exchange) {
    return exchange.path().equals("/");
  }

  private static void send(Exchange exchange, int status, String name, String text)
      throws IOException {
    exchange.respond(
        status,
        TYPES.get(name.substring(name.lastIndexOf('.') + 1)) + "; charset=utf-8",
        text.getBytes(StandardCharsets.UTF_8));
  }
}
