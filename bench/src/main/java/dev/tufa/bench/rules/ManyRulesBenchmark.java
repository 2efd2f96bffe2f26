package dev.tufa.bench.rules;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Contender;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.PlainRules;
import dev.tufa.bench.workload.Setting;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A thousand rules on one stream, which differ in their limits. Choices name rules and engines. */
public final class ManyRulesBenchmark implements Benchmark {
  private static final int RULES = 1000;

  private enum Rules {
    THRESHOLDS("v > limit", 1, 90, 3_000_000),
    MEANS("mavg(v, 10) > limit", 10, 88, 200_000);

    final String label;
    final int frameRows;
    final double lowestLimit;
    final int events;

    Rules(String label, int frameRows, double lowestLimit, int events) {
      this.label = label;
      this.frameRows = frameRows;
      this.lowestLimit = lowestLimit;
      this.events = events;
    }
  }

  @Override
  public String name() {
    return "many";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    for (Rules rules : choices.among(List.of(Rules.values()))) {
      Map<String, Double> rates = new HashMap<>();
      for (Entrant engine : choices.among(List.of(Entrant.TUFA, Entrant.ESPER))) {
        // Esper would take half an hour over the means.
        if (engine.serves(Setting.LIVE) && (engine == Entrant.TUFA || rules == Rules.THRESHOLDS)) {
          rates.put(engine.label(), 1000 * rate(engine, rules));
        }
      }
      double tufa = Objects.requireNonNullElse(rates.remove(Entrant.TUFA.label()), Double.NaN);
      report.rates("1,000 detectors of `" + rules.label + "`, K rows/s", tufa, rates, 2);
    }
  }

  private static double rate(Entrant engine, Rules rules) throws Exception {
    double[] limits = new double[RULES];
    Arrays.setAll(limits, i -> rules.lowestLimit + i / 64.0);
    Events events = Events.generate(Events.Shape.STANDARD, 100, rules.events);
    Answer expected = PlainRules.meansAbove(limits, rules.frameRows, events);
    try (Contender contender = engine.newContender(Setting.LIVE)) {
      return Rounds.bestRateOrNaN(
          events.count(),
          expected.checking(
              engine.label(),
              found -> contender.runLimits(limits, rules.frameRows, events, found)));
    }
  }
}
