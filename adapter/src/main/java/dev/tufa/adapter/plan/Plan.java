package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.streaming.aggregate.EmptyWindows;
import dev.tufa.streaming.aggregate.GapFill;
import dev.tufa.streaming.alert.Silences;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.join.JoinBand;
import dev.tufa.streaming.join.JoinKey;
import dev.tufa.streaming.join.JoinKind;
import dev.tufa.streaming.join.JoinOrdering;
import dev.tufa.streaming.join.UnnestOperator;
import dev.tufa.streaming.rowpattern.MatchClauses;
import dev.tufa.streaming.rowpattern.MatchTerm;
import dev.tufa.streaming.rowpattern.RowPatternMatcher;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.Timing;
import dev.tufa.streaming.window.PartitionCall;
import dev.tufa.streaming.window.SortKey;
import dev.tufa.streaming.window.WindowCall;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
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

  /** A stage whose keys have nothing to do with each other. */
  sealed interface Keyed extends Stage {
    List<Integer> keys();
  }

  /** A stage that gives each row any number of times, in order, with more columns at the end. */
  sealed interface Widening extends Stage {
    Plan on(Plan other);
  }

  /** Where the rows of live inputs wait for each other. */
  sealed interface Merge extends Plan {}

  /** Rows that are worked out once, because a second time might give others. */
  record Kept(Plan input) implements Stage {}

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
      return column == stream.timeColumn();
    }
  }

  /** {@code column <comparison> value}, where the value reads no column. */
  record Bound(int column, SqlKind comparison, RexNode value) {
    /** Has a live scan begin at the oldest row. */
    static final SqlKind EVERY_ROW = SqlKind.IS_NOT_NULL;
  }

  /**
   * Rows from elsewhere than a log.
   *
   * @param size their number, or a guess
   * @param isRepeatable whether one execution gets the same rows each time it reads them
   */
  record Rows(
      Schema schema,
      String description,
      LongSupplier size,
      boolean isRepeatable,
      Function<Execution, Feed> feed)
      implements Plan {
    private static final long UNKNOWN_SIZE = 100_000;

    static Rows of(Batch rows, Schema schema) {
      return new Rows(
          schema, rows.size() + " constant rows", rows::size, true, execution -> Feed.of(rows));
    }

    static Rows of(RowsRelation rows) {
      RowsRelation.Versions table = rows.versions();
      if (table == null) {
        return new Rows(
            rows.schema(),
            rows.name(),
            () -> UNKNOWN_SIZE,
            false,
            rows.rows() instanceof RowsRelation.Selective file
                ? new FileNeed.Source(file)
                : execution -> rows.rows().get());
      }
      Supplier<Batch> now = () -> requireNonNull(rows.rows().get().next());
      return new Rows(
          rows.schema(),
          rows.name(),
          () -> now.get().size(),
          true,
          execution -> Feed.of(execution.rowsOf(table, now)));
    }
  }

  record Filter(Plan input, RexNode condition) implements Stage {}

  record Project(Plan input, List<RexNode> items, Schema schema) implements Stage {}

  /** The input, with a column for each call. */
  record Window(Plan input, List<Integer> keys, List<SortKey> order, List<WindowCall> calls)
      implements Keyed {
    @Override
    public Schema schema() {
      return input.schema().plus(results(calls.stream().map(WindowCall::call).toList()));
    }
  }

  /** The rows that may be among their key's first so many in an order. */
  record Contenders(Plan input, List<Integer> keys, SortKey order, int places) implements Keyed {}

  /** Like a {@link Window}, for calls that need the rows ahead. */
  record Partitions(Plan input, List<Integer> keys, List<SortKey> order, List<PartitionCall> calls)
      implements Keyed {
    @Override
    public Schema schema() {
      return input.schema().plus(calls.stream().map(PartitionCall::result).toList());
    }
  }

  /** Each row once for every window that holds it, with the window's start and end. */
  record Hop(Plan input, int timeColumn, Grid grid, int stepsPerWindow, EmptyWindows empties)
      implements Stage {
    /** In place of a number of steps: windows end when a key has had no row for one step. */
    public static final int SESSIONS = 0;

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
      implements Keyed {
    @Override
    public Schema schema() {
      return input.schema().select(keys).plus(Hop.BOUNDS).plus(results(calls));
    }
  }

  /** The keys, and the calls' results. */
  record Group(Plan input, List<Integer> keys, List<Call> calls) implements Keyed {
    @Override
    public Schema schema() {
      return input.schema().select(keys).plus(results(calls));
    }
  }

  /**
   * MATCH_RECOGNIZE: the keys, and the terms of the measures.
   *
   * @param conditions for each variable, what its column of tests leaves to test, over the terms
   */
  record Matches(
      Plan input,
      RowPatternMatcher.Columns columns,
      List<SortKey> order,
      MatchClauses clauses,
      List<MatchTerm> conditionTerms,
      List<RexNode> conditions,
      List<MatchTerm> measures)
      implements Keyed {
    @Override
    public List<Integer> keys() {
      return columns.keys();
    }

    @Override
    public Schema schema() {
      return input
          .schema()
          .select(keys())
          .plus(measures.stream().map(term -> new Column("measure", term.type())).toList());
    }
  }

  /** Groups by a bucket and the keys, with a row for each bucket that a key lacks. */
  record GapsFilled(Plan input, List<Integer> keys, GapFill.Layout layout) implements Keyed {}

  /** The starts and ends of each key's gaps that are longer than a limit. */
  record Silence(Plan input, List<Integer> keys, int timeColumn, long limitMillis, long graceMillis)
      implements Stage {
    @Override
    public Schema schema() {
      return Silences.schema(input.schema(), keys, timeColumn);
    }
  }

  /**
   * Puts live rows in order of time, and keeps out those that are misdated.
   *
   * @param inFormatOne whether a snapshot of format 1 has its state: see {@link FormatOneStates}
   */
  record Gate(
      Plan input,
      List<Integer> keys,
      int timeColumn,
      Timing timing,
      boolean holdsSuspects,
      boolean inFormatOne)
      implements Stage {
    Gate on(Plan other) {
      return new Gate(other, keys, timeColumn, timing, holdsSuspects, inFormatOne);
    }
  }

  /** Two sides, matched by their keys and a condition, which numbers the left columns first. */
  sealed interface Joining extends Plan {
    Column MARK = new Column("matched", DataType.BOOLEAN, false);

    Plan left();

    Schema rightColumns();

    JoinKind kind();

    List<JoinKey> keys();

    @Nullable RexNode condition();

    default List<JoinBand> bands() {
      return List.of();
    }

    default Schema joined() {
      return left()
          .schema()
          .plus(kind() == JoinKind.MARK ? List.of(MARK) : rightColumns().columns());
    }
  }

  /** A join on history. Unless it is ASOF, its bands only spare the testing of other pairs. */
  record Join(
      Plan left,
      Plan right,
      JoinKind kind,
      List<JoinKey> keys,
      List<JoinBand> bands,
      @Nullable RexNode condition)
      implements Joining {
    boolean isAsOf() {
      return bands.stream().anyMatch(JoinBand::isAsOf);
    }

    @Override
    public List<Plan> inputs() {
      return List.of(left, right);
    }

    @Override
    public Schema rightColumns() {
      return right.schema();
    }

    @Override
    public Schema schema() {
      return joined();
    }
  }

  /** A live input joined to a table, as the table was when each row arrived. */
  record Lookup(
      Plan input,
      RowsRelation table,
      JoinKind kind,
      List<JoinKey> keys,
      @Nullable RexNode condition)
      implements Widening, Joining {
    @Override
    public Plan on(Plan other) {
      return new Lookup(other, table, kind, keys, condition);
    }

    @Override
    public Plan left() {
      return input;
    }

    @Override
    public Schema rightColumns() {
      return table.schema();
    }

    @Override
    public Schema schema() {
      return joined();
    }
  }

  /** Each row once for every row of labels, with those and its column of each stack. */
  record Unpivot(Plan input, Batch labels, Schema labelColumns, List<List<Integer>> stacks)
      implements Widening {
    @Override
    public Plan on(Plan other) {
      return new Unpivot(other, labels, labelColumns, stacks);
    }

    @Override
    public Schema schema() {
      Schema own = input.schema();
      return own.plus(labelColumns.columns())
          .plus(stacks.stream().map(stack -> new Column("value", own.type(stack.get(0)))).toList());
    }
  }

  /**
   * A live join of two streams.
   *
   * @param band of the right side's time, with a high edge
   */
  record StreamJoin(
      Plan left,
      Plan right,
      JoinKind kind,
      List<JoinKey> keys,
      JoinBand band,
      @Nullable RexNode condition,
      JoinOrdering ordering)
      implements Joining, Merge {
    static JoinBand.Edge high(JoinBand band) {
      return requireNonNull(band.high());
    }

    static int leftTime(JoinBand band) {
      return high(band).column();
    }

    StreamJoin on(Plan otherLeft) {
      return new StreamJoin(otherLeft, right, kind, keys, band, condition, ordering);
    }

    @Override
    public List<Plan> inputs() {
      return List.of(left, right);
    }

    @Override
    public List<JoinBand> bands() {
      return List.of(band);
    }

    @Override
    public Schema rightColumns() {
      return right.schema();
    }

    @Override
    public Schema schema() {
      return joined();
    }
  }

  /** A {@link Union} of several live streams, with each key's rows in order of time. */
  record Aligned(List<Plan> inputs, List<Integer> keys, int timeColumn) implements Merge {
    @Override
    public Schema schema() {
      return inputs.get(0).schema();
    }
  }

  /**
   * Each row once for every item of its arrays, with the items and their number.
   *
   * @param keepsEmpty whether a row with no items comes once, with NULLs
   */
  record Unnest(Plan input, List<Integer> arrays, boolean keepsEmpty) implements Widening {
    Unnest(Plan input, List<Integer> arrays) {
      this(input, arrays, false);
    }

    @Override
    public Plan on(Plan other) {
      return new Unnest(other, arrays, keepsEmpty);
    }

    @Override
    public Schema schema() {
      return input.schema().plus(UnnestOperator.added(input.schema(), arrays));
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
