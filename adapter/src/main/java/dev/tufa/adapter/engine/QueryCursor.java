package dev.tufa.adapter.engine;

import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.adapter.plan.Execution;
import dev.tufa.adapter.plan.LiveRun;
import dev.tufa.adapter.plan.Program;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A program at work. Whatever goes wrong in it reaches the user as one message. */
final class QueryCursor implements Cursor {
  private final Schema columns;
  private final Execution execution;
  private final Consumer<QueryCursor> onClose;
  private final @Nullable LiveRun live;
  private @Nullable Feed history;
  private volatile boolean cancelled;

  QueryCursor(
      Schema columns,
      Function<BooleanSupplier, Execution> executions,
      Program program,
      boolean isLive,
      @Nullable Position from,
      Consumer<QueryCursor> onClose) {
    this.columns = columns;
    this.onClose = onClose;
    execution = executions.apply(() -> cancelled);
    live = isLive ? program.live(execution, from) : null;
    history = isLive ? null : program.history(execution);
  }

  @Override
  public Schema columns() {
    return columns;
  }

  @Override
  public synchronized @Nullable Batch next(long waitMillis) {
    try {
      execution.checkCancelled();
      Batch rows = live != null ? live.next(waitMillis) : history == null ? null : history.next();
      if (rows == null) {
        release();
      }
      return rows;
    } catch (RuntimeException | LinkageError | AssertionError e) {
      close();
      throw SqlErrors.translate(e);
    } catch (OutOfMemoryError e) {
      close();
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "The query ran out of memory. Filter or aggregate before sorting or joining, or give Java more (-Xmx).");
    }
  }

  @Override
  public synchronized @Nullable Position position() {
    return live == null ? null : live.position();
  }

  @Override
  public List<String> warnings() {
    return execution.warnings();
  }

  @Override
  public void cancel() {
    cancelled = true;
  }

  @Override
  public void close() {
    cancel();
    release();
  }

  private synchronized void release() {
    if (history != null) {
      history.close();
      history = null;
    }
    onClose.accept(this);
  }
}
