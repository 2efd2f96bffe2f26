package dev.tufa.adapter.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Session;
import dev.tufa.jdbc.backend.Alarms;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.jdbc.backend.Command.Expectation;
import dev.tufa.jdbc.backend.Errors;
import dev.tufa.jdbc.backend.Execution;
import dev.tufa.jdbc.backend.Outcome;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** One run of a statement, in a session of its own, so that closing the session stops it alone. */
public final class LocalExecution implements Execution {
  private static final long WAIT_MILLIS = 1000;

  private final LocalBackend backend;
  private final Command command;
  private final Session session;
  private volatile @Nullable Cursor cursor;
  private volatile boolean cancelled;
  private volatile @Nullable String reason;
  private volatile @Nullable Future<?> deadline;
  private volatile boolean ended;
  private volatile long rowCount;

  LocalExecution(LocalBackend backend, Command command) {
    this.backend = backend;
    this.command = command;
    this.session = backend.engine.session(backend.access);
  }

  @Override
  public Outcome start() {
    return startAt(null);
  }

  /** Starts, or goes on with a live query from where an earlier run stood. */
  public Outcome startAt(Cursor.@Nullable Position position) {
    try {
      requireNotCancelled();
      Prepared prepared = session.prepare(command.sql());
      requireExpected(prepared);
      List<Batch> values = valuesAs(prepared.parameters());
      backend.activity.add(this, backend, prepared.kind(), command.sql());
      Result result =
          position == null
              ? run(prepared, values)
              : new Result.Rows(prepared.resume(firstRow(values), position));
      if (result instanceof Result.Rows rows) {
        cursor = rows.cursor();
        requireNotCancelled();
        return Outcome.rows(rows.cursor().columns(), prepared.kind() == Prepared.Kind.LIVE_QUERY);
      }
      Result.Updated updated = (Result.Updated) result;
      backend.activity.rowsWritten.add(updated.count());
      close();
      return Outcome.updated(updated.count(), updated.warnings());
    } catch (RuntimeException | StackOverflowError e) {
      throw fail(e);
    }
  }

  private Result run(Prepared prepared, List<Batch> values) {
    if (command.expectation() != Expectation.BATCH) {
      return prepared.execute(firstRow(values));
    } else if (prepared.kind() != Prepared.Kind.INSERT) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED, "Only an INSERT can run as a batch of parameters.");
    }
    return prepared.executeBatch(values);
  }

  private static List<@Nullable Object> firstRow(List<Batch> values) {
    return values.isEmpty() ? List.of() : Arrays.asList(values.get(0).row(0));
  }

  private void requireExpected(Prepared prepared) {
    boolean query =
        prepared.kind() == Prepared.Kind.QUERY || prepared.kind() == Prepared.Kind.LIVE_QUERY;
    if (command.expectation() != Expectation.ANYTHING
        && query != (command.expectation() == Expectation.ROWS)) {
      throw new TufaException(
          ErrorCode.INVALID_QUERY,
          query
              ? "The statement returns rows. Run it with executeQuery or execute."
              : "The statement returns no rows. Run it with executeUpdate or execute.");
    }
    int needed = prepared.parameters().size();
    int given =
        command.values().stream().anyMatch(rows -> rows.size() > 0)
            ? command.parameters().size()
            : 0;
    if (needed != given) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "The statement has %d parameter(s), but %d were given.".formatted(needed, given));
    }
  }

  /** The parameters' types differ only if a stream was replaced since they were gathered. */
  private List<Batch> valuesAs(Schema wanted) {
    Schema given = command.parameters();
    if (wanted.size() == 0 || given.types().equals(wanted.types())) {
      return command.values();
    }
    BatchBuilder converted = new BatchBuilder(wanted);
    for (Batch batch : command.values()) {
      for (int row = 0; row < batch.size(); row++) {
        for (int i = 0; i < wanted.size(); i++) {
          converted.set(
              i,
              Values.store(wanted.type(i), Values.toJava(given.type(i), batch.column(i).get(row))));
        }
        converted.endRow();
      }
    }
    return List.of(converted.build());
  }

  @Override
  public @Nullable Batch next() {
    Batch rows;
    do {
      rows = poll(WAIT_MILLIS);
    } while (rows != null && rows.size() == 0);
    return rows;
  }

  /** Like {@link #next}, but a live query gives an empty batch once it has waited this long. */
  public @Nullable Batch poll(long waitMillis) {
    if (ended) {
      return null;
    }
    try {
      requireNotCancelled();
      long wanted = command.maxRows() == 0 ? Long.MAX_VALUE : command.maxRows() - rowCount;
      Batch rows = wanted == 0 ? null : requireNonNull(cursor).next(waitMillis);
      if (rows == null) {
        // A cursor that another thread closed has not reached its end.
        requireNotCancelled();
        ended = true;
        close();
        return null;
      }
      rows = rows.size() > wanted ? rows.head((int) wanted) : rows;
      count(rows.size());
      return rows;
    } catch (RuntimeException | StackOverflowError e) {
      throw fail(e);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the driving thread writes.
  private void count(int rows) {
    rowCount += rows;
    backend.activity.rowsRead.add(rows);
  }

  /** Where a live query stands after the rows returned so far; null if it cannot be resumed. */
  public Cursor.@Nullable Position position() {
    Cursor open = cursor;
    return open == null ? null : open.position();
  }

  @Override
  public List<String> warnings() {
    Cursor open = cursor;
    return open == null ? List.of() : open.warnings();
  }

  long rowCount() {
    return rowCount;
  }

  private void requireNotCancelled() {
    if (cancelled) {
      throw cancellation();
    }
  }

  private TufaException fail(Throwable failure) {
    boolean wasCancelled = cancelled;
    close();
    if (wasCancelled) {
      return cancellation();
    }
    backend.activity.failures.increment();
    return Errors.forUser(failure);
  }

  private TufaException cancellation() {
    String why = reason;
    return why == null ? Errors.cancelled() : new TufaException(ErrorCode.CANCELLED, why);
  }

  /** Cancels it for someone other than its client, who is told why. */
  public void stop(String why) {
    reason = why;
    cancel();
  }

  void stopAfter(Duration limit, String why) {
    deadline = Alarms.after(limit.toNanos(), () -> stop(why));
  }

  @Override
  public void cancel() {
    if (!cancelled) {
      cancelled = true;
      // Closing waits for the query to notice.
      new Thread(this::close, "tufa-cancel").start();
    }
  }

  @Override
  public void close() {
    cancelled = true;
    Cursor open = cursor;
    if (open != null) {
      open.cancel();
      open.close();
    }
    session.close();
    Future<?> alarm = deadline;
    if (alarm != null) {
      alarm.cancel(false);
    }
    backend.activity.remove(this);
  }
}
