package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.alert.JoinedValues;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.join.JoinKey;
import dev.tufa.streaming.join.JoinKind;
import dev.tufa.streaming.operator.RowProblems;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys of an alert that its joined tables no longer let through, or give no limit.
 *
 * <p>It sends a row that has nothing but the key through the rule's joins and filters, less every
 * condition that reads another column of the stream. That lets more through than the rule does, so
 * a key that does not come out can have no more rows. Where a table is joined by other columns, it
 * also sends the values that the key has lately had in them.
 */
public final class KeyProbe {
  private final PlanShapes shapes;
  private final List<Integer> keys;
  private final Program alert;

  /** For each way from the stream, the paths that a key must all come through. */
  private final List<List<Path>> ways;

  /**
   * The input of a join, with its columns that are the key, and the others that it is joined by.
   */
  public record Link(Plan input, List<Integer> keys, List<Integer> joined) {
    /** What a snapshot calls the state of its {@link JoinedValues}. */
    public String stateName() {
      return "joined values " + joined.stream().map(input.schema()::type).toList();
    }
  }

  /**
   * One way from the stream to some part, without the operators that remember.
   *
   * @param known the columns that the key and the tables decide; the others hold anything
   * @param keyColumns where the stream has each column of the key, or -1; then the link's columns
   * @param isOneRow whether all keys are still one and the same row
   * @param link where the path begins, if not at the stream
   */
  private record Path(
      Plan plan,
      ImmutableBitSet known,
      List<Integer> keyColumns,
      boolean isOneRow,
      @Nullable Link link) {
    Path then(Plan next, ImmutableBitSet nextKnown) {
      return new Path(next, nextKnown, keyColumns, isOneRow, link);
    }

    boolean knows(RexNode expression) {
      return known.contains(RelOptUtil.InputFinder.bits(expression));
    }
  }

  /** {@code keys} are columns of the alert's result. */
  public KeyProbe(Program alert, List<Integer> keys) {
    this.shapes = new PlanShapes(new RexBuilder(SqlTypes.newFactory()), true);
    this.keys = keys;
    this.alert = alert;
    // Most alerts join no table, and this spares their start the work.
    ways =
        alert.parts().stream().anyMatch(Plan.Lookup.class::isInstance)
            ? waysTo(alert.plan(), keys)
            : List.of();
  }

  public List<Link> links() {
    return ways.stream()
        .flatMap(List::stream)
        .map(Path::link)
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  /** The node that gives a link's input, in a pipeline that begins with the alert's. */
  public int nodeOf(Link link) {
    return alert.assemble(Long.MIN_VALUE).nodeOf(link.input);
  }

  /** Tests any of the {@code candidates} against the tables as they were at a clock reading. */
  public Predicate<List<@Nullable Object>> droppedOut(
      Collection<List<@Nullable Object>> candidates, Map<Link, JoinedValues> recent, long clock) {
    Predicate<List<@Nullable Object>> gone = key -> !ways.isEmpty();
    for (List<Path> way : ways) {
      Predicate<List<@Nullable Object>> stopped = key -> false;
      for (Path path : way) {
        stopped =
            stopped.or(
                path.link == null
                    ? stoppedOn(path, candidates, clock)
                    : stoppedOn(path, requireNonNull(recent.get(path.link)), clock));
      }
      gone = gone.and(stopped);
    }
    return gone;
  }

  private Predicate<List<@Nullable Object>> stoppedOn(Path path, JoinedValues recent, long clock) {
    Set<List<@Nullable Object>> listed = new TreeSet<>(Values::compare);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    recent.forEach(
        (key, values) -> {
          listed.add(key);
          rows.add(Stream.concat(key.stream(), values.stream()).toList());
        });
    return stoppedOn(path, rows, clock).and(listed::contains);
  }

  private Predicate<List<@Nullable Object>> stoppedOn(
      Path path, Collection<List<@Nullable Object>> candidates, long clock) {
    List<Integer> places =
        IntStream.range(0, keys.size()).filter(i -> path.known.get(keys.get(i))).boxed().toList();
    Set<List<@Nullable Object>> through = new TreeSet<>(Values::compare);
    List<Integer> columns = places.stream().map(keys::get).toList();
    run(path, columns, candidates, clock, row -> through.add(Arrays.asList(row)));
    return key -> !through.contains(KeyPath.select(key, places));
  }

  /** Hands some columns of each row that comes out to {@code found}. */
  private void run(
      Path path,
      List<Integer> columns,
      Collection<List<@Nullable Object>> candidates,
      long clock,
      Consumer<@Nullable Object[]> found) {
    Plan plan =
        shapes.project(
            path.plan,
            columns.stream().<RexNode>map(column -> shapes.column(path.plan, column)).toList());
    Assembly assembly = new Program(plan, plan.schema(), shapes.builder, Set.of()).assemble(clock);
    Schema stream = assembly.sources().get(0).schema();
    Set<List<@Nullable Object>> distinct = new TreeSet<>(Values::compare);
    BatchBuilder rows = new BatchBuilder(stream);
    for (List<@Nullable Object> key : candidates) {
      @Nullable Object[] row = new Object[stream.size()];
      for (int i = 0; i < key.size(); i++) {
        if (path.keyColumns.get(i) >= 0) {
          row[path.keyColumns.get(i)] = key.get(i);
        }
      }
      if (distinct.add(Arrays.asList(row))) {
        rows.addRow(row);
      }
    }
    Batch all = rows.build();
    for (int from = 0; from < all.size(); from += Batch.PREFERRED_ROWS) {
      Batch some = all.copy(from, Math.min(all.size(), from + Batch.PREFERRED_ROWS));
      // The rule reports a failure for each real row.
      Batch through = assembly.pipeline().push(0, some, clock, RowProblems.IGNORED);
      IntStream.range(0, through.size()).mapToObj(through::row).forEach(found);
    }
  }

  private List<List<Path>> waysTo(Plan part, List<Integer> keyColumns) {
    if (part instanceof Plan.Stage stage) {
      List<Integer> below = keyColumns.stream().map(key -> sourceOf(stage, key)).toList();
      return waysTo(stage.input(), below).stream()
          .map(way -> Stream.concat(way.stream(), linkAt(stage, below, way).stream()))
          .map(way -> way.map(path -> extend(path, stage)).toList())
          .toList();
    } else if (part instanceof Plan.Union || part instanceof Plan.Aligned) {
      return part.inputs().stream().flatMap(arm -> waysTo(arm, keyColumns).stream()).toList();
    }
    ImmutableBitSet known =
        ImmutableBitSet.of(keyColumns.stream().filter(key -> key >= 0).toList());
    if (!(part instanceof Plan.StreamJoin join)) {
      return List.of(List.of(new Path(part, known, keyColumns, known.isEmpty(), null)));
    }
    // A join of streams may give a row with any key that its left side lets through.
    Plan rows = Plan.Rows.of(Batch.empty(part.schema()), part.schema());
    Path fromHere = new Path(rows, known, keyColumns, known.isEmpty(), null);
    int width = join.left().schema().size();
    return waysTo(join.left(), keyColumns.stream().map(key -> key < width ? key : -1).toList())
        .stream()
        .map(way -> way.stream().map(path -> widen(path, join)))
        .map(way -> Stream.concat(way, Stream.of(fromHere)).toList())
        .toList();
  }

  private Path widen(Path left, Plan.StreamJoin join) {
    List<RexNode> items = shapes.columns(left.plan);
    shapes.columns(join).stream()
        .skip(items.size())
        .forEach(right -> items.add(shapes.builder.makeNullLiteral(right.getType())));
    return left.then(new Plan.Project(left.plan, items, join.schema()), left.known);
  }

  /** A path that begins at a join, if that goes by columns which no path so far knows. */
  private static Optional<Path> linkAt(Plan.Stage stage, List<Integer> keyColumns, List<Path> way) {
    if (!(stage instanceof Plan.Lookup lookup) || keyColumns.isEmpty() || keyColumns.contains(-1)) {
      return Optional.empty();
    }
    Schema input = lookup.input().schema();
    Stream<Integer> equated =
        RelOptUtil.conjunctions(lookup.condition()).stream()
            .filter(JoinTerms::isEquality)
            .flatMap(term -> RelOptUtil.InputFinder.bits(term).asList().stream());
    List<Integer> joined =
        Stream.concat(lookup.keys().stream().map(JoinKey::left), equated)
            .filter(
                column -> column < input.size() && input.type(column).kind() != DataType.Kind.ANY)
            .filter(column -> way.stream().noneMatch(path -> path.known.get(column)))
            .distinct()
            .toList();
    List<Integer> given = Stream.concat(keyColumns.stream(), joined.stream()).toList();
    return joined.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Path(
                Plan.Rows.of(Batch.empty(input), input),
                ImmutableBitSet.of(given),
                given,
                false,
                new Link(lookup.input(), keyColumns, joined)));
  }

  /** The input column that a stage's column has the value of, if that is the stream's; or -1. */
  private static int sourceOf(Plan.Stage stage, int column) {
    if (column < 0 || !(stage instanceof Plan.Project project)) {
      return column < 0 ? column : Sections.inputColumn(stage, column);
    }
    // A column of USING is the COALESCE of both sides.
    RexNode item = project.items().get(column);
    List<RexNode> sides =
        item.isA(SqlKind.COALESCE) ? ((RexCall) item).getOperands() : List.of(item);
    DataType type = project.schema().type(column);
    return sides.stream()
        .map(side -> RexUtil.isLosslessCast(side) ? RexUtil.removeCast(side) : side)
        .mapToInt(side -> side instanceof RexInputRef copy ? copy.getIndex() : -1)
        .filter(copied -> copied >= 0 && isStoredAlike(type, stage.input().schema().type(copied)))
        .filter(copied -> isOfStream(stage.input(), copied))
        .findFirst()
        .orElse(-1);
  }

  private static boolean isOfStream(Plan part, int column) {
    return column >= 0
        && (!(part instanceof Plan.Stage stage)
            || isOfStream(stage.input(), sourceOf(stage, column)));
  }

  private static boolean isStoredAlike(DataType first, DataType second) {
    return first.isInteger()
        ? second.isInteger()
        : first.kind() == second.kind() && first.scale() == second.scale();
  }

  private Path extend(Path path, Plan.Stage stage) {
    if (stage instanceof Plan.Filter filter) {
      RexNode condition = knownPart(filter.condition(), path.known);
      return condition == null
          ? path
          : path.then(new Plan.Filter(path.plan, condition), path.known);
    }
    Path joined = stage instanceof Plan.Lookup lookup ? join(path, lookup) : null;
    if (joined != null) {
      return joined;
    }
    List<RexNode> items = new ArrayList<>();
    ImmutableBitSet.Builder known = ImmutableBitSet.builder();
    for (RexNode own : shapes.columns(stage)) {
      int copied = Sections.inputColumn(stage, items.size());
      RexNode item =
          stage instanceof Plan.Project project
              ? project.items().get(items.size())
              : copied < 0 ? null : shapes.column(path.plan, copied);
      if (item != null && path.knows(item)) {
        known.set(items.size());
        items.add(item);
      } else {
        items.add(shapes.builder.makeNullLiteral(own.getType()));
      }
    }
    return path.then(new Plan.Project(path.plan, items, stage.schema()), known.build());
  }

  /** Null where the key does not say which rows of the table match. */
  private @Nullable Path join(Path path, Plan.Lookup lookup) {
    ImmutableBitSet known =
        path.known.union(
            ImmutableBitSet.range(
                lookup.input().schema().size(),
                lookup.input().schema().size() + lookup.table().schema().size()));
    List<JoinKey> joinKeys = lookup.keys().stream().filter(key -> known.get(key.left())).toList();
    RexNode condition = knownPart(lookup.condition(), known);
    JoinKind kind =
        lookup.kind() == JoinKind.LEFT && UnmatchedRows.cannotClear(alert, lookup)
            ? JoinKind.INNER
            : lookup.kind();
    boolean isWhole =
        joinKeys.equals(lookup.keys())
            && (lookup.condition() == null
                || known.contains(RelOptUtil.InputFinder.bits(lookup.condition())));
    boolean isLinked =
        !joinKeys.isEmpty()
            || (condition != null && RelOptUtil.InputFinder.bits(condition).intersects(path.known));
    if (kind == JoinKind.INNER ? !isLinked && !isWhole && !path.isOneRow : !isWhole) {
      return null;
    }
    Plan joined = new Plan.Lookup(path.plan, lookup.table(), kind, joinKeys, condition);
    for (ImmutableBitSet limits : UnmatchedRows.limits(alert, lookup)) {
      joined = new Plan.Filter(joined, hasAny(joined, limits));
    }
    return new Path(
        joined,
        known.intersect(ImmutableBitSet.range(joined.schema().size())),
        path.keyColumns,
        false,
        path.link);
  }

  private RexNode hasAny(Plan part, ImmutableBitSet columns) {
    return RexUtil.composeDisjunction(
        shapes.builder,
        columns.asList().stream()
            .map(column -> shapes.column(part, column))
            .map(value -> shapes.builder.makeCall(SqlStdOperatorTable.IS_NOT_NULL, value))
            .toList());
  }

  private @Nullable RexNode knownPart(@Nullable RexNode condition, ImmutableBitSet known) {
    List<RexNode> terms =
        RelOptUtil.conjunctions(condition).stream()
            .filter(term -> known.contains(RelOptUtil.InputFinder.bits(term)))
            .toList();
    return RexUtil.composeConjunction(shapes.builder, terms, true);
  }
}
