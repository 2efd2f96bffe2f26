package dev.tufa.streaming.window;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.function.CallGroup;
import dev.tufa.streaming.function.Calls;
import dev.tufa.streaming.function.Frame;
import dev.tufa.streaming.function.Over;
import dev.tufa.streaming.function.Run;
import dev.tufa.streaming.function.Slider;
import dev.tufa.streaming.function.Summary;
import dev.tufa.streaming.operator.KeyRuns;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Window functions that look ahead, which only history can answer. It keeps its input until that
 * ends, and adds a column for each call. A row costs what it does in {@link WindowOperator}, but
 * O(frame) with an exclusion.
 */
public final class PartitionWindow implements Operator {
  private static final Frame SLIDING = new Frame(Frame.Unit.RANGE, 1, 0);

  private final Schema input;
  private final List<Integer> keys;
  private final List<SortKey> order;
  private final List<PartitionCall> calls;
  private final BatchBuilder kept;

  public PartitionWindow(
      Schema input, List<Integer> keys, List<SortKey> order, List<PartitionCall> calls) {
    this.input = input;
    this.keys = keys;
    this.order = order;
    this.calls = calls;
    kept = new BatchBuilder(input);
  }

  @Override
  public Batch process(Batch more, Step step) {
    kept.addRows(more, 0, more.size());
    Batch rows = step.kind() == Step.Kind.END ? kept.build() : Batch.empty(input);
    KeyRuns byKey = new KeyedState<>(input, keys, () -> new WindowState(List.of())).group(rows);
    List<Partition> partitions = sort(rows, byKey, step.problems());
    Vector[] outputs = new Vector[calls.size()];
    for (int i = 0; i < outputs.length; i++) {
      Vector sorted = compute(calls.get(i), rows, byKey.positions(), partitions, step.problems());
      outputs[i] = sorted.blank();
      outputs[i].gather(sorted, byKey.positions(), rows.size());
    }
    return rows.plus(outputs);
  }

  @Override
  public long memoryBytes() {
    return bytesToCompute(kept, keys.size(), calls.size());
  }

  /** What it takes to sort rows that were kept, and to compute so many calls over them. */
  static long bytesToCompute(BatchBuilder kept, int keys, int calls) {
    return 2 * kept.memoryBytes() + (long) kept.size() * ((keys == 0 ? 48 : 96) + 32L * calls);
  }

  private List<Partition> sort(Batch rows, KeyRuns byKey, RowProblems problems) {
    RowOrder rowOrder = new RowOrder(order, rows);
    RowSort sort = new RowSort(order, rows, problems::checkCancelled);
    int[] rowAt = byKey.order();
    int[] firstPeer = new int[rows.size()];
    int[] peersEnd = new int[rows.size()];
    List<Partition> partitions = new ArrayList<>();
    for (int run = 0; run < byKey.count(); run++) {
      byKey.sort(run, sort::sort);
      int first = byKey.start(run);
      for (int next = first + 1; next <= byKey.end(run); next++) {
        if (next == byKey.end(run) || rowOrder.compare(rowAt[first], rowAt[next]) != 0) {
          Arrays.fill(firstPeer, first, next, first);
          Arrays.fill(peersEnd, first, next, next);
          first = next;
        }
      }
      partitions.add(
          new Partition(rows, rowAt, byKey.start(run), byKey.end(run), firstPeer, peersEnd));
    }
    return partitions;
  }

  private static Vector compute(
      PartitionCall call,
      Batch rows,
      int[] positions,
      List<Partition> partitions,
      RowProblems problems) {
    problems.checkCancelled();
    int[] starts = new int[rows.size()];
    int[] ends = new int[rows.size()];
    partitions.forEach(partition -> call.extent().locate(partition, starts, ends));
    if (call instanceof PartitionCall.Placed placed) {
      Vector results = Vector.of(placed.type(), rows.size());
      for (Partition partition : partitions) {
        IntFunction<@Nullable Object> resultAt =
            placed.function().over(partition, placed, starts, ends);
        for (int position = partition.from(); position < partition.to(); position++) {
          results.set(position, resultAt.apply(position));
        }
      }
      return results;
    }
    Calls one = new Calls();
    Frame frame = call.extent().start().equals(Extent.Rows.FIRST) ? Frame.ROWS_SO_FAR : SLIDING;
    one.add(((PartitionCall.Framed) call).call(), new Over(frame, null));
    one.scatter(rows, positions);
    one.resetResults(rows.size());
    CallGroup<?> group = one.groups()[0];
    if (call.extent().exclusion() == Extent.Exclusion.NO_OTHER) {
      Run run = new Run(group.inputs(), group.results(), RowProblems.STRICT::failed);
      Supplier<Slider> sliders = group.sliders();
      partitions.forEach(part -> run.follow(sliders.get(), part.from(), part.to(), starts, ends));
    } else {
      partitions.forEach(
          part -> sumUpEachFrame(group, call.extent(), part, starts, ends, problems));
    }
    return one.results().get(0);
  }

  private static void sumUpEachFrame(
      CallGroup<?> group,
      Extent extent,
      Partition partition,
      int[] starts,
      int[] ends,
      RowProblems problems) {
    Summary summary = group.newSummary();
    for (int at = partition.from(); at < partition.to(); at++) {
      problems.checkCancelled();
      summary.clear();
      extent.remaining(
          partition, at, starts[at], ends[at], (from, to) -> summary.add(group.inputs(), from, to));
      summary.report(group.results(), at);
    }
  }
}
