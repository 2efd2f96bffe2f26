package dev.tufa.server.console;

import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Role;
import dev.tufa.adapter.session.Session;
import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Route;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * {@code POST /console/upload?stream=NAME&file=NAME}: makes a stream with the columns of the file
 * in the body, and loads it. If that fails, no stream is left.
 */
final class UploadRoute implements Route {
  @Override
  public void handle(Exchange exchange) throws IOException {
    Access user = exchange.logIn().access();
    user.require(Role.WRITE, "An upload");
    String stream = SqlText.name(exchange.parameters().getOrDefault("stream", ""));
    String name = exchange.parameters().getOrDefault("file", "");
    if (name.endsWith(".gz")) {
      throw new TufaException(ErrorCode.UNSUPPORTED, "Unpack " + name + " first, or use COPY.");
    }
    String format = name.toLowerCase(Locale.ROOT).matches(".*\\.(nd)?jsonl?") ? "json" : "csv";
    Path file = Files.createTempFile("tufa-", "." + format);
    Access reader = new Access(user.user(), user.role(), path -> file);
    try (Session session = exchange.site().engine().session(reader)) {
      Files.write(file, exchange.body());
      long count = load(session, stream, format);
      exchange.respondJson(200, json -> json.writeNumberField("count", count));
    } catch (TufaException e) {
      String message =
          String.valueOf(e.getMessage())
              .replaceFirst("^Line \\d+, column \\d+: ", "")
              .replace(file.toString(), name)
              .replace(file.getFileName().toString(), name);
      throw new TufaException(e.code(), message, e);
    } finally {
      Files.delete(file);
    }
  }

  private static long load(Session session, String stream, String format) {
    String rows = "SELECT * FROM read_%1$s('upload.%1$s')".formatted(format);
    Schema columns = session.prepare(rows).columns();
    if (columns.firstTimeColumn() < 0) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "The file has no column of times, such as 2025-01-31 13:05:00. Its columns are %s."
              .formatted(String.join(", ", columns.names())));
    }
    session.execute(
        columns.columns().stream()
            .map(column -> SqlText.name(column.name()) + " " + column.type())
            .collect(Collectors.joining(", ", "CREATE STREAM " + stream + " (", ")")));
    try {
      return ((Result.Updated) session.execute("INSERT INTO " + stream + " " + rows)).count();
    } catch (TufaException e) {
      session.execute("DROP STREAM " + stream);
      throw e;
    }
  }
}
