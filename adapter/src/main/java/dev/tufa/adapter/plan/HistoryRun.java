package dev.tufa.adapter.plan;

import com.google.common.math.LongMath;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.job.OffsetColumn;
import dev.tufa.streaming.log.HistoryReader;
import dev.tufa.streaming.log.LogEntry;
import dev.tufa.streaming.log.StreamLog;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.window.OrderCheck;
import dev.tufa.streaming.window.WindowOperator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Pushes bounded sources through a plan, one after the other, as its rows are asked for. */
final class HistoryRun implements Feed {
  private final Program program;
  private final Plan plan;
  private final Execution execution;
  private final Map<Plan, Mode> modes = new HashMap<>();
  private @Nullable Assembly assembly;
  private @Nullable Split split;
  private @Nullable Feed feed;
  private int source;
  private boolean ended;

  HistoryRun(Program program, Plan plan, Execution execution) {
    this.program = program;
    this.plan = plan;
    this.execution = execution;
  }

  @Override
  public @Nullable Batch next() {
    if (assembly == null) {
      split = isLarge() ? Split.find(plan, this::modeOf).orElse(null) : null;
      assembly = assemble(plan, split == null ? null : split.plan());
    }
    while (!ended) {
      execution.checkCancelled();
      Batch result = step(assembly);
      if (result != null && result.size() > 0) {
        return result;
      }
    }
    return null;
  }

  private boolean isLarge() {
    return ParallelRun.CORES > 1
        && Lineage.scans(plan)
            .map(scan -> scan.stream().log())
            .anyMatch(log -> execution.endOf(log) - log.startOffset() >= ParallelRun.MIN_ROWS);
  }

  private Assembly assemble(Plan root, @Nullable Plan fed) {
    return new Assembly(program, root, execution.bindings(), this::modeOf, Long.MIN_VALUE, fed);
  }

  private @Nullable Batch step(Assembly parts) {
    Pipeline pipeline = parts.pipeline();
    if (source == parts.sources().size() || pipeline.isDone()) {
      ended = true;
      close();
      return pipeline.end(RowProblems.STRICT);
    }
    if (feed == null) {
      feed = open(parts.sources().get(source), pipeline);
    }
    Batch rows = feed.next();
    if (rows != null) {
      return pipeline.push(source, rows, Step.NO_CLOCK, RowProblems.STRICT);
    }
    close();
    source++;
    return null;
  }

  private Feed open(Plan leaf, Pipeline pipeline) {
    if (split != null && leaf.equals(split.plan())) {
      return new ParallelRun(
          split,
          read(split.scan()),
          () -> assemble(leaf, null).pipeline(),
          program.isRead(split.scan()),
          execution);
    }
    if (leaf instanceof Plan.Join join) {
      return new JoinRun(program, join, execution);
    }
    if (!(leaf instanceof Plan.Scan scan)) {
      return ((Plan.Rows) leaf).feed().apply(execution);
    }
    HistoryReader reader = read(scan);
    OffsetColumn offsets = new OffsetColumn();
    return () -> {
      LogEntry entry = reader.next(pipeline.preferredRows());
      return entry == null ? null : scan.withOffset() ? offsets.addTo(entry) : entry.rows();
    };
  }

  private HistoryReader read(Plan.Scan scan) {
    StreamLog log = scan.stream().log();
    Bindings bindings = execution.bindings();
    int offset = log.schema().size();
    long end =
        Math.min(
            execution.endOf(log),
            LongMath.saturatedAdd(program.highest(scan, offset, bindings), 1));
    long lowest = program.lowest(scan, offset, bindings);
    return log.history(
        lowest == Long.MIN_VALUE ? -1 : Math.max(0, lowest),
        end,
        program.lowest(scan, log.timeColumn(), bindings),
        program.highest(scan, log.timeColumn(), bindings));
  }

  private Mode modeOf(Plan part) {
    return modes.computeIfAbsent(part, this::chooseMode);
  }

  /** Rows that are already in order are streamed. Otherwise the operator keeps and sorts them. */
  private Mode chooseMode(Plan part) {
    if (part instanceof Plan.HopGroup hop) {
      return isKnownToRise(hop.input(), hop.timeColumn(), false) ? Mode.ORDERED : Mode.UNORDERED;
    }
    Plan.Window window = (Plan.Window) part;
    boolean strictly = WindowOperator.needsDistinctOrder(window.calls());
    if (window.order().isEmpty()
        || !WindowOperator.canStream(window.input().schema(), window.order())) {
      return window.order().isEmpty() && !strictly ? Mode.ORDERED : Mode.UNORDERED;
    }
    int column = window.order().get(0).column();
    Lineage from = Lineage.of(window.input(), column).orElse(null);
    // If the whole stream rises, so do any of its rows, and nothing need be computed to see that.
    boolean rises =
        from != null
            && (isKnownToRise(window.input(), column, strictly)
                || (from.exact() && isSeenToRise(from.scan(), List.of(), from.column(), strictly))
                || isSeenToRise(window.input(), window.keys(), column, strictly));
    return rises ? Mode.ORDERED : Mode.UNORDERED;
  }

  private boolean isKnownToRise(Plan input, int column, boolean strictly) {
    Lineage from = Lineage.of(input, column).orElse(null);
    if (from == null) {
      return false;
    }
    StreamLog log = from.scan().stream().log();
    // The log may lose its order with any later row, so the end is fixed first.
    execution.endOf(log);
    return from.isOffset()
        ? from.exact() || !strictly
        : from.isTime() && log.isOrdered() && !strictly;
  }

  /** Reads the order's column once beforehand, which is far cheaper than keeping every row. */
  private boolean isSeenToRise(Plan input, List<Integer> keys, int column, boolean strictly) {
    OrderCheck check = new OrderCheck(input.schema(), keys, column);
    BooleanSupplier holds = strictly ? check::isStrictlyAscending : check::isAscending;
    Step step = new Step(Step.Kind.ROWS, Step.NO_CLOCK, RowProblems.STRICT);
    try (Feed rows = new HistoryRun(program, input, execution)) {
      for (Batch batch = rows.next(); batch != null && holds.getAsBoolean(); batch = rows.next()) {
        check.process(batch, step);
      }
    }
    return holds.getAsBoolean();
  }

  @Override
  public void close() {
    if (feed != null) {
      feed.close();
      feed = null;
    }
  }
}
