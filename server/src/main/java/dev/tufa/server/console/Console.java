package dev.tufa.server.console;

import dev.tufa.adapter.parse.Scripts;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Session;
import dev.tufa.server.chart.Assets;
import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Router;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The web console: its files, and the routes that only it uses. Each needs the server's login. */
public final class Console {
  private static final String PATH = "/console/";
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html",
          "css", "text/css",
          "js", "text/javascript",
          "svg", "image/svg+xml",
          "txt", "text/plain");

  private Console() {}

  public static void addRoutes(Router router) {
    router.add("GET", "/", exchange -> sendFile(exchange, "index.html"));
    router.add("GET", PATH + "tables", Console::sendTables);
    router.add("GET", PATH + "roles", new RolesRoute());
    router.add("POST", PATH + "chart", new ChartRoute());
    router.add("POST", PATH + "split", Console::sendStatements);
    router.add(
        "GET",
        PATH + "*",
        exchange -> sendFile(exchange, exchange.path().substring(PATH.length())));
  }

  private static void sendFile(Exchange exchange, String name) throws IOException {
    exchange.logIn();
    String text =
        Assets.find(name)
            .orElseThrow(
                () ->
                    exchange.refusal(
                        404, ErrorCode.UNKNOWN_OBJECT, "There is nothing at this path."));
    exchange.setHeader(
        "Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'");
    exchange.respond(
        200,
        TYPES.get(name.substring(name.lastIndexOf('.') + 1)) + "; charset=utf-8",
        text.getBytes(StandardCharsets.UTF_8));
  }

  private static void sendTables(Exchange exchange) throws IOException {
    try (Session session = exchange.site().engine().session(exchange.logIn().access())) {
      List<Session.TableInfo> tables = session.tables();
      exchange.respondJson(
          200,
          json -> {
            json.writeArrayFieldStart("tables");
            for (Session.TableInfo table : tables) {
              json.writeStartObject();
              json.writeStringField("name", table.name());
              json.writeStringField("kind", table.schema().equals("sys") ? "SYSTEM" : table.kind());
              json.writeStringField(
                  "sql", (table.schema().equals("sys") ? "sys." : "") + SqlText.name(table.name()));
              json.writeEndObject();
            }
            json.writeEndArray();
          });
    }
  }

  private static void sendStatements(Exchange exchange) throws IOException {
    exchange.logIn();
    List<Scripts.Located> statements =
        Scripts.locate(new String(exchange.body(), StandardCharsets.UTF_8));
    exchange.respondJson(
        200,
        json -> {
          json.writeArrayFieldStart("statements");
          for (Scripts.Located statement : statements) {
            json.writeStartObject();
            json.writeStringField("sql", statement.sql());
            json.writeNumberField("line", statement.start().line());
            json.writeNumberField("column", statement.start().column());
            json.writeEndObject();
          }
          json.writeEndArray();
        });
  }

  /** The stream of this name, which has a time column. */
  static StreamRelation timedStream(Exchange exchange, @Nullable String name) {
    if (name != null
        && exchange.site().engine().catalog().scope().relation(name)
            instanceof StreamRelation stream
        && stream.log().timeColumn() >= 0) {
      return stream;
    }
    throw new TufaException(
        ErrorCode.INVALID_QUERY, "A chart needs a stream with a TIMESTAMP or DATE column.");
  }
}
