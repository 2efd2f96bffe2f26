package dev.tufa.server.postgres;

import static java.util.Objects.requireNonNull;

import dev.tufa.jdbc.backend.Command;
import dev.tufa.streaming.batch.BatchBuilder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the runs of one INSERT that a client sends without waiting, and stores them as one write.
 * Their answers are held back until then, and are taken back if it fails.
 */
final class InsertRuns {
  private static final int MAX_BYTES = 8 << 20;

  private final Client client;
  private @Nullable EngineStatement statement;
  private @Nullable BatchBuilder rows;
  private int rowsPerRun;
  private int firstAnswer;
  private long bytes;

  InsertRuns(Client client) {
    this.client = client;
  }

  boolean arePending() {
    return statement != null;
  }

  /** Takes and answers a portal, or else stores what is pending so that it can run by itself. */
  boolean add(Portal portal) {
    if (!portal.action().equals(statement) || portal.hasStarted()) {
      settle();
      if (portal.hasStarted() || !(portal.action() instanceof EngineStatement insert)) {
        return false;
      }
      rowsPerRun = insert.rowsPerRun();
      if (rowsPerRun == 0) {
        return false;
      }
      statement = insert;
      rows = new BatchBuilder(insert.parameters());
      firstAnswer = client.out.size();
    }
    requireNonNull(rows).addRow(portal.values().toArray());
    String tag = "INSERT 0 " + rowsPerRun;
    portal.markDone(tag);
    client.complete(tag);
    return true;
  }

  /** For each message, so that neither the rows nor the answers that are held grow without end. */
  void noteBytes(int count) {
    bytes += count;
    if (bytes + client.out.size() > MAX_BYTES) {
      settle();
    }
  }

  void settle() {
    EngineStatement insert = statement;
    BatchBuilder values = rows;
    statement = null;
    rows = null;
    bytes = 0;
    if (insert != null && values != null) {
      byte[] answers = Arrays.copyOfRange(client.out.array(), firstAnswer, client.out.size());
      client.out.cutTo(firstAnswer);
      insert.run(List.of(values.build()), Command.Expectation.BATCH);
      client.out.add(answers);
    }
  }
}
