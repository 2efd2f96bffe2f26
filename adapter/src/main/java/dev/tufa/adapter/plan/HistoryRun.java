package dev.tufa.adapter.plan;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Pieces;
import dev.tufa.streaming.memory.MemoryPool;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pushes bounded sources through a plan, one after the other, as its rows are asked for. A part
 * that needs all of an input before it gives a row has a run of its own, and is a source here.
 */
final class HistoryRun implements Feed {
  private final Program program;
  private final Plan plan;
  private final boolean includesRoot;
  private final Execution execution;
  private @Nullable Attempt attempt;
  private Iterator<Batch> pieces = Collections.emptyIterator();
  private long rowsGiven;
  private long rowsToSkip;

  HistoryRun(Program program, Plan plan, Execution execution) {
    this(program, plan, false, execution);
  }

  private HistoryRun(Program program, Plan plan, boolean includesRoot, Execution execution) {
    this.program = program;
    this.plan = plan;
    this.includesRoot = includesRoot;
    this.execution = execution;
  }

  /** A run in which the stage itself is an operator. See {@link #start}. */
  static HistoryRun including(Program program, Plan.Keyed stage, Execution execution) {
    return new HistoryRun(program, stage, true, execution);
  }

  /**
   * Works until there is a row, and throws {@link Workspace.OverBudget} if the root is too large.
   */
  void start() {
    while (!pieces.hasNext() && (attempt == null || !attempt.hasEnded)) {
      execution.checkCancelled();
      if (attempt == null) {
        attempt = new Attempt();
      }
      try {
        Batch result = attempt.step();
        int skipped = (int) Math.min(rowsToSkip, result == null ? 0 : result.size());
        rowsToSkip -= skipped;
        if (result != null && result.size() > skipped) {
          pieces = Pieces.of(skipped == 0 ? result : result.copy(skipped, result.size()));
        }
      } catch (Workspace.OverBudget e) {
        retreat(attempt, e);
      }
    }
  }

  @Override
  public @Nullable Batch next() {
    start();
    if (!pieces.hasNext()) {
      close();
      return null;
    }
    Batch rows = pieces.next();
    rowsGiven += rows.size();
    return rows;
  }

  /** Starts again with its windows sorting their rows, and passes over those already given. */
  private void retreat(Attempt failed, Workspace.OverBudget cause) {
    List<Plan> parts = partsOf(plan).distinct().toList();
    List<Plan> streamed =
        parts.stream()
            .filter(part -> part instanceof Plan.Keyed && modeOf(part) == Mode.ORDERED)
            .toList();
    failed.close();
    attempt = null;
    boolean givesTheSameRows =
        Repeatable.is(plan)
            && parts.stream()
                .noneMatch(
                    part ->
                        part instanceof Plan.Union
                            || part instanceof Plan.HopGroup
                            || part instanceof Plan.Matches)
            && failed.assembly.sources().stream()
                .allMatch(source -> source instanceof Plan.Scan || failed.isSplit(source));
    if (streamed.isEmpty() && includesRoot) {
      throw cause;
    } else if (streamed.isEmpty() || (rowsGiven > 0 && !givesTheSameRows)) {
      throw execution
          .workspace()
          .tooLarge(
              "what its windows keep of each key", "Filter the keys, put ORDER BY at its end");
    }
    streamed.forEach(execution.modes()::stopStreaming);
    rowsToSkip = rowsGiven;
  }

  /** The parts that are run here. */
  private Stream<Plan> partsOf(Plan part) {
    return hasOwnRun(part)
        ? Stream.of()
        : Stream.concat(Stream.of(part), part.inputs().stream().flatMap(this::partsOf));
  }

  private boolean hasOwnRun(Plan part) {
    return part instanceof Plan.Join
        || part instanceof Plan.Kept
        || (execution.modes().waitsForEnd(program, part) && !(includesRoot && part.equals(plan)));
  }

  private Mode modeOf(Plan part) {
    return execution.modes().of(program, part);
  }

  private boolean isLarge() {
    return ParallelRun.CORES > 1
        && Lineage.scans(plan)
            .map(scan -> scan.stream().log())
            .anyMatch(log -> execution.endOf(log) - log.startOffset() >= ParallelRun.MIN_ROWS);
  }

  /** Files are filtered on all cores as it is. */
  private boolean pays(Split split) {
    return split.keyColumn() >= 0
        || !ScanRun.isMostlyInFiles(split.scan(), execution)
        || !program.useOf(split.scan()).isDoneByFiles(split.plan(), execution.bindings());
  }

  private Assembly assemble(Plan root, Predicate<Plan> isFed) {
    return new Assembly(program, root, execution.bindings(), this::modeOf, Long.MIN_VALUE, isFed);
  }

  @Override
  public void close() {
    if (attempt != null) {
      attempt.close();
    }
  }

  /** One pipeline, and how far its sources have been read. */
  private final class Attempt {
    private final @Nullable Split split =
        isLarge()
            ? Split.find(plan, HistoryRun.this::hasOwnRun, HistoryRun.this::modeOf)
                .filter(HistoryRun.this::pays)
                .orElse(null)
            : null;
    private final Assembly assembly = assemble(plan, part -> isSplit(part) || hasOwnRun(part));
    private final MemoryPool.Reservation memory = execution.workspace().reserve();
    private @Nullable Feed feed;
    private int source;
    private boolean hasEnded;

    boolean isSplit(Plan part) {
      return split != null && part.equals(split.plan());
    }

    @Nullable Batch step() {
      Pipeline pipeline = assembly.pipeline();
      if (source == assembly.sources().size() || pipeline.isDone()) {
        hasEnded = true;
        closeSource();
        return pipeline.end(execution.end().problems());
      }
      if (feed == null) {
        feed = open(assembly.sources().get(source), pipeline);
      }
      Batch rows = feed.next();
      if (rows == null) {
        closeSource();
        source++;
        return null;
      }
      Batch result = pipeline.push(source, rows, Step.NO_CLOCK, RowProblems.STRICT);
      Workspace.require(memory, pipeline.memoryBytes());
      return result;
    }

    private Feed open(Plan leaf, Pipeline pipeline) {
      if (split != null && isSplit(leaf)) {
        return new ParallelRun(
            program, split, () -> assemble(leaf, part -> false).pipeline(), execution);
      } else if (leaf instanceof Plan.Join join) {
        return JoinRun.of(program, join, execution);
      } else if (leaf instanceof Plan.Sort sort) {
        return SortRun.of(program, sort, execution);
      } else if (leaf instanceof Plan.Keyed stage) {
        return KeyedRun.of(program, stage, execution);
      } else if (leaf instanceof Plan.Kept kept) {
        return execution.kept(kept, () -> new HistoryRun(program, kept.input(), execution));
      } else if (leaf instanceof Plan.Rows rows) {
        return rows.feed() instanceof FileNeed.Source file
            ? file.rows().read(program.needOf(rows, execution.bindings()))
            : rows.feed().apply(execution);
      }
      ScanRun scan = ScanRun.ofRows(program, (Plan.Scan) leaf, execution);
      return Feeds.closing(() -> scan.next(pipeline.preferredRows()), scan::close);
    }

    private void closeSource() {
      if (feed != null) {
        feed.close();
        feed = null;
      }
    }

    void close() {
      hasEnded = true;
      closeSource();
      memory.close();
    }
  }
}
