package dev.tufa.bench.rules;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.Setting;
import dev.tufa.bench.workload.Workload;
import java.util.EnumSet;
import java.util.List;

/**
 * Live rules on less regular input, beside the fastest live peer for those rules. Choices name
 * shapes, workloads and engines.
 */
public final class ShapesBenchmark implements Benchmark {
  private static final int EVENTS = 3_000_000;
  private static final double TARGET = 3;

  @Override
  public String name() {
    return "shapes";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    List<Workload> workloads = choices.among(List.of(Workload.W3, Workload.W5));
    var shapes = EnumSet.complementOf(EnumSet.of(Events.Shape.STANDARD));
    for (Events.Shape shape : choices.among(List.copyOf(shapes))) {
      new Race(Setting.LIVE, shape, EVENTS, workloads)
          .run(
              choices.among(List.of(Entrant.TUFA, Entrant.ESPER)),
              "Live %s, " + shape.label().replace("%", "%%") + ", M rows/s",
              workload -> TARGET,
              report);
    }
  }
}
