package dev.tufa.bench.rules;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.tufa.Detectors;
import dev.tufa.bench.tufa.TufaRules;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Events;
import java.util.List;
import java.util.Map;

/**
 * What a wait costs: a detector with a lateness, and one that learns its wait from two devices a
 * key, against the same detector on ordered rows with no wait. All must find the same anomalies.
 */
public final class WaitsBenchmark implements Benchmark {
  private static final double MOST_COST = 1.5;

  /** There is an event a millisecond, so this is also a number of events. */
  private static final int BEHIND_MILLIS = 4000;

  private static final long ASIDE_MILLIS = 300_000;

  private enum Rule {
    ROWS("moving average", "METRICS (v > mavg(v, 100) + 30)"),
    RANGE("OVER by time", "METRICS (v > avg(v) OVER (RANGE INTERVAL '60' SECOND PRECEDING) + 30)"),
    WINDOWS("hopping windows", "WINDOW 60 SECONDS STEP 10 SECONDS METRICS (avg(v) > 60)");

    final String label;
    final String text;

    Rule(String label, String text) {
      this.label = label;
      this.text = text;
    }
  }

  private enum Wait {
    NONE("WITH (lateness = 0 SECONDS)"),
    GIVEN("WITH (lateness = 5 SECONDS)"),
    LEARNT("");

    final String options;

    Wait(String options) {
      this.options = options;
    }
  }

  @Override
  public String name() {
    return "waits";
  }

  @Override
  public void run(Choices choices, Report report) {
    Events events = Events.generate(Events.Shape.STANDARD, Events.USUAL_COUNT);
    for (Rule rule : choices.among(List.of(Rule.values()))) {
      Answer expected = new Answer(Long.MAX_VALUE);
      run(rule, Wait.NONE, events, expected);
      Map<String, Double> without = Map.of("no wait", rate(rule, Wait.NONE, events, expected));
      for (Wait wait : List.of(Wait.GIVEN, Wait.LEARNT)) {
        String how = wait == Wait.GIVEN ? "with a lateness" : "learning its wait";
        report.rates(
            "Detector %s, %s, M rows/s".formatted(how, rule.label),
            rate(rule, wait, events, expected),
            without,
            1 / MOST_COST);
      }
    }
  }

  private static double rate(Rule rule, Wait wait, Events events, Answer expected) {
    return Rounds.bestRateOrNaN(
        events.count(), expected.checking(rule.label, found -> run(rule, wait, events, found)));
  }

  private static long run(Rule rule, Wait wait, Events events, Answer answer) {
    try (Detectors detector = new Detectors(wait.options, List.of(rule.text))) {
      long began = System.nanoTime();
      try (Appender appender = detector.engine().appender("events")) {
        long before = events.time(0) - ASIDE_MILLIS;
        appendBlanks(appender, events, before);
        appendBlanks(appender, events, wait == Wait.LEARNT ? before - BEHIND_MILLIS : before);
        append(appender, events, wait == Wait.LEARNT ? BEHIND_MILLIS : 0);
        appendBlanks(appender, events, events.time(events.count()) + ASIDE_MILLIS);
      }
      detector.read(answer);
      return System.nanoTime() - began;
    }
  }

  /** Every other row of a key comes from a device that is behind. */
  private static void append(Appender appender, Events events, int behind) {
    int keys = events.keyCount();
    for (int round = 0; round * keys < events.count() + behind; round++) {
      int first = round * keys - (round % 2 == 0 ? 0 : behind);
      for (int i = Math.max(0, first); i < Math.min(first + keys, events.count()); i++) {
        TufaRules.append(appender, events, i);
      }
    }
  }

  /** A row with no value for each key: to show its disorder first, and last to end its wait. */
  private static void appendBlanks(Appender appender, Events events, long time) {
    for (int key = 0; key < events.keyCount(); key++) {
      appender.append(time).append(events.key(key)).append((Object) null).endRow();
    }
  }
}
