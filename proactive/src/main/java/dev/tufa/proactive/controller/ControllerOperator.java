package dev.tufa.proactive.controller;

import dev.tufa.proactive.decision.Planner;
import dev.tufa.proactive.decision.Site;
import dev.tufa.proactive.network.OutputRows;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns forecasts into advice: for each step, one row per key node, in key order.
 *
 * <p>A step is decided as soon as every node of the step before has its forecast, and otherwise
 * when the next step begins. So advice does not wait a step, and does not depend on batching.
 */
public final class ControllerOperator implements Operator {
  private static final int TIME = 0;
  private static final int NODE = 1;
  private static final int TARGET_TIME = 2;
  private static final int EXPECTED = 3;
  private static final int STDDEV = 4;

  private final ControllerSettings settings;
  private final KeyedState<ControllerState> state;
  private final OutputRows output;

  private final ControllerState controller;
  private final @Nullable Feedback feedback;

  public ControllerOperator(ControllerSettings settings, @Nullable Feedback feedback) {
    this.settings = settings;
    this.feedback = feedback;
    ControllerState only = new ControllerState(settings);
    controller = only;
    state = new KeyedState<>(settings.input(), List.of(), () -> only);
    output = new OutputRows(settings.output());
  }

  @Override
  public KeyedState<?> state() {
    return state;
  }

  @Override
  public Batch process(Batch rows, Step step) {
    synchronized (controller) {
      for (int row = 0; row < rows.size(); row++) {
        Object node = rows.column(NODE).get(row);
        if (node != null && settings.capacities().containsKey(node)) {
          add(node, rows, row, step.clock());
        }
      }
      if (rows.size() > 0) {
        state.changed(state.slotOf(rows, 0));
      }
    }
    return output.take();
  }

  /** Any thread may ask. */
  public ControllerReport report() {
    synchronized (controller) {
      return ControllerReport.of(controller, settings);
    }
  }

  private void add(Object node, Batch rows, int row, long clock) {
    long time = rows.longs(TIME).values[row];
    if (time < controller.time && rows.longs(TARGET_TIME).values[row] > controller.time) {
      return; // The forecast was replaced by one with longer steps.
    }
    // A forecast that has taken back wrong dates goes on from an earlier step.
    if (time != controller.time) {
      if (!controller.paths.isEmpty()) {
        decide(rows.cause(row), clock);
      }
      begin(time, rows.longs(TARGET_TIME).values[row]);
    }
    ControllerState.Path path =
        controller.paths.computeIfAbsent(
            node, n -> new ControllerState.Path(new DoubleArrayList(), new DoubleArrayList()));
    double stddev = rows.doubles(STDDEV).values[row];
    path.loads().add(Math.max(0, rows.doubles(EXPECTED).values[row]));
    path.variances().add(stddev * stddev);
    if (path.loads().size() == controller.horizon
        && controller.awaited.remove(node)
        && controller.awaited.isEmpty()) {
      decide(rows.cause(row), clock);
    }
  }

  private void begin(long time, long targetTime) {
    controller.awaited.clear();
    if (controller.paths.isEmpty()) {
      controller
          .destinations()
          .filter(settings.capacities()::containsKey)
          .forEach(controller.awaited::add);
    }
    controller.awaited.addAll(controller.paths.keySet());
    controller.horizon = controller.commonHorizon();
    controller.paths.clear();
    controller.time = time;
    controller.targetTime = targetTime;
    controller.decided = false;
  }

  private void decide(int cause, long clock) {
    if (controller.decided) {
      return;
    }
    controller.decided = true;
    controller.decisionCount++;
    if (feedback != null) {
      feedback.readInto(controller, settings.capacities().keySet(), clock);
    }
    Sites sites = new Sites(controller, settings);
    List<Site> all = sites.list();
    for (Planner.Advice advice : Planner.plan(all, settings.policy())) {
      Site site = all.get(advice.node());
      output.add(
          cause,
          controller.time,
          sites.node(advice.node()),
          controller.targetTime,
          advice.share(),
          Arrays.stream(advice.alternatives()).mapToObj(sites::node).toList(),
          advice.penalty(),
          site.loads()[0],
          advice.planned(),
          site.compliance(),
          sites.node(advice.group()));
    }
  }
}
