package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.storage.column.StripeScan;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.ColumnSubset;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.memory.MemoryPool;
import dev.tufa.streaming.operator.KeyShard;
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
  private static final int STRIPES_AHEAD = 4;

  /** Handing a smaller batch to another thread costs more than its rows do. */
  private static final int LEAST_BATCH_ROWS = 8192;

  static final Executor POOL = Workers::forQueries;

  private final int keyColumn;
  private final ScanRun source;

  /** Whether each copy reads its own series from the files, as they are stored. */
  private final boolean takesStripes;

  private final Execution execution;
  private final List<Copy> copies = new ArrayList<>();
  private final ColumnSubset outputs;
  private final UnionAll merger;
  private final Queue<List<CompletableFuture<Batch>>> pending = new ArrayDeque<>();
  private int turn;
  private long rowsRead;
  private boolean exhausted;

  ParallelRun(Program program, Split split, Supplier<Pipeline> pipelines, Execution execution) {
    this.execution = execution;
    keyColumn = split.keyColumn();
    source = ScanRun.ofRows(program, split.scan(), execution);
    IntPredicate isWanted = program.isRead(split.plan());
    int time = split.plan().schema().firstTimeColumn();
    outputs =
        new ColumnSubset(split.plan().schema(), column -> column == time || isWanted.test(column));
    Schema schema = outputs.schema();
    merger = new UnionAll(schema, schema.firstTimeColumn());
    List<Integer> windowKeys = split.windowKeys();
    takesStripes = !windowKeys.isEmpty() && source.keepsOrderWithin(windowKeys);
    IntPredicate isRead = program.isRead(split.scan());
    for (int share = 0; share < CORES; share++) {
      copies.add(
          new Copy(
              keyColumn < 0 ? null : new KeyShard(keyColumn, share, CORES, new RowSelector(isRead)),
              pipelines.get(),
              new SeriesBySeries(new ColumnSubset(split.scan().schema(), isRead), schema)));
    }
  }

  private void submitNext() {
    StripeScan stripe = takesStripes ? source.nextStripe() : null;
    if (stripe != null) {
      rowsRead += stripe.rows();
      pending.add(copies.stream().map(copy -> copy.submit(() -> copy.run(stripe))).toList());
      return;
    }
    int wanted = Math.max(LEAST_BATCH_ROWS, copies.get(0).preferredRows * 2);
    Batch rows = takesStripes ? source.nextOfLog(wanted) : source.next(wanted);
    exhausted = rows == null;
    rowsRead += rows == null ? 0 : rows.size();
    turn = (turn + 1) % copies.size();
    List<Copy> takers = keyColumn < 0 ? List.of(copies.get(turn)) : copies;
    pending.add(takers.stream().map(copy -> copy.submit(() -> keep(copy.run(rows)))).toList());
  }

  @Override
  public @Nullable Batch next() {
    execution.checkCancelled();
    while (!exhausted && pending.size() < (takesStripes ? STRIPES_AHEAD : BATCHES_AHEAD + CORES)) {
      submitNext();
    }
    if (pending.isEmpty()) {
      return null;
    }
    try {
      return outputs.widen(
          merger.merge(pending.remove().stream().map(CompletableFuture::join).toList()));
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
    private final @Nullable KeyShard shard;
    private final Pipeline pipeline;
    private final SeriesBySeries stripes;
    private final MemoryPool.Reservation memory = execution.workspace().reserve();
    private volatile int preferredRows;
    private CompletableFuture<Batch> last = CompletableFuture.completedFuture(null);

    Copy(@Nullable KeyShard shard, Pipeline pipeline, SeriesBySeries stripes) {
      this.shard = shard;
      this.pipeline = pipeline;
      this.stripes = stripes;
    }

    CompletableFuture<Batch> submit(Supplier<Batch> task) {
      // Files may leave few rows of many, and then another thread would only add its delay.
      Executor executor = rowsRead < Batch.PREFERRED_ROWS ? Runnable::run : POOL;
      last = last.thenApplyAsync(previous -> task.get(), executor);
      return last;
    }

    Batch run(StripeScan stripe) {
      return stripes.run(stripe.withRunsOf(keyColumn, requireNonNull(shard)::keeps), this::run);
    }

    /** Null ends the input. */
    Batch run(@Nullable Batch rows) {
      if (rows == null) {
        return outputs.narrow(pipeline.end(RowProblems.STRICT));
      }
      preferredRows = pipeline.preferredRows();
      Batch result =
          pipeline.push(
              0,
              shard == null ? rows : shard.process(rows, Step.BOUNDED_ROWS),
              Step.NO_CLOCK,
              RowProblems.STRICT);
      Workspace.require(memory, pipeline.memoryBytes());
      return outputs.narrow(result);
    }
  }

  /** Unlike {@link Batch#copy()}, this keeps the causes and shares the dictionaries. */
  private static Batch keep(Batch lent) {
    int[] all = new int[lent.size()];
    Arrays.setAll(all, row -> row);
    return new RowSelector().select(lent, all, all.length);
  }
}
