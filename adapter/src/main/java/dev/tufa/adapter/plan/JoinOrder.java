package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.tufa.streaming.join.JoinKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Orders inner joins by size. The largest input is read once, and the others are joined to it, the
 * smallest first of those that a term ties to what has been joined.
 */
final class JoinOrder {
  /** A plan, and for each of its columns the number by which the terms know it. */
  record Part(Plan plan, List<Integer> columns) {}

  private final PlanShapes shapes;
  private final Joins joins;
  private final List<RexNode> terms;

  private JoinOrder(PlanShapes shapes, List<RexNode> terms) {
    this.shapes = shapes;
    this.joins = new Joins(shapes);
    this.terms = new ArrayList<>(terms);
  }

  /**
   * Gives the columns in the order of their numbers. Where two parts have a column of one number,
   * its values must be alike.
   */
  static Plan join(List<Part> parts, List<RexNode> terms, PlanShapes shapes) {
    return new JoinOrder(shapes, terms).join(parts);
  }

  private Plan join(List<Part> parts) {
    IdentityHashMap<Part, Double> sizes = new IdentityHashMap<>();
    List<Part> waiting = new ArrayList<>();
    for (Part part : parts) {
      Part filtered = new Part(joins.where(part.plan, takeTerms(part.columns)), part.columns);
      sizes.put(filtered, Sizes.rows(filtered.plan));
      waiting.add(filtered);
    }
    Comparator<Part> bySize = Comparator.comparing(part -> requireNonNull(sizes.get(part)));
    Part joined = Collections.max(waiting, bySize);
    waiting.remove(joined);
    while (!waiting.isEmpty()) {
      ImmutableBitSet known = ImmutableBitSet.of(joined.columns);
      Map<RexNode, ImmutableBitSet> read = Maps.toMap(terms, RelOptUtil.InputFinder::bits);
      Part next =
          Collections.min(
              waiting,
              Comparator.<Part>comparingInt(part -> looseness(known, part, read))
                  .thenComparing(bySize));
      waiting.remove(next);
      joined = join(joined, next);
    }
    List<RexNode> columns = byNumber(joined.columns, shapes.columns(joined.plan));
    return joins.where(shapes.project(joined.plan, columns), terms);
  }

  /** 0 if the part can be joined by equal keys, 1 by some other term, and 2 by none. */
  private static int looseness(
      ImmutableBitSet known, Part part, Map<RexNode, ImmutableBitSet> terms) {
    ImmutableBitSet own = ImmutableBitSet.of(part.columns);
    ImmutableBitSet both = known.union(own);
    return own.intersects(known)
        ? 0
        : terms.entrySet().stream()
            .filter(term -> both.contains(term.getValue()) && own.intersects(term.getValue()))
            .mapToInt(term -> JoinTerms.isEquality(term.getKey()) ? 0 : 1)
            .min()
            .orElse(2);
  }

  private Part join(Part left, Part right) {
    List<Integer> columns = Stream.concat(left.columns.stream(), right.columns.stream()).toList();
    List<Integer> shared = right.columns.stream().filter(left.columns::contains).toList();
    List<RexNode> on =
        new ArrayList<>(
            joins.alike(valuesOf(shared, left), valuesOf(shared, right), left.columns.size()));
    on.addAll(takeTerms(columns));
    return new Part(joins.join(left.plan, right.plan, JoinKind.INNER, on), columns);
  }

  private List<RexNode> valuesOf(List<Integer> numbers, Part part) {
    return numbers.stream()
        .<RexNode>map(number -> shapes.column(part.plan, part.columns.indexOf(number)))
        .toList();
  }

  /** Takes the terms that read only these columns, and numbers them by their places. */
  private List<RexNode> takeTerms(List<Integer> columns) {
    ImmutableBitSet known = ImmutableBitSet.of(columns);
    RexShuttle renumber =
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return new RexInputRef(columns.indexOf(column.getIndex()), column.getType());
          }
        };
    return renumber.apply(
        Joins.take(terms, term -> known.contains(RelOptUtil.InputFinder.bits(term))));
  }

  private static List<RexNode> byNumber(List<Integer> numbers, List<RexNode> columns) {
    return numbers.stream()
        .sorted()
        .distinct()
        .map(number -> columns.get(numbers.indexOf(number)))
        .toList();
  }
}
