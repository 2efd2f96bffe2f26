package dev.tufa.server.postgres;

import dev.tufa.adapter.jdbc.LocalExecution;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query's result, which a client may take a few rows at a time. */
final class Rows implements AutoCloseable {
  private static final long WAIT_MILLIS = 1000;

  /** Takes rows {@code from} up to {@code to}. */
  interface Taker {
    void take(Batch rows, int from, int to) throws IOException;
  }

  private final Client client;
  private final LocalExecution execution;
  private final Schema columns;
  private final boolean live;
  private @Nullable Batch batch;
  private int taken;
  private boolean ended;
  private int warningsSent;

  Rows(Client client, LocalExecution execution, Schema columns, boolean live) {
    this.client = client;
    this.execution = execution;
    this.columns = columns;
    this.live = live;
    client.results.add(execution);
  }

  Schema columns() {
    return columns;
  }

  boolean hasEnded() {
    return ended;
  }

  /**
   * Hands over up to {@code limit} rows, and gives their count. What a live query has is sent
   * before it waits. With a limit it waits only for its first row, since clients show no row of a
   * portion until that ends.
   */
  long deliver(long limit, Taker taker) throws IOException {
    long count = 0;
    client.watch(execution);
    try {
      while (count < limit && !ended) {
        if (batch != null && taken < batch.size()) {
          int from = taken;
          taken += (int) Math.min(batch.size() - from, limit - count);
          taker.take(batch, from, taken);
          count += taken - from;
        } else if (!advance(0) && live) {
          if (count > 0 && limit != Long.MAX_VALUE) {
            break;
          }
          client.out.flush();
          advance(WAIT_MILLIS);
        }
      }
    } finally {
      client.unwatch();
    }
    return count;
  }

  /** Whether it found rows, or the end. */
  private boolean advance(long waitMillis) {
    batch = execution.poll(waitMillis);
    taken = 0;
    ended = batch == null;
    List<String> warnings = execution.warnings();
    for (; warningsSent < warnings.size(); warningsSent++) {
      client.warn(warnings.get(warningsSent));
    }
    return batch == null || batch.size() > 0;
  }

  @Override
  public void close() {
    client.results.remove(execution);
    execution.close();
  }
}
