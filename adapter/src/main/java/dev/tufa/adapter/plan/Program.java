package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.expression.Expression;
import dev.tufa.adapter.expression.Projection;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.formats.rows.Need;
import dev.tufa.storage.log.ConfluenceRows;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.join.HashJoin;
import dev.tufa.streaming.join.JoinShape;
import dev.tufa.streaming.time.Timing;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** A plan with its expressions compiled, ready to run many times and on many threads. */
public final class Program {
  static final Set<SqlKind> FROM_BELOW =
      Set.of(SqlKind.EQUALS, SqlKind.GREATER_THAN, SqlKind.GREATER_THAN_OR_EQUAL);

  private final Plan plan;
  private final Schema columns;
  private final RexBuilder builder;
  private final Set<StreamRelation> streams;
  private final ColumnUse columnUse;
  private final Map<Plan, List<Projection.Item>> projections = new HashMap<>();
  private final Map<Plan, Expression> conditions = new HashMap<>();
  private final Map<RexNode, Function<Bindings, @Nullable Object>> constants = new HashMap<>();
  private final Map<Plan.Scan, ScanUse> scanUses = new ConcurrentHashMap<>();

  Program(Plan plan, Schema columns, RexBuilder builder, Set<StreamRelation> streams) {
    this.plan = plan;
    this.builder = builder;
    this.columns = columns;
    this.streams = streams;
    this.columnUse = new ColumnUse(List.copyOf(partsOf(plan)));
    for (Plan part : parts()) {
      if (part instanceof Plan.Project project) {
        IntPredicate isRead = isRead(part);
        projections.put(
            part,
            IntStream.range(0, project.items().size())
                .mapToObj(i -> Projection.Item.of(builder, project.items().get(i), isRead.test(i)))
                .toList());
      } else if (part instanceof Plan.Filter filter) {
        conditions.put(part, Expression.condition(builder, filter.condition()));
      } else if (part instanceof Plan.Joining join && join.condition() != null) {
        conditions.put(part, Expression.condition(builder, join.condition()));
      } else if (part instanceof Plan.Scan scan) {
        scan.bounds()
            .forEach(
                bound -> constants.put(bound.value(), Expression.constant(builder, bound.value())));
      } else if (part instanceof Plan.Limit limit) {
        Stream.of(limit.offset(), limit.fetch())
            .filter(Objects::nonNull)
            .forEach(count -> constants.put(count, Expression.constant(builder, count)));
      }
    }
  }

  public Schema columns() {
    return columns;
  }

  public Plan plan() {
    return plan;
  }

  /** See {@link Gates#passingSuspects}. */
  public Program passingSuspects() {
    Plan passing = Gates.passingSuspects(plan);
    return passing.equals(plan) ? this : new Program(passing, columns, builder, streams);
  }

  /** See {@link Merges#withoutWaits}. */
  public Program withoutMergeWaits() {
    Plan eager = Merges.withoutWaits(plan);
    return eager.equals(plan) ? this : new Program(eager, columns, builder, streams);
  }

  /** Every stream that is read. */
  public Set<StreamRelation> streams() {
    return streams;
  }

  /** The same, in an order that no wording of the query changes. */
  public List<StreamRelation> inputs() {
    return streams.stream().sorted(Comparator.comparingLong(stream -> stream.log().id())).toList();
  }

  /** How a job gets the rows of several {@link #inputs}. */
  public ConfluenceRows confluenceRows() {
    return new ConfluenceRows(inputs().stream().map(StreamRelation::layout).toList());
  }

  /** That of the streams whose disorder the result has. */
  public Timing timing() {
    return Merges.timingOf(plan);
  }

  /** The distinct parts of the plan, inputs first. */
  public Set<Plan> parts() {
    return partsOf(plan);
  }

  static Set<Plan> partsOf(Plan plan) {
    Set<Plan> parts = new LinkedHashSet<>();
    collect(plan, parts);
    return parts;
  }

  private static void collect(Plan part, Set<Plan> parts) {
    if (!parts.contains(part)) {
      part.inputs().forEach(input -> collect(input, parts));
      parts.add(part);
    }
  }

  /** Runs over the rows that are stored now. No batch is empty. */
  public Feed history(Execution execution) {
    try {
      streams.stream()
          .map(StreamRelation::log)
          .filter(log -> log.source() == null)
          .forEach(execution::freeze);
      return Feeds.closing(new HistoryRun(this, plan, execution), execution.workspace()::close);
    } catch (RuntimeException | Error e) {
      execution.workspace().close();
      throw e;
    }
  }

  /** Follows the streams, from {@code position} if it is given. */
  public LiveRun live(Execution execution, Cursor.@Nullable Position position) {
    return new LiveRun(this, execution, position);
  }

  /** A new pipeline for a rule. Rows older than {@code tableClock} see tables as they were then. */
  public Assembly assemble(long tableClock) {
    return new Assembly(this, tableClock);
  }

  /** The clock reading of the latest change to any table that is joined. */
  public long tableClock() {
    return parts().stream()
        .filter(Plan.Lookup.class::isInstance)
        .mapToLong(part -> requireNonNull(((Plan.Lookup) part).table().versions()).latestChange())
        .max()
        .orElse(Long.MIN_VALUE);
  }

  List<Projection.Item> itemsOf(Plan.Project project) {
    return requireNonNull(projections.get(project));
  }

  /** Says of each column of a part whether anything reads it. */
  IntPredicate isRead(Plan part) {
    return columnUse.isRead(part);
  }

  Need needOf(Plan.Rows file, Bindings bindings) {
    return FileNeed.of(this, file, builder, bindings);
  }

  /** It is worked out only for a stream that has files, since it may compile expressions. */
  ScanUse useOf(Plan.Scan scan) {
    return scanUses.computeIfAbsent(scan, this::newUse);
  }

  private synchronized ScanUse newUse(Plan.Scan scan) {
    return new ScanUse(scan, parts(), builder);
  }

  JoinShape shapeOf(Plan.Joining join) {
    RexNode condition = join.condition();
    ImmutableBitSet tested =
        condition == null ? ImmutableBitSet.of() : RelOptUtil.InputFinder.bits(condition);
    return new JoinShape(
        join.left().schema(),
        join.rightColumns(),
        join.kind(),
        join.keys(),
        join.bands(),
        tested::get,
        isRead(join));
  }

  HashJoin joinOf(Plan.Joining join, boolean holdsLeft, Bindings bindings) {
    return new HashJoin(
        shapeOf(join),
        holdsLeft,
        join.condition() == null ? null : conditionOf(join).bind(bindings)::select);
  }

  Expression conditionOf(Plan part) {
    return requireNonNull(conditions.get(part));
  }

  /** The value of a LIMIT, an OFFSET or a bound; {@code absent} if there is none or it is NULL. */
  long number(@Nullable RexNode node, Bindings bindings, long absent) {
    return node != null
            && requireNonNull(constants.get(node)).apply(bindings) instanceof Number number
        ? number.longValue()
        : absent;
  }

  /** The value of a LIMIT or an OFFSET. */
  long count(@Nullable RexNode node, Bindings bindings, long absent) {
    long count = number(node, bindings, absent);
    if (count < 0) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "LIMIT and OFFSET cannot be negative, and one is " + count + ".");
    }
    return count;
  }

  /** The lowest value of a scan's column that its bounds allow, or Long.MIN_VALUE. */
  long lowest(Plan.Scan scan, int column, Bindings bindings) {
    return scan.bounds().stream()
        .filter(bound -> bound.column() == column && FROM_BELOW.contains(bound.comparison()))
        .mapToLong(
            bound ->
                LongMath.saturatedAdd(
                    number(bound.value(), bindings, Long.MAX_VALUE),
                    bound.comparison() == SqlKind.GREATER_THAN ? 1 : 0))
        .max()
        .orElse(Long.MIN_VALUE);
  }

  /** The highest value of a scan's column that its bounds allow, or Long.MAX_VALUE. */
  long highest(Plan.Scan scan, int column, Bindings bindings) {
    return scan.bounds().stream()
        .filter(
            bound -> bound.column() == column && FROM_BELOW.contains(bound.comparison().reverse()))
        .mapToLong(
            bound ->
                LongMath.saturatedSubtract(
                    number(bound.value(), bindings, Long.MAX_VALUE),
                    bound.comparison() == SqlKind.LESS_THAN ? 1 : 0))
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
