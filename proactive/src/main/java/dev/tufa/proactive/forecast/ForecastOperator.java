package dev.tufa.proactive.forecast;

import dev.tufa.proactive.forecast.ForecastState.Reading;
import dev.tufa.proactive.model.Outlook;
import dev.tufa.proactive.model.Series;
import dev.tufa.proactive.network.OutputRows;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.TimeGate;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns readings into forecasts: as each step closes, one row per key and step ahead, in key order.
 *
 * <p>Nodes are fitted side by side, each from the history alone, so threads change no result.
 * Refits fall on steps that the key fixes, which spreads their cost evenly and lets a replay repeat
 * them.
 */
public final class ForecastOperator implements Operator {
  /** Beyond this a value's square would overflow. It is missing, like NULL and NaN. */
  private static final double LARGEST_VALUE = 1e100;

  private static final int LEAP_STEPS = 16;

  private static final Series UNKNOWN = new Series(1, false);

  private final ForecastSettings settings;
  private final KeyedState<ForecastState> state;
  private final OutputRows output;
  private volatile ForecastState forecast;

  public ForecastOperator(ForecastSettings settings) {
    this.settings = settings;
    forecast = new ForecastState(settings);
    state = new KeyedState<>(settings.input(), List.of(), this::beginAfresh);
    output = new OutputRows(settings.output());
  }

  private ForecastState beginAfresh() {
    forecast = new ForecastState(settings);
    return forecast;
  }

  /** Has the rows after a long gap wait for a second step, before which they yield nothing. */
  public void setUp(TimeGate gate) {
    gate.holdLeaps(LEAP_STEPS * settings.stepMillis(), settings.stepMillis());
  }

  @Override
  public KeyedState<?> state() {
    return state;
  }

  @Override
  public Batch process(Batch rows, Step step) {
    ForecastState current = rows.size() > 0 ? state.get(state.slotOf(rows, 0)) : forecast;
    synchronized (current) {
      for (int row = 0; row < rows.size(); row++) {
        accept(rows, row, step);
      }
      if (rows.size() > 0) {
        state.changed(state.slotOf(rows, 0));
      }
      if (step.kind() == Step.Kind.TICK) {
        for (int slot : state.due(step.clock())) {
          forecast.clock.tick(step.clock(), closed -> close(closed, 0));
          state.changed(slot);
        }
      }
    }
    return output.take();
  }

  @Override
  public void allowFor(Outage outage) {
    ForecastState current = forecast;
    synchronized (current) {
      if (current.clock.standStillFor(outage)) {
        state.slots().intStream().forEach(state::changed);
      }
    }
  }

  /** Any thread may ask. */
  public ForecastReport report() {
    ForecastState current = forecast;
    synchronized (current) {
      return ForecastReport.of(current, settings);
    }
  }

  private void accept(Batch rows, int row, Step step) {
    if (rows.column(0).isNull(row)) {
      return;
    }
    @Nullable Object[] key = new Object[settings.keyCount()];
    Arrays.setAll(key, i -> rows.column(i + 1).get(row));
    DoubleVector values = rows.doubles(key.length + 1);
    Reading reading =
        new Reading(
            rows.longs(0).values[row],
            Arrays.asList(key),
            values.isNull(row) ? Double.NaN : values.values[row]);
    int cause = rows.cause(row);
    for (Reading leap : forecast.leaps) {
      if (leap.time() <= reading.time() + settings.stepMillis()) {
        add(leap, cause, step);
      } else {
        step.problems().stray(cause, leap.key(), leap.time());
      }
    }
    forecast.leaps.clear();
    add(reading, cause, step);
  }

  private void add(Reading reading, int cause, Step step) {
    forecast.clock.advance(reading.time(), step.clock(), closed -> close(closed, cause));
    long number = settings.grid().stepOf(reading.time());
    if (!forecast.clock.enter(number)) {
      step.problems().late(cause);
    }
    if (Math.abs(reading.value()) <= LARGEST_VALUE) {
      try {
        forecast.node(reading.key()).add(number, reading.value());
      } catch (TufaException tooManyKeys) {
        step.problems().failed(cause, tooManyKeys);
      }
    }
  }

  private void close(long step, int cause) {
    int trainSteps = settings.plan().trainSteps();
    forecast.forgetSilentBefore(step - trainSteps);
    List<Node> nodes = forecast.nodes();
    if (settings.summed()) {
      nodes.forEach(node -> node.fillWithZeros(step));
    }
    if (forecast.clock.stepsSeen() < trainSteps) {
      return;
    }
    List<List<Outlook>> outlooks = nodes.parallelStream().map(node -> advance(node, step)).toList();
    for (int i = 0; i < nodes.size(); i++) {
      emit(nodes.get(i), step, outlooks.get(i), cause);
    }
  }

  private List<Outlook> advance(Node node, long step) {
    List<Series> neighbours = new ArrayList<>();
    for (List<@Nullable Object> key : node.neighbours) {
      Node neighbour = forecast.find(key);
      neighbours.add(neighbour == null ? UNKNOWN : neighbour.series);
    }
    boolean refit =
        Math.floorMod(step + HashCommon.mix(node.key.hashCode()), settings.refitSteps()) == 0;
    return node.forecaster.advance(step, node.series, neighbours, refit);
  }

  private void emit(Node node, long step, List<Outlook> outlooks, int cause) {
    int keys = node.key.size();
    @Nullable Object[] row = new Object[keys + 5];
    row[0] = settings.grid().startOf(step);
    System.arraycopy(node.key.toArray(), 0, row, 1, keys);
    for (int h = 0; h < outlooks.size(); h++) {
      Outlook outlook = outlooks.get(h);
      row[keys + 1] = settings.grid().startOf(step + h + 1);
      row[keys + 2] = outlook.mean();
      row[keys + 3] = outlook.stddev();
      row[keys + 4] =
          settings.hasLimit()
              ? outlook.probabilityOutside(settings.below(), settings.above())
              : null;
      output.add(cause, row);
    }
  }
}
