package dev.tufa.adapter.plan;

import com.google.common.math.LongMath;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.streaming.join.JoinKey;
import dev.tufa.streaming.join.JoinOrdering;
import dev.tufa.streaming.join.MergeInput;
import dev.tufa.streaming.join.StreamJoin;
import dev.tufa.streaming.join.StreamMerge;
import dev.tufa.streaming.join.StreamUnion;
import dev.tufa.streaming.time.Timing;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.calcite.rex.RexInputRef;
import org.jspecify.annotations.Nullable;

/** Where the streams of a live plan meet, and how their rows wait for each other there. */
final class Merges {
  private Merges() {}

  /** The same rows, in an order that suits an operator which goes by these keys' times. */
  static Plan orderedFor(Plan input, List<Integer> keys, int timeColumn) {
    List<Plan> arms = armsOf(input);
    if (arms.size() > 1 && input.schema().type(timeColumn).isTime()) {
      return new Plan.Aligned(
          arms.stream().map(arm -> withMergesFor(arm, keys)).toList(), keys, timeColumn);
    }
    return withMergesFor(input, keys);
  }

  /**
   * Plans that each read other streams, and give a plan's rows together; or else just that plan.
   */
  static List<Plan> armsOf(Plan plan) {
    if (plan instanceof Plan.Union union
        && union.inputs().stream().map(Merges::streamsOf).distinct().count() > 1) {
      return union.inputs().stream().flatMap(arm -> armsOf(arm).stream()).toList();
    }
    UnaryOperator<Plan> stage = rowByRow(plan);
    return stage == null
        ? List.of(plan)
        : armsOf(plan.inputs().get(0)).stream().map(stage).toList();
  }

  private static Set<StreamRelation> streamsOf(Plan plan) {
    return Lineage.scans(plan).map(Plan.Scan::stream).collect(Collectors.toSet());
  }

  /** A merge's keys go at their own paces, which will not do if rows of several meet above it. */
  private static Plan withMergesFor(Plan plan, List<Integer> keys) {
    if (plan instanceof Plan.StreamJoin join) {
      int width = join.left().schema().size();
      boolean keepsKeysApart =
          join.keys().stream()
              .allMatch(
                  key ->
                      keys.contains(key.left())
                          || (!join.kind().keepsLeft() && keys.contains(width + key.right())));
      return new Plan.StreamJoin(
          withMergesFor(join.left(), keys),
          join.right(),
          join.kind(),
          join.keys(),
          join.band(),
          join.condition(),
          keepsKeysApart && join.ordering() != JoinOrdering.ACROSS_KEYS
              ? JoinOrdering.BY_KEY
              : JoinOrdering.ACROSS_KEYS);
    } else if (plan instanceof Plan.Aligned union) {
      return new Plan.Aligned(
          union.inputs().stream().map(arm -> withMergesFor(arm, keys)).toList(),
          union.keys().stream().filter(keys::contains).toList(),
          union.timeColumn());
    }
    UnaryOperator<Plan> same = rowByRow(plan);
    return same == null || !(plan instanceof Plan.Stage stage)
        ? plan
        : same.apply(
            withMergesFor(
                stage.input(),
                keys.stream()
                    .filter(key -> key >= 0 && key < stage.schema().size())
                    .map(key -> Sections.inputColumn(stage, key))
                    .toList()));
  }

  /** Puts a stage that remembers no rows on another input. Null for any other part. */
  private static @Nullable UnaryOperator<Plan> rowByRow(Plan part) {
    if (part instanceof Plan.Project project) {
      return input -> new Plan.Project(input, project.items(), project.schema());
    } else if (part instanceof Plan.Filter filter) {
      return input -> new Plan.Filter(input, filter.condition());
    }
    return part instanceof Plan.Widening widening ? widening::on : null;
  }

  /** Lets the parts that remember nothing see the rows of a union at once. */
  static Plan withoutWaits(Plan plan) {
    if (plan instanceof Plan.Aligned) {
      return new Plan.Union(plan.inputs(), plan.schema());
    } else if (plan instanceof Plan.Union) {
      return new Plan.Union(
          plan.inputs().stream().map(Merges::withoutWaits).toList(), plan.schema());
    }
    UnaryOperator<Plan> same = rowByRow(plan);
    return same == null ? plan : same.apply(withoutWaits(plan.inputs().get(0)));
  }

  /** Whether a column is a stream's time, or a bound of a window of it. */
  static boolean datesRows(Plan plan, int column) {
    if (!plan.schema().type(column).isTime()) {
      return false;
    } else if (Lineage.of(plan, column).filter(Lineage::isTime).isPresent()) {
      return true;
    } else if (plan instanceof Plan.HopGroup hop) {
      return column >= hop.keys().size() && column < hop.keys().size() + Plan.Hop.BOUNDS.size();
    } else if (plan instanceof Plan.Project project) {
      return project.items().get(column) instanceof RexInputRef copy
          && datesRows(project.input(), copy.getIndex());
    } else if (plan instanceof Plan.Stage stage) {
      int copied = Sections.inputColumn(stage, column);
      return copied >= 0 && datesRows(stage.input(), copied);
    } else if (plan instanceof Plan.StreamJoin join) {
      return column == Plan.StreamJoin.leftTime(join.band());
    }
    return plan instanceof Plan.Union
        && plan.inputs().stream().allMatch(arm -> datesRows(arm, column));
  }

  /** That of the streams whose disorder a plan's rows have. */
  static Timing timingOf(Plan plan) {
    if (plan instanceof Plan.Scan scan) {
      return scan.stream().timing();
    }
    Timing inputs =
        (plan instanceof Plan.StreamJoin join ? List.of(join.left()) : plan.inputs())
            .stream().map(Merges::timingOf).reduce(Timing::and).orElse(Timing.DEFAULT);
    return plan instanceof Plan.Merge
        ? inputs.and(new Timing(0, false, leastIdleTimeout(plan)))
        : inputs;
  }

  /**
   * Some rows leave a merge at once and others after its wait, and their key is not idle between.
   */
  static long leastIdleTimeout(Plan plan) {
    long longest = 0;
    for (Plan part : Program.partsOf(plan)) {
      if (part instanceof Plan.Merge) {
        Plan awaited = part instanceof Plan.StreamJoin join ? join.right() : part;
        long lateness = part instanceof Plan.StreamJoin ? timingOf(awaited).latenessMillis() : 0;
        longest =
            Math.max(
                longest,
                LongMath.saturatedAdd(
                    LongMath.saturatedAdd(lateness, delayOf(awaited)),
                    2 * StreamMerge.WAIT_MILLIS));
      }
    }
    return longest;
  }

  static StreamMerge operator(Plan.Merge merge, Program program, Bindings bindings) {
    if (merge instanceof Plan.Aligned union) {
      return new StreamUnion(
          union.inputs().stream()
              .map(arm -> input(arm, union.keys(), union.timeColumn()))
              .toList());
    }
    Plan.StreamJoin join = (Plan.StreamJoin) merge;
    return new StreamJoin(
        program.shapeOf(join),
        input(
            join.left(),
            join.keys().stream().map(JoinKey::left).toList(),
            Plan.StreamJoin.leftTime(join.band())),
        input(
            join.right(), join.keys().stream().map(JoinKey::right).toList(), join.band().column()),
        join.condition() == null ? null : program.conditionOf(join).bind(bindings)::select,
        join.ordering());
  }

  private static MergeInput input(Plan plan, List<Integer> keys, int timeColumn) {
    return new MergeInput(plan.schema(), keys, timeColumn, timingOf(plan), delayOf(plan));
  }

  /** How long a live row may be held up inside a plan. */
  private static long delayOf(Plan plan) {
    long own = 0;
    if (plan instanceof Plan.HopGroup hop) {
      own = hop.idleTimeoutMillis();
    } else if (plan instanceof Plan.Gate gate && gate.timing().latenessMillis() > 0) {
      own = gate.timing().idleTimeoutMillis();
    } else if (plan instanceof Plan.StreamJoin join) {
      own = StreamMerge.WAIT_MILLIS + Math.max(0, Plan.StreamJoin.high(join.band()).shift());
    } else if (plan instanceof Plan.Aligned) {
      own = StreamMerge.WAIT_MILLIS;
    }
    return LongMath.saturatedAdd(
        own, plan.inputs().stream().mapToLong(Merges::delayOf).max().orElse(0));
  }
}
