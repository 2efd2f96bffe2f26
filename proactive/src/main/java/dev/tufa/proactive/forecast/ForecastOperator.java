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
import it.unimi.dsi.fastutil.HashCommon;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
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

  private static final Series UNKNOWN = new Series(1, false);

  private final ForecastSettings settings;
  private final KeyedState<ForecastState> state;
  private final OutputRows output;
  private final ForecastState forecast;

  public ForecastOperator(ForecastSettings settings) {
    this.settings = settings;
    ForecastState only = new ForecastState(settings);
    forecast = only;
    state = new KeyedState<>(settings.input(), List.of(), () -> only);
    output = new OutputRows(settings.output());
  }

  @Override
  public KeyedState<?> state() {
    return state;
  }

  @Override
  public Batch process(Batch rows, Step step) {
    synchronized (forecast) {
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
    synchronized (forecast) {
      if (forecast.clock.standStillFor(outage)) {
        state.slots().intStream().forEach(state::changed);
      }
    }
  }

  /** Any thread may ask. */
  public ForecastReport report() {
    synchronized (forecast) {
      return ForecastReport.of(forecast, settings);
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
    if (forecast.clock.isLeap(reading.time())) {
      forecast.leaps.add(reading);
      if (forecast.leaps.size() > Math.max(1, forecast.nodeCount() / 2)) {
        confirmLeap(cause, step);
      }
    } else {
      for (Reading leap : forecast.leaps) {
        step.problems().stray(cause, leap.key(), leap.time());
      }
      forecast.leaps.clear();
      add(reading, cause, step);
    }
  }

  /** Believes the earliest of the dates ahead. Any that are far ahead even of that wait on. */
  private void confirmLeap(int cause, Step step) {
    List<Reading> leaps = new ArrayList<>(forecast.leaps);
    leaps.sort(Comparator.comparingLong(Reading::time));
    forecast.leaps.clear();
    add(leaps.get(0), cause, step);
    for (Reading leap : leaps.subList(1, leaps.size())) {
      if (forecast.clock.isLeap(leap.time())) {
        forecast.leaps.add(leap);
      } else {
        add(leap, cause, step);
      }
    }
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
