package dev.tufa.server.json;

import static java.util.stream.Collectors.joining;

import com.google.common.io.ByteStreams;
import dev.tufa.adapter.jdbc.LocalBackend;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Access;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.jdbc.backend.Execution;
import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Route;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/**
 * {@code POST /api/insert/STREAM}: loads the body, JSON or CSV, as COPY loads a file. The URL's
 * parameters are COPY's options.
 */
public final class InsertRoute implements Route {
  public static final String PATH = "/api/insert/";
  private static final Pattern JSON_START = Pattern.compile("\uFEFF?\\s*([\\[{]|$)");

  @Override
  public void handle(Exchange exchange) throws IOException {
    Access user = exchange.logIn().access();
    byte[] body = exchange.body();
    String name = fileName(exchange, body);
    if (name.endsWith(".gz")) {
      exchange.requireWithinLimit(unpackedBytes(body, exchange.site().limits().requestBytes()));
    }
    String options =
        exchange.parameters().entrySet().stream()
            .map(
                option ->
                    SqlText.string(option.getKey()) + " = " + SqlText.string(option.getValue()))
            .collect(joining(", "));
    String sql =
        "COPY %s FROM '%s'%s"
            .formatted(
                SqlText.name(exchange.path().substring(PATH.length())),
                name,
                options.isEmpty() ? "" : " WITH (" + options + ")");
    Path file = Files.createTempFile("tufa-", name);
    LocalBackend backend =
        new LocalBackend(
            exchange.site().engine(),
            new Access(user.user(), user.role(), path -> file),
            exchange.client());
    try (Execution execution = backend.newExecution(Command.of(sql))) {
      Files.write(file, body);
      exchange.onDisconnect(execution::cancel);
      SqlRoute.respondCount(exchange, execution.start());
    } catch (TufaException e) {
      throw new TufaException(
          e.code(),
          e.getMessage()
              .replace(file.toString(), name)
              .replace(file.getFileName().toString(), name),
          e);
    } finally {
      Files.delete(file);
    }
  }

  /** Counts no further than just past the limit. */
  private static long unpackedBytes(byte[] zipped, long limit) {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(zipped))) {
      return ByteStreams.exhaust(ByteStreams.limit(in, limit + 1));
    } catch (IOException e) {
      throw new TufaException(
          ErrorCode.FILE, "The request is not whole gzip, so nothing was stored.", e);
    }
  }

  /** curl labels any body as a form, so without a known type the first character decides. */
  private static String fileName(Exchange exchange, byte[] body) {
    boolean zipped = "gzip".equalsIgnoreCase(exchange.header("Content-Encoding"));
    String start = new String(body, 0, Math.min(body.length, 1024), StandardCharsets.UTF_8);
    boolean csv =
        exchange.hasContentType("text/csv")
            || !(zipped
                || exchange.hasContentType(Exchange.JSON)
                || JSON_START.matcher(start).lookingAt());
    return (csv ? "request.csv" : "request.json") + (zipped ? ".gz" : "");
  }
}
