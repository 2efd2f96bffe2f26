package dev.tufa.adapter.plan;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.ColumnSubset;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Pieces;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryPool;
import dev.tufa.streaming.memory.SpillFile;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.window.SortKey;
import dev.tufa.streaming.window.WindowOperator;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Runs a stage that gives its rows only once its input has ended, and works key by key: a group, or
 * a window over rows that are out of order. If it runs out of memory, its input is split by key.
 */
final class KeyedRun {
  private static final Column PLACE = new Column("place", DataType.BIGINT, false);

  private final Program program;
  private final Plan.Keyed stage;
  private final Execution execution;
  private final ColumnSubset inputs;
  private final ColumnSubset outputs;

  /** A window gives its input's rows in their order, so each is numbered, in a last column. */
  private final boolean keepsOrder;

  private KeyedRun(Program program, Plan.Keyed stage, Execution execution) {
    this.program = program;
    this.stage = stage;
    this.execution = execution;
    inputs = new ColumnSubset(stage.input().schema(), program.isRead(stage.input()));
    outputs = new ColumnSubset(stage.schema(), program.isRead(stage));
    keepsOrder = stage instanceof Plan.Window || stage instanceof Plan.Partitions;
  }

  static Feed of(Program program, Plan.Keyed stage, Execution execution) {
    HistoryRun inMemory = HistoryRun.including(program, stage, execution);
    try {
      Feed groups =
          stage instanceof Plan.Group group ? GroupRun.of(program, group, execution) : null;
      if (groups != null) {
        return groups;
      }
      inMemory.start();
      return inMemory;
    } catch (Workspace.OverBudget e) {
      inMemory.close();
      return new KeyedRun(program, stage, execution).spill();
    }
  }

  private Feed spill() {
    Schema schema = inputs.schema().plus(keepsOrder ? List.of(PLACE) : List.of());
    Share whole = Share.whole(schema, this::input);
    Feed results = stage.keys().isEmpty() ? runOneKey(whole) : split(whole, 0);
    if (!keepsOrder) {
      return results;
    }
    Schema placed = outputs.schema().plus(List.of(PLACE));
    List<SortKey> byPlace = List.of(SortKey.ascending(placed.size() - 1));
    return Feeds.map(
        SortRun.sorted(results, placed, byPlace, Long.MAX_VALUE, execution), outputs::widen);
  }

  private Feed input() {
    long[] next = {0};
    return Feeds.map(
        new HistoryRun(program, stage.input(), execution),
        rows -> {
          Batch narrow = inputs.narrow(rows);
          if (!keepsOrder) {
            return narrow;
          }
          long[] places = new long[rows.size()];
          Arrays.setAll(places, row -> next[0]++);
          return narrow.plus(new LongVector(places));
        });
  }

  private Feed split(Share share, long tooMany) {
    SpillFile file = execution.workspace().newFile();
    List<Integer> keys = stage.keys().stream().map(inputs::placeOf).toList();
    List<Share> shares = share.split(keys, share.sharesFor(tooMany), file, execution);
    return Feeds.closing(Feeds.inTurn(shares.size(), i -> run(shares.get(i), share)), file::close);
  }

  private Feed run(Share share, Share parent) {
    Operator operator = Assembly.keyed(stage, Mode.UNORDERED);
    MemoryPool.Reservation memory = execution.workspace().reserve();
    LongArrayList places = new LongArrayList();
    long[] rowsRead = {0};
    try {
      Feeds.drain(
          share.feed().get(),
          execution,
          rows -> {
            rowsRead[0] += rows.size();
            if (keepsOrder) {
              places.addElements(
                  places.size(), rows.longs(rows.width() - 1).values, 0, rows.size());
            }
            operator.process(inputs.widen(rows), Step.BOUNDED_ROWS);
            Workspace.require(memory, operator.memoryBytes() + 12L * places.size());
          });
    } catch (Workspace.OverBudget e) {
      memory.close();
      // Nothing of this attempt is held while the next is made.
      return Feeds.inTurn(
          1, i -> share.isSmallerThan(parent) ? split(share, rowsRead[0]) : runOneKey(share));
    }
    Batch results = operator.process(Batch.empty(stage.input().schema()), execution.end());
    return Feeds.of(
        Pieces.of(
            keepsOrder ? outputs.narrow(results).plus(new LongVector(places.elements())) : results),
        memory::close);
  }

  /** Rows that cannot be split by key can still go through a window one by one, once sorted. */
  private Feed runOneKey(Share share) {
    if (!(stage instanceof Plan.Window window)
        || WindowOperator.needsDistinctOrder(window.calls())
        || !WindowOperator.canStream(window.input().schema(), window.order())) {
      throw tooLarge();
    }
    Feed rows = share.feed().get();
    int order = window.order().isEmpty() ? -1 : window.order().get(0).column();
    if (order >= 0) {
      List<SortKey> keys = List.of(SortKey.ascending(inputs.placeOf(order)));
      rows = SortRun.sorted(rows, share.schema(), keys, Long.MAX_VALUE, execution);
    }
    Operator operator = Assembly.keyed(stage, Mode.ORDERED);
    MemoryPool.Reservation memory = execution.workspace().reserve();
    Feed results =
        Feeds.map(
            rows,
            sorted -> {
              Batch wide = inputs.widen(sorted);
              if (!memory.resize(operator.memoryBytes())
                  || (order >= 0 && wide.column(order).isNull(wide.size() - 1))) {
                throw tooLarge();
              }
              return outputs
                  .narrow(operator.process(wide, Step.BOUNDED_ROWS))
                  .plus(sorted.column(sorted.width() - 1));
            });
    return Feeds.closing(results, memory::close);
  }

  private TufaException tooLarge() {
    return keepsOrder
        ? execution
            .workspace()
            .tooLarge(
                "the rows of one partition of a window",
                "Add a key to PARTITION BY, bound the frame")
        : execution
            .workspace()
            .tooLarge(
                "the values that an aggregate keeps for one group",
                "Group by more keys, filter the rows");
  }
}
