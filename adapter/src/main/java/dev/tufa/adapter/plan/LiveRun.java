package dev.tufa.adapter.plan;

import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.storage.job.Feeder;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryBudget;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.RowProblems;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Follows a plan's streams on the caller's thread. */
public final class LiveRun {
  /** The longest that a wait goes without looking for a cancellation. */
  private static final long WAIT_SLICE_MILLIS = 50;

  private final Execution execution;
  private final Pipeline pipeline;
  private final Feeder feeder;
  private final Batch nothing;
  private final boolean plays;
  private final boolean remembers;
  private final boolean merges;
  private final long startOffset;
  private long rowsToSkip;
  private long rowsSeen;

  LiveRun(Program program, Execution execution, Cursor.@Nullable Position position) {
    this.execution = execution;
    Assembly assembly =
        new Assembly(
            program, program.plan(), execution.bindings(), part -> Mode.LIVE, program.tableClock());
    pipeline = assembly.pipeline();
    List<Feeder.Input> inputs = new ArrayList<>();
    for (Plan source : assembly.sources()) {
      Plan.Scan scan = (Plan.Scan) source;
      StreamLog log = scan.stream().log();
      long end = execution.endOf(log);
      long lowest =
          position != null
              ? position.offset()
              : program.lowest(scan, scan.stream().schema().size(), execution.bindings());
      inputs.add(
          new Feeder.Input(
              log.read(
                  scan.stream().layout(),
                  lowest != Long.MIN_VALUE
                      ? Math.max(0, lowest)
                      : startsAtOldest(scan) ? log.startOffset() : end),
              scan.withOffset()));
    }
    feeder = new Feeder(pipeline, inputs, RowProblems.STRICT);
    nothing = Batch.empty(program.columns());
    plays = program.streams().stream().allMatch(StreamRelation::plays);
    merges = program.parts().stream().anyMatch(Plan.Merge.class::isInstance);
    remembers =
        !pipeline.states().isEmpty()
            || program.parts().stream().anyMatch(Plan.Limit.class::isInstance);
    startOffset = inputs.size() == 1 ? inputs.get(0).reader().position().offset() : -1;
    rowsToSkip = position == null ? 0 : position.skipRows();
  }

  private static boolean startsAtOldest(Plan.Scan scan) {
    return scan.stream().plays()
        || scan.bounds().stream().anyMatch(bound -> bound.comparison() == Plan.Bound.EVERY_ROW);
  }

  /** The next rows; an empty batch if none came in time; null at the end. */
  public @Nullable Batch next(long waitMillis) {
    long start = System.nanoTime();
    while (!pipeline.isDone()) {
      execution.checkCancelled();
      Batch rows = feeder.step();
      if (merges && rows != null && pipeline.memoryBytes() > MemoryBudget.QUERIES.bytes()) {
        throw new TufaException(
            ErrorCode.LIMIT_EXCEEDED,
            "The rows that this query keeps for its other streams take more than the %d MB that queries have. Filter the stream that is ahead, or raise -Xmx."
                .formatted(MemoryBudget.QUERIES.bytes() >> 20));
      }
      if (rows == null && plays) {
        return null;
      }
      if (rows != null) {
        rowsSeen += rows.size();
        int skipped = (int) Math.min(rowsToSkip, rows.size());
        rowsToSkip -= skipped;
        if (skipped < rows.size()) {
          return skipped == 0 ? rows : rows.copy(skipped, rows.size());
        }
      }
      long left = waitMillis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
      // Stored input is worked through even by a caller who will not wait for more.
      if (rows == null
          ? !feeder.await(Math.max(0, Math.min(left, WAIT_SLICE_MILLIS))) && left <= 0
          : left < -WAIT_SLICE_MILLIS) {
        return nothing;
      }
    }
    return null;
  }

  /**
   * A query with state is resumed by running it again from its start, which gives the same rows.
   */
  public Cursor.@Nullable Position position() {
    if (startOffset < 0) {
      return null;
    }
    return remembers
        ? new Cursor.Position(startOffset, rowsSeen + rowsToSkip)
        : new Cursor.Position(Math.max(startOffset, feeder.position().offset()), rowsToSkip);
  }
}
