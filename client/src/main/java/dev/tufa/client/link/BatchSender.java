package dev.tufa.client.link;

import dev.tufa.jdbc.backend.Backend;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.jdbc.backend.Execution;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Inserts batches in order, on a thread of its own, while the next ones are being filled. Those
 * that have gathered during one request share the next, and so share a commit. After a failure it
 * sends nothing more, so what is stored is always a beginning of what it was given.
 */
public final class BatchSender {
  private static final long MAX_WAITING_BYTES = 8 << 20;

  private final Backend backend;
  private final String insert;
  private final Schema schema;
  private List<Batch> waiting = new ArrayList<>();
  private long waitingBytes;
  private boolean isSending;
  private long storedRows;
  private @Nullable Throwable failure;

  public BatchSender(Backend backend, String insert, Schema schema) {
    this.backend = backend;
    this.insert = insert;
    this.schema = schema;
  }

  /** Waits while too much is waiting already. */
  public synchronized void add(Batch rows, long bytes) {
    while (isSending && waitingBytes > 0 && waitingBytes + bytes > MAX_WAITING_BYTES) {
      pause();
    }
    throwFailure();
    waiting.add(rows);
    waitingBytes += bytes;
    if (!isSending) {
      isSending = true;
      Thread thread = new Thread(this::send, "tufa-appender");
      thread.setDaemon(true);
      thread.start();
    }
  }

  /** Waits until every row is stored. */
  public synchronized void await() {
    while (isSending) {
      pause();
    }
    throwFailure();
  }

  public synchronized long storedRows() {
    return storedRows;
  }

  private void send() {
    for (List<Batch> rows = next(0, null); !rows.isEmpty(); ) {
      Command command = new Command(insert, Command.Expectation.BATCH, schema, rows, 0);
      try (Execution execution = backend.newExecution(command)) {
        execution.start();
      } catch (RuntimeException | Error e) {
        rows = next(0, e);
        continue;
      }
      rows = next(command.valueRows(), null);
    }
  }

  private synchronized List<Batch> next(long stored, @Nullable Throwable problem) {
    storedRows += stored;
    failure = problem;
    List<Batch> rows = problem == null ? waiting : List.of();
    waiting = new ArrayList<>();
    waitingBytes = 0;
    isSending = !rows.isEmpty();
    notifyAll();
    return rows;
  }

  @SuppressWarnings("WaitNotInLoop") // Its callers loop.
  private void pause() {
    try {
      wait();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TufaException(ErrorCode.CANCELLED, "The wait for the server was interrupted.", e);
    }
  }

  private void throwFailure() {
    if (failure != null) {
      throw new TufaException(
          failure instanceof TufaException known ? known.code() : ErrorCode.INTERNAL,
          "The appender has stopped after storing its first %d rows. %s"
              .formatted(storedRows, failure.getMessage()),
          failure);
    }
  }
}
