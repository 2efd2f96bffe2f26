package dev.tufa.streaming.window;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.CallGroup;
import dev.tufa.streaming.function.Calls;
import dev.tufa.streaming.function.Frame;
import dev.tufa.streaming.function.Kernel;
import dev.tufa.streaming.function.Kernels;
import dev.tufa.streaming.function.Over;
import dev.tufa.streaming.function.Run;
import dev.tufa.streaming.operator.KeyRuns;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.Rewinder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Window functions over one PARTITION BY and ORDER BY. The output is the input, in its order, with
 * one more column per call.
 *
 * <p>LIVE and ORDERED input is answered at once, in O(keys x frame) space, and a RANGE frame holds
 * only the peers that have arrived. A LIVE row whose order value is NULL, or below its key's
 * newest, is late: its results are NULL and it changes nothing, but see {@link #countRowsLateBy}.
 * UNORDERED input is kept until it ends.
 */
public final class WindowOperator implements Operator, Rewinder.Aware {
  private final List<SortKey> order;
  private final Mode mode;
  private final Calls calls = new Calls();
  private final List<Kernels> kernels = new ArrayList<>();
  private final Run[] runs;
  private final KeyedState<WindowState> state;
  private final LongVector orderValues = new LongVector(new long[0]);
  private final boolean checksOrder;
  private final boolean needsOrder;
  private final Vector[] outputs;
  private final BatchBuilder kept;
  private final Batch nothing;
  private long countedLateness;
  private boolean keepsFrames;
  private Batch current;
  private @Nullable KeyRuns currentRuns;
  private RowProblems problems = RowProblems.STRICT;

  /**
   * Plans the calls.
   *
   * @throws TufaException if a call, a frame or the order cannot be run in this mode
   */
  public WindowOperator(
      Schema input, List<Integer> keys, List<SortKey> order, List<WindowCall> calls, Mode mode) {
    this.order = List.copyOf(order);
    this.mode = mode;
    if (mode != Mode.UNORDERED && !canStream(input, order)) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "A live window can be ordered only by one ascending time or integer column.");
    }
    DataType orderType = order.size() == 1 ? input.type(order.get(0).column()) : null;
    for (WindowCall call : calls) {
      checkRange(call.frame(), orderType);
      this.calls.add(call.call(), new Over(call.frame(), orderType));
    }
    CallGroup<?>[] groups = this.calls.groups();
    runs = new Run[groups.length];
    for (int i = 0; i < groups.length; i++) {
      kernels.add(groups[i].kernels(mode == Mode.UNORDERED));
      runs[i] = new Run(groups[i].inputs(), groups[i].results(), this::failed);
      if (mode != Mode.LIVE) {
        runs[i].limitFrameRows(Integer.MAX_VALUE);
      }
    }
    checksOrder = mode == Mode.LIVE && !order.isEmpty();
    needsOrder = Arrays.stream(groups).anyMatch(CallGroup::readsOrder);
    state = new KeyedState<>(input, keys, () -> new WindowState(kernels));
    state.allowColdKeys();
    outputs = this.calls.results().stream().map(Vector::blank).toArray(Vector[]::new);
    kept = new BatchBuilder(input);
    current = Batch.empty(input);
    nothing = current.plus(outputs);
  }

  /** Whether LIVE and ORDERED input may have this order: none, or one ascending column of longs. */
  public static boolean canStream(Schema input, List<SortKey> order) {
    return order.isEmpty()
        || (order.size() == 1
            && !order.get(0).descending()
            && input.type(order.get(0).column()).storage() == DataType.Storage.LONG);
  }

  /** Whether a row's results depend on later peers, so that ORDERED input must have no peers. */
  public static boolean needsDistinctOrder(List<WindowCall> calls) {
    return calls.stream()
        .anyMatch(
            c ->
                !c.call().function().isSequential() && c.frame().isRange() && c.frame().end() == 0);
  }

  private static void checkRange(Frame frame, @Nullable DataType orderType) {
    boolean measures = frame.end() > 0 || (frame.slides() && frame.start() > 0);
    if (frame.isRange()
        && measures
        && (orderType == null || orderType.storage() != DataType.Storage.LONG)) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "RANGE with a distance needs an ORDER BY of one time or integer column.");
    }
  }

  /** Has a row that is at most so late count as of its key's newest. It is still reported. */
  public void countRowsLateBy(long distance) {
    countedLateness = distance;
  }

  /** For frames over rows that have been published, which no rewind takes back. */
  public void keepFramesOverRewinds() {
    keepsFrames = true;
  }

  @Override
  public void carryOver(KeyState undone, KeyState restored, long time) {
    Kernel[] from = ((WindowState) undone).kernels;
    Kernel[] to = ((WindowState) restored).kernels;
    for (int i = 0; i < to.length; i++) {
      if (keepsFrames) {
        to[i] = from[i];
      } else {
        to[i].carryOver(from[i]);
      }
    }
  }

  @Override
  public Batch process(Batch rows, Step step) {
    problems = step.problems();
    if (mode != Mode.UNORDERED) {
      return rows.size() == 0 ? nothing : advance(rows);
    }
    kept.addRows(rows, 0, rows.size());
    return step.kind() == Step.Kind.END ? sortAndCompute(kept.build()) : nothing;
  }

  private Batch advance(Batch rows) {
    KeyRuns byKey = state.group(rows);
    LongVector times = order.isEmpty() ? orderValues : rows.longs(order.get(0).column());
    boolean mayBeLate = checksOrder && !isInOrder(times, rows.size(), byKey);
    orderValues.reset(needsOrder || mayBeLate ? rows.size() : 0);
    if (!order.isEmpty() && (needsOrder || mayBeLate)) {
      orderValues.scatter(times, byKey.positions(), rows.size());
    }
    begin(rows, byKey);
    for (int run = 0; run < byKey.count(); run++) {
      WindowState key = state.get(byKey.slot(run));
      if (mayBeLate) {
        computeUnlessLate(key, byKey.start(run), byKey.end(run));
      } else {
        compute(key, byKey.start(run), byKey.end(run));
        key.newest = checksOrder ? times.values[byKey.lastRow(run)] : key.newest;
      }
      state.changed(byKey.slot(run));
    }
    return finish(byKey);
  }

  /** Whether the whole batch ascends, and each key goes on from where it was. */
  private boolean isInOrder(LongVector times, int size, KeyRuns byKey) {
    boolean inOrder = times.ascends(size);
    for (int run = 0; inOrder && run < byKey.count(); run++) {
      inOrder = state.get(byKey.slot(run)).newest <= times.values[byKey.firstRow(run)];
    }
    return inOrder;
  }

  private Batch sortAndCompute(Batch rows) {
    KeyRuns byKey = state.group(rows);
    RowOrder rowOrder = new RowOrder(order, rows);
    RowSort sort = new RowSort(order, rows, problems::checkCancelled);
    orderValues.reset(needsOrder ? rows.size() : 0);
    for (int run = 0; run < byKey.count(); run++) {
      byKey.sort(run, sort::sort);
      if (needsOrder) {
        rowOrder.number(byKey.order(), byKey.start(run), byKey.end(run), orderValues.values);
      }
    }
    begin(rows, byKey);
    for (int run = 0; run < byKey.count(); run++) {
      compute(new WindowState(kernels), byKey.start(run), byKey.end(run));
    }
    return finish(byKey);
  }

  private void begin(Batch rows, KeyRuns byKey) {
    current = rows;
    currentRuns = byKey;
    calls.scatter(rows, byKey.positions());
    calls.resetResults(rows.size());
    for (Run run : runs) {
      run.order = orderValues.values;
    }
  }

  private void computeUnlessLate(WindowState key, int from, int to) {
    long[] values = orderValues.values;
    boolean[] nulls = orderValues.nulls;
    long newest = key.newest;
    int start = from;
    for (int position = from; position < to; position++) {
      if (values[position] >= newest && (nulls == null || !nulls[position])) {
        newest = values[position];
        continue;
      }
      problems.late(causeAt(position));
      if (values[position] + countedLateness >= newest && (nulls == null || !nulls[position])) {
        values[position] = newest;
        continue;
      }
      compute(key, start, position);
      start = position + 1;
      for (Run run : runs) {
        run.setNull(position);
      }
    }
    compute(key, start, to);
    key.newest = newest;
  }

  private void compute(WindowState key, int from, int to) {
    for (int i = 0; i < runs.length && from < to; i++) {
      runs[i].from = from;
      runs[i].to = to;
      key.kernels[i].process(runs[i]);
    }
  }

  private int causeAt(int position) {
    return current.cause(requireNonNull(currentRuns).order()[position]);
  }

  private void failed(int position, RuntimeException failure) {
    problems.failed(causeAt(position), failure);
  }

  private Batch finish(KeyRuns byKey) {
    for (int i = 0; i < runs.length; i++) {
      kernels.get(i).finish(runs[i]);
    }
    for (int i = 0; i < outputs.length; i++) {
      outputs[i].gather(calls.results().get(i), byKey.positions(), current.size());
    }
    return current.plus(outputs);
  }

  @Override
  public long memoryBytes() {
    return mode == Mode.UNORDERED
        ? PartitionWindow.bytesToCompute(kept, state.keyColumns().size(), outputs.length)
        : state.memoryBytes();
  }

  @Override
  public void limitFrameRows(int maxRows) {
    for (Run run : runs) {
      run.limitFrameRows(maxRows);
    }
  }

  @Override
  public @Nullable KeyedState<?> state() {
    return mode == Mode.UNORDERED ? null : state;
  }
}
