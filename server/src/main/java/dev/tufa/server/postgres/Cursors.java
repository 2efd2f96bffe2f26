package dev.tufa.server.postgres;

import static java.util.Objects.requireNonNull;

import dev.tufa.server.postgres.sql.Lexer;
import dev.tufa.server.postgres.sql.Node;
import dev.tufa.server.postgres.sql.Phrase;
import dev.tufa.server.postgres.sql.Translation;
import dev.tufa.server.postgres.wire.Formats;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** DECLARE, FETCH and MOVE: portals by way of SQL. They only go forward. */
final class Cursors {
  private Cursors() {}

  static Action declare(Client client, Phrase words, List<Integer> declared) {
    String name = words.name();
    if (words.peek().is("binary", "scroll")) {
      throw words.peek().error(PgError.UNSUPPORTED, "A cursor gives text, and only goes forward.");
    }
    words.acceptAny("insensitive", "asensitive");
    words.accept("no", "scroll");
    words.expect("cursor");
    boolean held = !words.accept("without", "hold") && words.accept("with", "hold");
    words.expect("for");
    if (!words.peek().is("select", "with", "values", "table") && !words.peek().isRoundBrackets()) {
      throw words.expected("a query");
    }
    List<Node> nodes = words.rest();
    Action query = new EngineStatement(client, nodes, declared);
    return new Action() {
      @Override
      public List<Integer> parameterTypes() {
        return query.parameterTypes();
      }

      @Override
      public List<@Nullable Object> bind(List<@Nullable ByteBuffer> values, Formats formats) {
        return query.bind(values, formats);
      }

      @Override
      public Reply run(List<@Nullable Object> values) throws IOException {
        if (!held && !client.transaction.isOpen()) {
          throw new PgError("25P01", "A cursor needs a transaction, or WITH HOLD.");
        }
        Portal portal = new Portal(client, query, values, Formats.TEXT);
        portal.held = held;
        client.portals.put(
            name, portal, Lexer.KEPT_BYTES_PER_CHARACTER * new Translation(nodes).sql().length());
        try {
          portal.start();
        } catch (RuntimeException e) {
          client.portals.remove(name);
          throw e;
        }
        return Reply.done("DECLARE CURSOR");
      }
    };
  }

  /** MOVE is a FETCH that sends no rows. */
  static Action fetch(Client client, Phrase words, boolean sendsRows) {
    if (words.peek().is("prior", "first", "last", "absolute", "relative", "backward", "-")) {
      throw words.peek().error(PgError.UNSUPPORTED, "A cursor only goes forward.");
    }
    words.acceptAny("next", "forward");
    long count =
        words.accept("all")
            ? Long.MAX_VALUE
            : words.peek().text().matches("\\d{1,18}") ? Long.parseLong(words.next().text()) : 1;
    words.acceptAny("from", "in");
    String name = words.name();
    return new Action() {
      private Portal query() {
        Portal cursor = client.portals.get(name);
        if (!(cursor.action() instanceof EngineStatement query) || query.columns().size() == 0) {
          throw new PgError("24000", "The cursor " + name + " is not that of a query.");
        }
        return cursor;
      }

      @Override
      public Schema columns() {
        return sendsRows ? query().action().columns() : Schema.of();
      }

      @Override
      public Reply run(List<@Nullable Object> values) throws IOException {
        Rows rows = requireNonNull(query().start().rows());
        return sendsRows
            ? new Reply("FETCH", rows, count)
            : Reply.done("MOVE " + rows.deliver(count, (batch, from, to) -> {}));
      }
    };
  }
}
