package dev.tufa.server.postgres;

import dev.tufa.adapter.postgres.PgType;
import dev.tufa.server.postgres.wire.Formats;
import dev.tufa.server.postgres.wire.Outbox;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of a statement, which may stop after some rows and go on later. */
final class Portal implements AutoCloseable {
  private final Client client;
  private final Action action;
  private final List<@Nullable Object> values;
  private final Formats formats;
  private Action.@Nullable Reply reply;
  private long sent;

  /** Whether it outlasts its transaction. */
  boolean held;

  Portal(Client client, Action action, List<@Nullable Object> values, Formats formats) {
    this.client = client;
    this.action = action;
    this.values = values;
    this.formats = formats;
  }

  Action action() {
    return action;
  }

  List<@Nullable Object> values() {
    return values;
  }

  boolean hasStarted() {
    return reply != null;
  }

  /** For an INSERT that is run together with others. */
  void markDone(String tag) {
    reply = Action.Reply.done(tag);
  }

  /** Runs the statement, unless it has been run. */
  Action.Reply start() throws IOException {
    if (reply == null) {
      reply = action.run(values);
    }
    return reply;
  }

  void describe() {
    formats.requireCount(action.columns().size());
    describe(client.out, action.columns(), formats);
  }

  static void describe(Outbox out, Schema columns, Formats formats) {
    out.begin(columns.size() == 0 ? 'n' : 'T');
    for (int i = 0; i < columns.size(); i++) {
      if (i == 0) {
        out.int16(columns.size());
      }
      DataType type = columns.type(i);
      out.string(columns.column(i).name());
      out.int32(0); // The table, and the column's place in it, are not told.
      out.int16(0);
      out.int32(PgType.oidOf(type));
      out.int16(PgType.lengthOf(type));
      out.int32(PgType.modifierOf(type));
      out.int16(formats.isBinary(i) ? 1 : 0);
    }
    out.end();
  }

  /** Sends up to so many rows, or all if that is not above 0, and says whether it has ended. */
  void execute(int maxRows) throws IOException {
    Action.Reply started = start();
    Rows rows = started.rows();
    if (rows == null) {
      client.complete(started.tag());
      return;
    }
    formats.requireCount(rows.columns().size());
    RowMessages messages =
        new RowMessages(client.out, 'D', rows.columns(), formats, client.settings.zone());
    long left = started.limit() - (started.limit() == Long.MAX_VALUE ? 0 : sent);
    long count = rows.deliver(maxRows > 0 ? Math.min(maxRows, left) : left, messages);
    sent += count;
    if (maxRows > 0 && !rows.hasEnded() && count < left) {
      client.out.send('s');
    } else {
      client.complete(started.tag() + " " + count);
    }
  }

  /** The rows of a FETCH are its cursor's, and stay open. */
  @Override
  public void close() {
    if (reply != null && reply.rows() != null && !reply.tag().equals("FETCH")) {
      reply.rows().close();
    }
  }
}
