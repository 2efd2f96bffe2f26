package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.memory.MemoryPool;
import dev.tufa.streaming.operator.KeyShard;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.operator.UnionAll;
import dev.tufa.streaming.work.Workers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs copies of a plan on every core, a few batches ahead of the caller, who reads the log and
 * merges their output. Rows come in the order of a single run, but for those of the windows that
 * are still open at the end. No thread ever waits for the caller, so a run may be abandoned.
 */
final class ParallelRun implements Feed {
  static final int CORES = Workers.CORES;

  /** Below this, a second thread costs more than it saves. */
  static final long MIN_ROWS = 4L * Batch.PREFERRED_ROWS;

  private static final int BATCHES_AHEAD = 8;

  /** Handing a smaller batch to another thread costs more than its rows do. */
  private static final int LEAST_BATCH_ROWS = 8192;

  static final Executor POOL = Workers::forQueries;

  private final int keyColumn;
  private final ScanRun source;
  private final Execution execution;
  private final List<Copy> copies = new ArrayList<>();
  private final UnionAll merger;
  private final Queue<List<CompletableFuture<Batch>>> pending = new ArrayDeque<>();
  private int turn;
  private long rowsRead;
  private boolean exhausted;

  /** See {@link Split} for {@code keyColumn}. {@code schema} is the pipelines' output. */
  ParallelRun(
      Schema schema,
      int keyColumn,
      int copyCount,
      ScanRun source,
      Supplier<Pipeline> pipelines,
      IntPredicate isRead,
      Execution execution) {
    this.keyColumn = keyColumn;
    this.source = source;
    this.execution = execution;
    merger = new UnionAll(schema, schema.firstTimeColumn());
    for (int share = 0; share < copyCount; share++) {
      Operator filter =
          keyColumn < 0
              ? (rows, step) -> rows
              : new KeyShard(keyColumn, share, copyCount, new RowSelector(isRead));
      copies.add(new Copy(filter, pipelines.get()));
    }
  }

  @Override
  public @Nullable Batch next() {
    execution.checkCancelled();
    while (!exhausted && pending.size() < BATCHES_AHEAD + CORES) {
      Batch rows = source.next(Math.max(LEAST_BATCH_ROWS, copies.get(0).preferredRows * 2));
      exhausted = rows == null;
      rowsRead += rows == null ? 0 : rows.size();
      turn = (turn + 1) % copies.size();
      List<Copy> takers = keyColumn < 0 ? List.of(copies.get(turn)) : copies;
      pending.add(takers.stream().map(copy -> copy.submit(rows)).toList());
    }
    if (pending.isEmpty()) {
      return null;
    }
    try {
      return merger.merge(pending.remove().stream().map(CompletableFuture::join).toList());
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw e;
    }
  }

  /** A task that is still to come is refused memory, and so ends those after it. */
  @Override
  public void close() {
    copies.forEach(copy -> copy.memory.close());
    source.close();
  }

  /** One copy of the plan. Its tasks run one after another. */
  private final class Copy {
    private final Operator filter;
    private final Pipeline pipeline;
    private final MemoryPool.Reservation memory = execution.workspace().reserve();
    private volatile int preferredRows;
    private CompletableFuture<Batch> last = CompletableFuture.completedFuture(null);

    Copy(Operator filter, Pipeline pipeline) {
      this.filter = filter;
      this.pipeline = pipeline;
    }

    /** Null ends the input. */
    CompletableFuture<Batch> submit(@Nullable Batch rows) {
      // Files may leave few rows of many, and then another thread would only add its delay.
      Executor executor = rowsRead < Batch.PREFERRED_ROWS ? Runnable::run : POOL;
      last = last.thenApplyAsync(previous -> keep(run(rows)), executor);
      return last;
    }

    private Batch run(@Nullable Batch rows) {
      if (rows == null) {
        return pipeline.end(RowProblems.STRICT);
      }
      preferredRows = pipeline.preferredRows();
      Batch result =
          pipeline.push(
              0, filter.process(rows, Step.BOUNDED_ROWS), Step.NO_CLOCK, RowProblems.STRICT);
      Workspace.require(memory, pipeline.memoryBytes());
      return result;
    }
  }

  /** Unlike {@link Batch#copy()}, this keeps the causes and shares the dictionaries. */
  private static Batch keep(Batch lent) {
    int[] all = new int[lent.size()];
    Arrays.setAll(all, row -> row);
    return new RowSelector().select(lent, all, all.length);
  }
}
