package dev.tufa.server.postgres;

import dev.tufa.adapter.session.Role;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.server.postgres.wire.Message;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.memory.SpillFile;
import dev.tufa.streaming.memory.Spool;
import java.io.IOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes COPY's data from a client, and stores all its rows or none. They wait in a temporary file
 * until the last has come, so a slow client holds no lock and little memory.
 */
final class CopyIn {
  private static final int BATCH_BYTES = 4 << 20;

  private final Client client;
  private final EngineStatement insert;
  private final CopyFormat format;

  CopyIn(Client client, EngineStatement insert, CopyFormat format) {
    this.client = client;
    this.insert = insert;
    this.format = format;
  }

  long run() throws IOException {
    client.access().require(Role.WRITE, "COPY");
    client.requireWritable("COPY");
    Schema columns = insert.parameters();
    Copy.announce(client.out, 'G', columns.size(), format);
    client.out.flush();
    try (SpillFile file =
            new SpillFile(client.site.engine().catalog().surroundings().dataFolder());
        CopyRecords records = new CopyRecords(columns, format, client.site)) {
      List<Spool> parts = new ArrayList<>();
      long bytes = 0;
      for (Message data = nextData(); data != null; data = nextData()) {
        records.add(data.body());
        bytes += data.body().capacity();
        if (records.rows.isFull() || bytes > BATCH_BYTES) {
          parts.add(new Spool(file, columns));
          parts.get(parts.size() - 1).add(records.rows.build());
          bytes = 0;
        }
      }
      records.finish();
      parts.removeIf(part -> part.rows() == 0);
      Batch last = records.rows.build();
      if (parts.isEmpty() && last.size() == 0) {
        return 0;
      }
      insert.run(
          new AbstractList<>() {
            @Override
            public Batch get(int index) {
              return index < parts.size() ? parts.get(index).iterator().next() : last;
            }

            @Override
            public int size() {
              return parts.size() + 1;
            }
          },
          Command.Expectation.BATCH);
      return parts.stream().mapToLong(Spool::rows).sum() + last.size();
    }
  }

  /** Null at the end. */
  private @Nullable Message nextData() throws IOException {
    Message message;
    do {
      message = client.in.read();
      client.requireNotCancelled();
    } while (message.type() == 'H' || message.type() == 'S');
    return switch (message.type()) {
      case 'd' -> message;
      case 'c' -> null;
      case 'f' -> throw new PgError("57014", "The client gave up the COPY: " + message.string());
      default -> throw PgError.violation("Expected the data of a COPY.");
    };
  }
}
