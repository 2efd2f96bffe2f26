package dev.tufa.bench.joins;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Fork;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.rules.Entrant;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.Setting;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Live joins of two feeds with skewed keys, each engine in a JVM of its own. Choices name engines.
 */
public final class LiveJoinsBenchmark implements Benchmark {
  private static final int EVENTS = Integer.getInteger("bench.rows", 3_000_000);
  private static final double TARGET = 4;
  private static final Map<Entrant, String> CLASSES =
      new EnumMap<>(
          Map.of(
              Entrant.TUFA, "joins.TufaJoins",
              Entrant.ESPER, "esper.EsperJoins",
              Entrant.FLINK, "joins.FlinkJoins"));

  @Override
  public String name() {
    return "joins-live";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    Map<String, Map<String, Double>> rates = new HashMap<>();
    for (Entrant engine : choices.among(List.copyOf(CLASSES.keySet()))) {
      if (engine.serves(Setting.LIVE)) {
        List<String> arguments = List.of("dev.tufa.bench." + CLASSES.get(engine), "" + EVENTS);
        rates.put(engine.label(), Fork.run(LiveJoinsBenchmark.class, engine.ownJars(), arguments));
      }
    }
    for (TimeJoin join : TimeJoin.values()) {
      Map<String, Double> others = new HashMap<>();
      rates.forEach(
          (engine, figures) -> others.put(engine, figures.getOrDefault(join.name(), Double.NaN)));
      double tufa = Objects.requireNonNullElse(others.remove(Entrant.TUFA.label()), Double.NaN);
      report.rates("Live " + join.label + ", skewed keys, M rows/s", tufa, others, TARGET);
    }
  }

  /** The arguments are an engine's class and the number of events. */
  public static void main(String[] arguments) throws Exception {
    TimeJoin.Live engine =
        Class.forName(arguments[0]).asSubclass(TimeJoin.Live.class).getConstructor().newInstance();
    Events events =
        Events.generate(
            Events.Shape.SKEWED, Math.min(engine.maxEvents(), Integer.parseInt(arguments[1])));
    for (TimeJoin join : TimeJoin.values()) {
      Rounds.Round round =
          join.answer(events).checking(join.label, found -> engine.run(join, events, found));
      Fork.yieldFigure(join.name(), Rounds.bestRateOrNaN(events.count(), round));
    }
    System.exit(0); // Some engines leave threads behind.
  }
}
