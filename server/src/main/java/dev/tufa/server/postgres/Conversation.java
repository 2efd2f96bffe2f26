package dev.tufa.server.postgres;

import dev.tufa.adapter.postgres.PgType;
import dev.tufa.server.postgres.sql.Lexer;
import dev.tufa.server.postgres.sql.Node;
import dev.tufa.server.postgres.wire.Formats;
import dev.tufa.server.postgres.wire.Message;
import dev.tufa.server.postgres.wire.Outbox;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers a client's messages, simple and extended, from its login until it leaves. */
final class Conversation {
  private final Client client;
  private final Outbox out;
  private final Actions actions;
  private final InsertRuns inserts;

  /** After an error, an extended query's messages are passed over until its Sync. */
  private boolean skipping;

  /** The text that an error's position counts in. */
  private String text = "";

  Conversation(Client client) {
    this.client = client;
    out = client.out;
    actions = new Actions(client);
    inserts = new InsertRuns(client);
  }

  /** Throws a {@link PgError} for what must end the connection. */
  void run() throws IOException {
    ready();
    for (Message message = client.in.read(); message.type() != 'X'; message = client.in.read()) {
      char type = message.type();
      if ("QPBDECHSFdcf".indexOf(type) < 0) {
        throw PgError.violation("There is no message of the type " + (int) type + ".");
      } else if (!client.isBusy()) {
        client.requireWelcome();
      }
      client.setBusy(true);
      if (!skipping) {
        attempt(message);
      }
      if (type == 'Q' ? !skipping : type == 'S') {
        skipping = false;
        ready();
      } else if (!inserts.arePending() && (type == 'H' || out.isFull())) {
        out.flush();
        client.setBusy(type != 'H');
      } else if ("dcf".indexOf(type) >= 0) {
        client.setBusy(false);
      }
    }
  }

  private void attempt(Message message) throws IOException {
    try {
      if ("BDE".indexOf(message.type()) < 0) {
        inserts.settle();
      }
      inserts.noteBytes(message.body().capacity());
      answer(message);
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
      Throwable failure = e;
      try {
        inserts.settle();
      } catch (RuntimeException earlier) {
        failure = earlier;
      }
      report(failure);
      skipping = message.type() != 'Q';
      out.flush();
    }
  }

  private void report(Throwable failure) {
    PgError error = PgError.of(failure, client.site);
    List<String> more = new ArrayList<>();
    if (error.index() >= 0 && error.index() <= text.length()) {
      more.add("P" + (text.codePointCount(0, error.index()) + 1));
    }
    if (error.getMessage().equals(EngineStatement.STALE)) {
      more.add("RRevalidateCachedQuery");
    }
    out.error("ERROR", error, more);
  }

  private void answer(Message message) throws IOException {
    switch (message.type()) {
      case 'Q' -> query(message.string());
      case 'P' -> parse(message);
      case 'B' -> bind(message);
      case 'D' -> describe(message);
      case 'E' -> execute(client.portals.get(message.string()), message.int32());
      case 'C' -> {
        (isAboutPortal(message) ? client.portals : client.statements).remove(message.string());
        out.send('3');
      }
      case 'F' -> throw new PgError(PgError.UNSUPPORTED, "Call functions with SELECT.");
      default -> {} // Also what a client still sends of a COPY that has failed.
    }
  }

  private void ready() throws IOException {
    if (!client.transaction.isOpen()) {
      client.endTransaction();
    }
    client.settings.report(out);
    out.begin('Z');
    out.int8(client.transaction.isOpen() ? 'T' : 'I');
    out.end();
    out.flush();
    text = "";
    client.in.close();
    client.setBusy(false);
  }

  private void query(String script) throws IOException {
    text = script;
    List<List<Node>> statements = Lexer.statements(script);
    if (statements.isEmpty()) {
      client.complete("");
    }
    for (List<Node> statement : statements) {
      try (Portal portal =
          new Portal(client, actions.read(statement, List.of()), List.of(), Formats.TEXT)) {
        if (portal.start().rows() != null) {
          portal.describe();
        }
        portal.execute(0);
      }
      if (out.isFull()) {
        out.flush();
      }
    }
  }

  private void parse(Message message) {
    String name = message.string();
    text = message.string();
    List<Integer> types = new ArrayList<>();
    for (int count = message.count16(); types.size() < count; ) {
      types.add(message.int32());
    }
    List<List<Node>> statements = Lexer.statements(text);
    if (statements.size() > 1) {
      throw statements.get(1).get(0).error(PgError.SYNTAX, "Only one statement can be prepared.");
    }
    Action action =
        statements.isEmpty() ? Actions.EMPTY : actions.read(statements.get(0), List.copyOf(types));
    List<Integer> found = action.parameterTypes();
    types.subList(0, Math.min(types.size(), found.size())).clear();
    types.addAll(0, found);
    types.replaceAll(oid -> oid == 0 ? PgType.TEXT.oid : oid);
    client.statements.put(
        name,
        new Client.Prepared(text, action, types),
        Lexer.KEPT_BYTES_PER_CHARACTER * message.body().capacity());
    out.send('1');
  }

  private void bind(Message message) {
    String name = message.string();
    Client.Prepared statement = client.statements.get(message.string());
    text = statement.text();
    Formats formats = message.formats();
    List<@Nullable ByteBuffer> values = new ArrayList<>();
    for (int count = message.count16(); values.size() < count; ) {
      values.add(message.value());
    }
    if (values.size() != statement.parameterTypes().size()) {
      throw PgError.violation(
          "The statement has %d parameter(s), but %d were given."
              .formatted(statement.parameterTypes().size(), values.size()));
    }
    formats.requireCount(values.size());
    Action action = statement.action();
    client.portals.put(
        name,
        new Portal(client, action, action.bind(values, formats), message.formats()),
        message.body().capacity());
    out.send('2');
  }

  private static boolean isAboutPortal(Message message) {
    byte kind = message.body().get();
    if (kind != 'P' && kind != 'S') {
      throw PgError.violation("Expected S for a statement or P for a portal.");
    }
    return kind == 'P';
  }

  private void describe(Message message) {
    if (isAboutPortal(message)) {
      client.portals.get(message.string()).describe();
      return;
    }
    Client.Prepared statement = client.statements.get(message.string());
    text = statement.text();
    Schema columns = statement.action().columns();
    out.begin('t');
    out.int16(statement.parameterTypes().size());
    statement.parameterTypes().forEach(out::int32);
    out.end();
    Portal.describe(out, columns, Formats.TEXT);
  }

  private void execute(Portal portal, int maxRows) throws IOException {
    if (!inserts.add(portal)) {
      portal.execute(maxRows);
    }
  }
}
