package dev.tufa.adapter.plan;

import com.google.common.math.LongMath;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.expression.Purity;
import dev.tufa.storage.column.ScanRequest.Condition;
import dev.tufa.storage.column.ScanRequest.Leaders;
import dev.tufa.storage.column.ScanRequest.Ranking;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.Functions;
import dev.tufa.streaming.window.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a scan's rows, as far as they all go one way: through filters and projections,
 * and then into one part. It tells which rows the files need not give. Thread-safe.
 */
final class ScanUse {
  /** More would bound little, since each run gives one row to the bound. */
  private static final int MOST_PLACES = 10_000;

  final Plan.Scan scan;

  /** The only part that reads what the filters and projections give, if there is one such. */
  final @Nullable Plan taker;

  private final List<ScanTerm> terms = new ArrayList<>();
  private boolean isExact = true;
  private boolean computes;
  private Plan lastFollowed;

  /** For each column of the taker's input, the scan's column that it is a copy of, or -1. */
  private int[] columns;

  ScanUse(Plan.Scan scan, Set<Plan> parts, RexBuilder builder) {
    this.scan = scan;
    lastFollowed = scan;
    columns = IntStream.range(0, scan.schema().size()).toArray();
    // A scan with offsets lends its rows to the same one without.
    boolean isShared =
        parts.contains(new Plan.Scan(scan.stream(), !scan.withOffset(), scan.bounds()));
    Plan next = isShared ? null : onlyReaderOf(scan, parts);
    while (next != null && follow(next, builder)) {
      lastFollowed = next;
      next = onlyReaderOf(next, parts);
    }
    taker = next;
  }

  private static @Nullable Plan onlyReaderOf(Plan part, Set<Plan> parts) {
    List<Plan> readers = parts.stream().filter(other -> other.inputs().contains(part)).toList();
    return readers.size() == 1 ? readers.get(0) : null;
  }

  private boolean follow(Plan part, RexBuilder builder) {
    if (part instanceof Plan.Project project && project.items().stream().allMatch(Purity::isPure)) {
      computes |= !project.items().stream().allMatch(RexInputRef.class::isInstance);
      columns =
          project.items().stream()
              .mapToInt(item -> item instanceof RexInputRef copy ? columns[copy.getIndex()] : -1)
              .toArray();
      return true;
    } else if (part instanceof Plan.Filter filter && Purity.isPure(filter.condition())) {
      for (RexNode node : ScanTerm.conjunctions(builder, filter.condition())) {
        ScanTerm term = ScanTerm.of(builder, node, columns);
        isExact &= term != null && term.isExact();
        if (term != null) {
          terms.add(term);
        }
      }
      return true;
    }
    return false;
  }

  /**
   * Conditions that every row which passes the filters meets.
   *
   * @param isExact whether no other row does
   */
  record Conditions(List<Condition> all, boolean isExact) {}

  Conditions conditions(Bindings bindings) {
    List<Condition> all =
        terms.stream().map(term -> term.bind(bindings)).filter(Objects::nonNull).toList();
    return new Conditions(all, isExact && all.size() == terms.size());
  }

  /** Whether files leave a part, and those below it, next to nothing to do. */
  boolean isDoneByFiles(Plan part, Bindings bindings) {
    return part.equals(lastFollowed) && !computes && conditions(bindings).isExact();
  }

  /** The scan's column that a column of the taker's input is a copy of, or -1. */
  int sourceOf(int column) {
    return column < 0 ? -1 : columns[column];
  }

  /** The same, if it is one of longs or doubles. */
  int numberSourceOf(int column) {
    return sourceOf(column, DataType.Storage.DOUBLE);
  }

  /** The same for the argument, if the call gets it as it is. */
  int numberSourceOf(Argument argument) {
    return argument.nanIsNull() ? -1 : numberSourceOf(argument.column());
  }

  /** The scan's columns for some keys, unless one is not of text or longs. */
  @Nullable List<Integer> keySourcesOf(List<Integer> keys) {
    List<Integer> sources = keys.stream().map(key -> sourceOf(key, DataType.Storage.TEXT)).toList();
    return sources.stream().anyMatch(source -> source < 0 || scan.isOffset(source))
        ? null
        : sources;
  }

  private int sourceOf(int column, DataType.Storage besideLongs) {
    int source = sourceOf(column);
    DataType.Storage storage = source < 0 ? null : scan.schema().type(source).storage();
    return storage == DataType.Storage.LONG || storage == besideLongs ? source : -1;
  }

  /** The name of a call of one of our aggregates over all its group's rows; else empty. */
  static String plainName(Call call) {
    return call.distinct() || call.filterColumn() >= 0 || !Functions.all().contains(call.function())
        ? ""
        : call.function().name();
  }

  /** Of the rows that pass the filters, those that alone decide the taker's result, if some do. */
  @Nullable Leaders leaders(Program program, Bindings bindings) {
    if (taker instanceof Plan.Contenders few) {
      return leaders(few.keys(), List.of(ranking(few.order())), few.places());
    } else if (taker instanceof Plan.Sort sort && !sort.keys().isEmpty()) {
      return leaders(
          List.of(),
          List.of(ranking(sort.keys().get(0))),
          LongMath.saturatedAdd(
              program.count(sort.offset(), bindings, 0),
              program.count(sort.fetch(), bindings, Long.MAX_VALUE)));
    } else if (taker instanceof Plan.Group group) {
      List<Ranking> rankings = new ArrayList<>(group.calls().stream().map(this::ranking).toList());
      // Groups come in order of first sight.
      rankings.add(new Ranking(scan.stream().schema().size(), false));
      return leaders(group.keys(), rankings.stream().distinct().toList(), 1);
    }
    return null;
  }

  private @Nullable Leaders leaders(List<Integer> keys, List<Ranking> rankings, long places) {
    List<Integer> sources = keySourcesOf(keys);
    return sources == null
            || places < 1
            || places > MOST_PLACES
            || rankings.stream().anyMatch(ranking -> ranking.column() < 0)
        ? null
        : new Leaders(sources, rankings, (int) places);
  }

  private Ranking ranking(SortKey key) {
    return new Ranking(numberSourceOf(key.column()), key.descending());
  }

  /** Its column is -1 if no one row decides the call. */
  private Ranking ranking(Call call) {
    String name = plainName(call);
    return switch (name) {
      case "min", "max", "arg_min", "arg_max" ->
          new Ranking(
              numberSourceOf(call.arguments().get(call.arguments().size() - 1)),
              name.endsWith("max"));
      case "first_value", "last_value" ->
          new Ranking(scan.stream().schema().size(), name.equals("last_value"));
      default -> new Ranking(-1, false);
    };
  }
}
