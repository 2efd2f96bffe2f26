package dev.tufa.bench.rules;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Fork;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.tufa.TufaLive;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.LiveQueries;
import dev.tufa.bench.workload.Setting;
import dev.tufa.bench.workload.Workload;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Each {@link SequenceQuery} on skewed keys, live. Choices name queries and engines. */
public final class SequencesBenchmark implements Benchmark {
  private static final int EVENTS = Integer.getInteger("bench.rows", Events.USUAL_COUNT);
  private static final int EVENTS_FOR_FLINK = 200_000;
  private static final double TARGET = 3;

  @Override
  public String name() {
    return "sequences";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    List<SequenceQuery> queries = choices.among(List.of(SequenceQuery.values()));
    Map<Entrant, Map<String, Double>> rates = new EnumMap<>(Entrant.class);
    for (Entrant engine : choices.among(List.of(Entrant.TUFA, Entrant.ESPER, Entrant.FLINK))) {
      if (engine.serves(Setting.LIVE)) {
        List<String> arguments = new ArrayList<>(List.of(engine.name(), "" + EVENTS));
        queries.forEach(query -> arguments.add(query.name()));
        rates.put(engine, Fork.run(SequencesBenchmark.class, engine.ownJars(), arguments));
      }
    }
    for (SequenceQuery query : queries) {
      Map<String, Double> others = new HashMap<>();
      rates.forEach(
          (engine, figures) ->
              others.put(engine.label(), figures.getOrDefault(query.name(), Double.NaN)));
      double tufa = Objects.requireNonNullElse(others.remove(Entrant.TUFA.label()), Double.NaN);
      report.rates("Live, skewed keys: " + query.label + ", M rows/s", tufa, others, TARGET);
    }
  }

  /** The JVM of one engine. The arguments are its name, the number of events and the queries. */
  public static void main(String[] arguments) throws Exception {
    Entrant engine = Entrant.valueOf(arguments[0]);
    Events events =
        Events.generate(Events.Shape.SKEWED, Integer.parseInt(arguments[1]))
            .head(engine == Entrant.FLINK ? EVENTS_FOR_FLINK : Integer.MAX_VALUE);
    LiveQueries runner =
        engine == Entrant.TUFA
            ? (text, rows, found) -> new TufaLive(workload -> text).run(Workload.W1, rows, found)
            : (LiveQueries) engine.newContender(Setting.LIVE);
    for (String name : List.of(arguments).subList(2, arguments.length)) {
      SequenceQuery query = SequenceQuery.valueOf(name);
      Rounds.Round round =
          query
              .answer(events)
              .checking(
                  engine + " " + name, found -> runner.run(query.text(engine), events, found));
      Fork.yieldFigure(name, Rounds.bestRateOrNaN(events.count(), round));
    }
    System.exit(0); // Some engines leave threads behind.
  }
}
