package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.join.JoinKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;

/**
 * Plans DISTINCT aggregates as two groups, the first by the value too. A set of values for each key
 * could not go to the disk, nor be shared among cores where the keys are few.
 */
final class DistinctGroups {
  private DistinctGroups() {}

  /** A plan with the group's columns. */
  static Plan split(Plan.Group group, PlanShapes shapes) {
    Map<Integer, List<Call>> byValue = new LinkedHashMap<>();
    for (Call call : group.calls()) {
      byValue.computeIfAbsent(valueOf(call), value -> new ArrayList<>()).add(call);
    }
    if (byValue.keySet().stream().allMatch(value -> value < 0)) {
      return group;
    }
    Plan input = byValue.size() > 1 ? Repeatable.of(group.input()) : group.input();
    int keys = group.keys().size();
    Joins joins = new Joins(shapes);
    Plan joined = null;
    Map<Call, Integer> columns = new HashMap<>();
    for (Map.Entry<Integer, List<Call>> part : byValue.entrySet()) {
      Plan results =
          part.getKey() < 0
              ? new Plan.Group(input, group.keys(), part.getValue())
              : overDistinct(input, group.keys(), part.getKey(), part.getValue());
      int first = joined == null ? 0 : joined.schema().size();
      part.getValue()
          .forEach(call -> columns.put(call, first + keys + part.getValue().indexOf(call)));
      joined =
          joined == null
              ? results
              : joins.join(
                  joined,
                  results,
                  JoinKind.INNER,
                  joins.alike(
                      shapes.columns(joined).subList(0, keys), shapes.columns(results), first));
    }
    List<RexNode> all = shapes.columns(requireNonNull(joined));
    List<RexNode> items = new ArrayList<>(all.subList(0, keys));
    group.calls().forEach(call -> items.add(all.get(requireNonNull(columns.get(call)))));
    return shapes.project(joined, items);
  }

  /** The column whose distinct values a call takes, if it can be planned so; otherwise -1. */
  private static int valueOf(Call call) {
    return call.distinct()
            && call.filterColumn() < 0
            && call.arguments().size() == 1
            && Set.of("count", "sum", "avg").contains(call.function().name())
        ? call.arguments().get(0).column()
        : -1;
  }

  private static Plan overDistinct(Plan input, List<Integer> keys, int value, List<Call> calls) {
    Plan values =
        new Plan.Group(input, Stream.concat(keys.stream(), Stream.of(value)).toList(), List.of());
    List<Argument> last = List.of(Argument.ofColumn(input.schema().type(value), keys.size()));
    return new Plan.Group(
        values,
        Util.range(keys.size()),
        calls.stream().map(call -> new Call(call.function(), last)).toList());
  }
}
