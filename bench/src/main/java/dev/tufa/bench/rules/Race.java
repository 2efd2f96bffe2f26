package dev.tufa.bench.rules;

import dev.tufa.bench.harness.Report;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.Setting;
import dev.tufa.bench.workload.Workload;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/** Several engines on the same input. */
record Race(Setting path, Events.Shape shape, int events, List<Workload> workloads) {
  void run(List<Entrant> engines, String title, ToDoubleFunction<Workload> targets, Report report)
      throws IOException, InterruptedException {
    Map<Entrant, Map<String, Double>> rates = new EnumMap<>(Entrant.class);
    for (Entrant engine : engines) {
      if (engine.serves(path)) {
        rates.put(engine, engine.measure(path, shape, events, workloads));
      }
    }
    for (Workload workload : workloads) {
      Map<String, Double> others = new HashMap<>();
      rates.forEach(
          (engine, figures) -> {
            Double rate = figures.get(workload.name());
            if (rate != null) {
              others.put(engine.label(), rate);
            }
          });
      double tufa = Objects.requireNonNullElse(others.remove(Entrant.TUFA.label()), Double.NaN);
      report.rates(
          title.formatted(workload.label()), tufa, others, targets.applyAsDouble(workload));
    }
  }
}
