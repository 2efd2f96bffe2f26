package dev.tufa.adapter.plan;

import com.google.common.collect.Lists;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.join.JoinBand;
import dev.tufa.streaming.join.JoinKey;
import dev.tufa.streaming.join.JoinKind;
import dev.tufa.streaming.window.WindowCall;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Finds the columns of each part of a plan that anything reads, so that the others are not moved.
 */
final class ColumnUse {
  private final Map<Plan, BitSet> used = new HashMap<>();

  /** {@code parts} has inputs first, and the whole plan last. */
  ColumnUse(List<Plan> parts) {
    Plan root = Util.last(parts);
    of(root).set(0, root.schema().size());
    for (Plan part : Lists.reverse(parts)) {
      int first = 0;
      for (Plan input : part.inputs()) {
        int width = input.schema().size();
        of(input).or(inputsOf(part, width).get(first, first + width));
        first += part instanceof Plan.Joining ? width : 0;
      }
    }
  }

  /** A scan shares its rows with the same scan that has offsets, and so shares its columns. */
  private BitSet of(Plan part) {
    return used.computeIfAbsent(
        part instanceof Plan.Scan scan ? new Plan.Scan(scan.stream(), true, scan.bounds()) : part,
        key -> new BitSet());
  }

  IntPredicate isRead(Plan part) {
    return of(part)::get;
  }

  private BitSet inputsOf(Plan part, int width) {
    BitSet columns = new BitSet();
    if (part instanceof Plan.Project project) {
      of(part).stream().forEach(item -> add(columns, project.items().get(item)));
    } else if (part instanceof Plan.Joining join) {
      int leftWidth = join.left().schema().size();
      columns.or(join.kind() == JoinKind.MARK ? of(part).get(0, leftWidth) : of(part));
      add(columns, join.condition());
      for (JoinBand band : join.bands()) {
        band.columnsOf(true).forEach(columns::set);
        band.columnsOf(false).forEach(column -> columns.set(leftWidth + column));
      }
      for (JoinKey key : join.keys()) {
        columns.set(key.left());
        columns.set(leftWidth + key.right());
      }
    } else if (part instanceof Plan.Unpivot unpivot) {
      columns.or(of(part).get(0, width));
      unpivot.stacks().forEach(stack -> stack.forEach(columns::set));
    } else if (part instanceof Plan.Sort sort) {
      columns.or(of(part));
      sort.keys().forEach(key -> columns.set(key.column()));
    } else if (part instanceof Plan.Contenders few) {
      columns.or(of(part));
      columns.set(few.order().column());
      few.keys().forEach(columns::set);
    } else if (part instanceof Plan.Limit) {
      columns.or(of(part));
    } else if (part instanceof Plan.Filter filter) {
      columns.or(of(part));
      add(columns, filter.condition());
    } else if (part instanceof Plan.Window window) {
      columns.or(of(part).get(0, width));
      window.order().forEach(key -> columns.set(key.column()));
      add(columns, window.keys(), window.calls().stream().map(WindowCall::call).toList());
    } else if (part instanceof Plan.HopGroup hop) {
      columns.set(hop.timeColumn());
      add(columns, hop.keys(), hop.calls());
    } else if (part instanceof Plan.Group group) {
      add(columns, group.keys(), group.calls());
    } else {
      columns.set(0, width);
    }
    return columns;
  }

  private static void add(BitSet columns, @Nullable RexNode node) {
    if (node != null) {
      RelOptUtil.InputFinder.bits(node).forEach(columns::set);
    }
  }

  private static void add(BitSet columns, List<Integer> keys, List<Call> calls) {
    keys.forEach(columns::set);
    for (Call call : calls) {
      IntStream.concat(
              call.arguments().stream().mapToInt(Argument::column),
              IntStream.of(call.filterColumn()))
          .filter(column -> column >= 0)
          .forEach(columns::set);
    }
  }
}
