package dev.tufa.adapter.plan;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.memory.MemoryPool;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.window.OrderCheck;
import dev.tufa.streaming.window.SortKey;
import dev.tufa.streaming.window.WindowOperator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides, for one run, which windows get their rows in order and can stream them. The others keep
 * and sort them.
 */
final class Modes {
  private final Map<Plan, Mode> chosen = new HashMap<>();
  private final Execution execution;

  Modes(Execution execution) {
    this.execution = execution;
  }

  /** Whether a part gives its rows only once its input has ended. */
  boolean waitsForEnd(Program program, Plan part) {
    return part instanceof Plan.Sort
        || (part instanceof Plan.Keyed keyed && of(program, keyed) == Mode.UNORDERED);
  }

  Mode of(Program program, Plan part) {
    Mode mode = chosen.get(part);
    if (mode == null) {
      mode = choose(program, part);
      chosen.put(part, mode);
    }
    return mode;
  }

  /** For a part that has too many keys to stream, since only sorted rows can go to the disk. */
  void stopStreaming(Plan part) {
    chosen.put(part, Mode.UNORDERED);
  }

  private Mode choose(Program program, Plan part) {
    if (part instanceof Plan.HopGroup hop) {
      return isKnownToRise(hop.input(), hop.timeColumn(), false) ? Mode.ORDERED : Mode.UNORDERED;
    }
    if (part instanceof Plan.Matches matches) {
      List<SortKey> order = matches.order();
      boolean rises =
          order.isEmpty()
              || (order.size() == 1
                  && !order.get(0).descending()
                  && isKnownToRise(matches.input(), order.get(0).column(), false));
      return rises ? Mode.ORDERED : Mode.UNORDERED;
    }
    if (!(part instanceof Plan.Window window)) {
      return Mode.UNORDERED;
    }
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
                || (from.exact()
                    && isSeenToRise(program, from.scan(), List.of(), from.column(), strictly))
                || isSeenToRise(program, window.input(), window.keys(), column, strictly));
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
  private boolean isSeenToRise(
      Program program, Plan input, List<Integer> keys, int column, boolean strictly) {
    OrderCheck check = new OrderCheck(input.schema(), keys, column);
    try (Feed rows = new HistoryRun(program, input, execution);
        MemoryPool.Reservation memory = execution.workspace().reserve()) {
      for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
        check.process(batch, Step.BOUNDED_ROWS);
        if (!(strictly ? check.isStrictlyAscending() : check.isAscending())
            || !memory.resize(check.memoryBytes())) {
          return false;
        }
      }
    }
    return true;
  }
}
