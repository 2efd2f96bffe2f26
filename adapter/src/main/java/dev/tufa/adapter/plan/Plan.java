package dev.tufa.adapter.plan;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.streaming.aggregate.EmptyWindows;
import dev.tufa.streaming.alert.Silences;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.window.PartitionCall;
import dev.tufa.streaming.window.SortKey;
import dev.tufa.streaming.window.WindowCall;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/**
 * A query in terms of the engine's operators. Equal parts are run once, which is how the metrics of
 * a detector share a scan and a window.
 */
public sealed interface Plan {
  Schema schema();

  default List<Plan> inputs() {
    return List.of();
  }

  /** A plan with one input. */
  sealed interface Stage extends Plan {
    Plan input();

    @Override
    default List<Plan> inputs() {
      return List.of(input());
    }

    @Override
    default Schema schema() {
      return input().schema();
    }
  }

  /** A stream's rows. The bounds only spare the reading of others: a filter above still applies. */
  record Scan(StreamRelation stream, boolean withOffset, List<Bound> bounds) implements Plan {
    @Override
    public Schema schema() {
      return withOffset ? stream.schemaWithOffset() : stream.schema();
    }

    public boolean isOffset(int column) {
      return column == stream.schema().size();
    }

    public boolean isTime(int column) {
      return column == stream.log().timeColumn();
    }
  }

  /** {@code column <comparison> value}, where the value reads no column. */
  record Bound(int column, SqlKind comparison, RexNode value) {
    /** Has a live scan begin at the oldest row. */
    static final SqlKind EVERY_ROW = SqlKind.IS_NOT_NULL;
  }

  /** Rows from elsewhere than a log. */
  record Rows(Schema schema, String description, Function<Execution, Feed> feed) implements Plan {}

  record Filter(Plan input, RexNode condition) implements Stage {}

  record Project(Plan input, List<RexNode> items, Schema schema) implements Stage {}

  /** The input, with a column for each call. */
  record Window(Plan input, List<Integer> keys, List<SortKey> order, List<WindowCall> calls)
      implements Stage {
    @Override
    public Schema schema() {
      return input.schema().plus(results(calls.stream().map(WindowCall::call).toList()));
    }
  }

  /** The rows that may be among their key's first so many in an order. */
  record Contenders(Plan input, List<Integer> keys, SortKey order, int places) implements Stage {}

  /** Like a {@link Window}, for calls that need the rows ahead. */
  record Partitions(Plan input, List<Integer> keys, List<SortKey> order, List<PartitionCall> calls)
      implements Stage {
    @Override
    public Schema schema() {
      return input.schema().plus(calls.stream().map(PartitionCall::result).toList());
    }
  }

  /** Each row once for every window that holds it, with the window's start and end. */
  record Hop(Plan input, int timeColumn, Grid grid, int stepsPerWindow, EmptyWindows empties)
      implements Stage {
    static final List<Column> BOUNDS =
        List.of(
            new Column("window_start", DataType.TIMESTAMP, false),
            new Column("window_end", DataType.TIMESTAMP, false));

    @Override
    public Schema schema() {
      return input.schema().plus(BOUNDS);
    }

    Hop on(Plan other) {
      return new Hop(other, timeColumn, grid, stepsPerWindow, empties);
    }
  }

  /** The keys, a window's start and end, and the calls' results. */
  record HopGroup(
      Plan input,
      List<Integer> keys,
      int timeColumn,
      Grid grid,
      int stepsPerWindow,
      EmptyWindows empties,
      List<Call> calls,
      long idleTimeoutMillis)
      implements Stage {
    @Override
    public Schema schema() {
      return input.schema().select(keys).plus(Hop.BOUNDS).plus(results(calls));
    }
  }

  /** The keys, and the calls' results. */
  record Group(Plan input, List<Integer> keys, List<Call> calls) implements Stage {
    @Override
    public Schema schema() {
      return input.schema().select(keys).plus(results(calls));
    }
  }

  /** The starts and ends of each key's gaps that are longer than a limit. */
  record Silence(Plan input, List<Integer> keys, int timeColumn, long limitMillis, long graceMillis)
      implements Stage {
    @Override
    public Schema schema() {
      return Silences.schema(input.schema(), keys, timeColumn);
    }
  }

  /** Holds live rows back for the stream's lateness, and rows that may be misdated. */
  record Gate(
      Plan input,
      List<Integer> keys,
      int timeColumn,
      StreamRelation.Timing timing,
      boolean holdsSuspects)
      implements Stage {}

  /** A live input joined to a table by equal keys, as the table was when each row arrived. */
  record Lookup(
      Plan input,
      RowsRelation table,
      List<Integer> keys,
      List<Integer> tableKeys,
      @Nullable RexNode condition,
      boolean keepsUnmatched)
      implements Stage {
    @Override
    public Schema schema() {
      return input.schema().plus(table.schema().columns());
    }
  }

  /** Only the first {@code offset + fetch} rows are needed; either may be absent. */
  record Sort(Plan input, List<SortKey> keys, @Nullable RexNode offset, @Nullable RexNode fetch)
      implements Stage {}

  record Limit(Plan input, @Nullable RexNode offset, @Nullable RexNode fetch) implements Stage {}

  record Union(List<Plan> inputs, Schema schema) implements Plan {}

  private static List<Column> results(List<Call> calls) {
    return calls.stream()
        .map(call -> new Column(call.function().name(), call.resultType()))
        .toList();
  }
}
