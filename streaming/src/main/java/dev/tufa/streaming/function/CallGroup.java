package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The calls of one operator that share a state. */
public final class CallGroup<R> {
  /** What calls must agree on to share. */
  record Identity<R>(Family<R> family, Frame frame, boolean distinct, int filterColumn) {}

  /** Up to this many summaries are merged anew faster than a running total is kept. */
  private static final int MOST_MERGED = 8;

  private final Identity<R> identity;
  private final List<Argument> arguments;
  private final Vector[] inputs;
  private final List<R> readings = new ArrayList<>();
  private final List<DataType> resultTypes = new ArrayList<>();
  private Vector[] results = {};

  CallGroup(Identity<R> identity, Inputs sources) {
    this.identity = identity;
    arguments = new ArrayList<>(identity.family.inputs());
    if (identity.filterColumn >= 0) {
      arguments.add(Argument.ofColumn(DataType.BOOLEAN, identity.filterColumn));
    }
    inputs = arguments.stream().map(sources::vectorOf).toArray(Vector[]::new);
    if (identity.family instanceof Model && !isPlain()) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "A function that takes rows one at a time has no DISTINCT or FILTER. Use WHERE or CASE.");
    }
  }

  /** The vector that a reading is written to. */
  Vector resultOf(R reading, DataType type) {
    if (!readings.contains(reading)) {
      readings.add(reading);
      resultTypes.add(type);
      results = Arrays.copyOf(results, readings.size());
      results[results.length - 1] = Vector.of(type, 0);
    }
    return results[readings.indexOf(reading)];
  }

  public Vector[] inputs() {
    return inputs;
  }

  public Vector[] results() {
    return results;
  }

  private boolean isPlain() {
    return !identity.distinct && identity.filterColumn < 0;
  }

  /** Whether a summary's size is the same for any number of rows. */
  public boolean isCompact() {
    return !identity.distinct && aggregation().isCompact();
  }

  /** See {@link Aggregation#takesAnyOrder}. */
  public boolean takesAnyOrder() {
    return !identity.distinct && aggregation().takesAnyOrder();
  }

  /**
   * How a summary would take in rows that are known only by their digests; or null if it cannot.
   *
   * @param digests by column, or null where there is none; the column -1 stands for whole rows
   */
  public @Nullable Runnable taking(Summary summary, IntFunction<@Nullable Digest> digests) {
    if (!(summary instanceof Digest.Taker taker)
        || arguments.stream().anyMatch(argument -> argument.isConstant() || argument.nanIsNull())) {
      return null;
    }
    Digest values = digests.apply(arguments.isEmpty() ? -1 : arguments.get(0).column());
    return values == null || !taker.canTake(values) ? null : () -> taker.take(values);
  }

  private Aggregation<R> aggregation() {
    if (identity.family instanceof Aggregation<R> aggregation) {
      return aggregation;
    }
    throw new TufaException(
        ErrorCode.INVALID_QUERY, "A function that takes rows one at a time needs OVER.");
  }

  public Summary newSummary() {
    Summary summary = aggregation().newSummary(readings);
    if (identity.distinct && !identity.family.inputs().isEmpty()) {
      summary = new DistinctSummary(summary, arguments.get(0).type());
    }
    return identity.filterColumn < 0 ? summary : new FilteredSummary(summary, inputs.length - 1);
  }

  /** Adds each position p of the inputs to {@code targets[slots[p]]}. */
  public void addEach(Summary[] targets, int[] slots, int from, int to) {
    targets[slots[from]].addEach(targets, slots, inputs, from, to);
  }

  /** Makes queues that will hold up to {@code length} summaries. */
  public Supplier<SummaryQueue> queues(int length) {
    Supplier<Summary> summaries = this::newSummary;
    Summary scratch = newSummary();
    boolean compact = isCompact();
    return () ->
        new SummaryQueue(
            summaries, scratch, compact, length > MOST_MERGED ? newRunningTotal() : null);
  }

  private @Nullable RunningTotal newRunningTotal() {
    return countsDistinct()
        ? new DistinctCount()
        : isPlain() ? aggregation().newRunningTotal(readings) : null;
  }

  private boolean countsDistinct() {
    return identity.distinct
        && identity.filterColumn < 0
        && identity.family instanceof Count count
        && count.inputs().size() == 1;
  }

  /** Sets one row of the results from a summary. Returns the failure that made it NULL, if any. */
  public @Nullable TufaException report(Reportable summary, int at) {
    try {
      summary.report(results, at);
      return null;
    } catch (TufaException e) {
      for (Vector result : results) {
        result.setNull(at);
      }
      return e;
    }
  }

  /** Whether the kernels need {@link Run#order}. */
  public boolean readsOrder() {
    return identity.frame.isRange() || (identity.family instanceof Model<R> m && m.readsOrder());
  }

  /** Makes each key's kernel. With {@code wholeKeys}, a run is all the rows of its key. */
  public Kernels kernels(boolean wholeKeys) {
    Frame frame = identity.frame;
    FramedKernel.Layout layout;
    if (identity.family instanceof Model<R> model) {
      if (model.ownsFrame() || (!frame.slides() && frame.end() == 0)) {
        return model.newKernels(readings);
      }
      layout = new FramedKernel.Layout(arguments, frame, readsOrder(), false, false);
    } else {
      boolean range = frame.isRange();
      boolean hoards = !frame.slides() && !isCompact();
      layout = new FramedKernel.Layout(arguments, frame, range, range && wholeKeys, hoards);
    }
    Supplier<Slider> sliders = sliders();
    return () -> new FramedKernel(layout, sliders.get());
  }

  /** Makes each key's slider. */
  public Supplier<Slider> sliders() {
    Frame frame = identity.frame;
    if (identity.family instanceof Model<R> model) {
      var bench = new Replay.Bench(model.newKernels(readings), resultTypes);
      return () -> new Replay(bench, frame);
    }
    if (countsDistinct() && frame.slides()) {
      return DistinctCount::new;
    }
    Supplier<Slider> general = SummarySliders.factory(this::newSummary, isCompact(), frame);
    return () -> {
      Slider special = isPlain() ? aggregation().newSlider(readings, frame) : null;
      return special == null ? general.get() : special;
    };
  }
}
