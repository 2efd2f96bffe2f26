package dev.tufa.bench.patterns;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Fork;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.rules.Entrant;
import dev.tufa.bench.workload.Setting;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The experiment of Geng, Wang, Li and Zhang (2016): throughput as more patterns are registered.
 */
public abstract class PatternsBenchmark implements Benchmark {
  private static final int TARGET_COUNT = 1_000;

  /** A round spans at least two whole windows. */
  private static final int FEWEST_READINGS = 4_000;

  private static final int MOST_READINGS = 100_000;

  private enum Method {
    TUFA("Tufa", Double.NaN, 100_000_000),
    POLLED("trees polled one by one", 10, 20_000_000),
    SCANNED("shared trees without the table", Double.NaN, 50_000_000),
    ESPER("Esper", 2, 5_000_000);

    final String label;
    final double target;

    /** Readings times patterns in a round, so that a round takes about as long by any method. */
    final int work;

    Method(String label, double target, int work) {
      this.label = label;
      this.target = target;
      this.work = work;
    }

    RouteWatcher open(List<List<String>> routes) throws ReflectiveOperationException {
      return switch (this) {
        case TUFA -> new TufaRoutes(routes, "mapping_table = true");
        case POLLED -> new TufaRoutes(routes, "mapping_table = false, sharing = false");
        case SCANNED -> new TufaRoutes(routes, "mapping_table = false");
        case ESPER ->
            Class.forName("dev.tufa.bench.esper.EsperRoutes")
                .asSubclass(RouteWatcher.class)
                .getConstructor(List.class)
                .newInstance(routes);
      };
    }
  }

  /** From 10 to 1,000 patterns. */
  public static final class Some extends PatternsBenchmark {
    public Some() {
      super("patterns", List.of(10, 100, 1_000), List.of(Method.values()));
    }
  }

  /** A part of its own, because the others take long just to register so many. */
  public static final class Many extends PatternsBenchmark {
    public Many() {
      super("patterns10k", List.of(10_000), List.of(Method.TUFA, Method.POLLED, Method.ESPER));
    }
  }

  private final String name;
  private final List<Integer> sizes;
  private final List<Method> methods;

  private PatternsBenchmark(String name, List<Integer> sizes, List<Method> methods) {
    this.name = name;
    this.sizes = sizes;
    this.methods = methods;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public void run(Choices choices, Report report) throws IOException, InterruptedException {
    List<String> counts = choices.among(sizes).stream().map(String::valueOf).toList();
    Map<Method, Map<String, Double>> rates = new EnumMap<>(Method.class);
    for (Method method : choices.among(methods)) {
      if (method != Method.ESPER || Entrant.ESPER.serves(Setting.LIVE)) {
        rates.put(
            method,
            Fork.run(
                PatternsBenchmark.class,
                "",
                Stream.concat(Stream.of(method.name()), counts.stream()).toList()));
      }
    }
    Map<String, Double> tufa = Objects.requireNonNullElse(rates.remove(Method.TUFA), Map.of());
    for (String count : counts) {
      String measure =
          String.format(Locale.ROOT, "%,d patterns, M readings/s", Integer.valueOf(count));
      double rate = tufa.getOrDefault(count, Double.NaN);
      if (rates.isEmpty()) {
        report.alone(measure, rate);
      }
      rates.forEach(
          (method, figures) ->
              report.rates(
                  measure,
                  rate,
                  Map.of(method.label, figures.getOrDefault(count, Double.NaN)),
                  Integer.parseInt(count) == TARGET_COUNT ? method.target : Report.NO_TARGET));
    }
  }

  /** The JVM of one method. The arguments are its name and the numbers of patterns. */
  public static void main(String[] arguments) throws Exception {
    Method method = Method.valueOf(arguments[0]);
    for (String count : List.of(arguments).subList(1, arguments.length)) {
      List<List<String>> routes = Traffic.routes(Integer.parseInt(count));
      try (RouteWatcher engine = method.open(routes)) {
        Fork.yieldFigure(
            count,
            bestRate(
                engine,
                routes,
                Math.max(FEWEST_READINGS, Math.min(MOST_READINGS, method.work / routes.size()))));
      }
    }
  }

  private static double bestRate(RouteWatcher engine, List<List<String>> routes, int size)
      throws Exception {
    Traffic traffic = new Traffic();
    return Rounds.bestRate(
        size,
        Rounds.AT_LENGTH,
        () -> {
          List<Traffic.Reading> readings = traffic.next(size);
          return Traffic.matches(routes, readings)
              .checking(
                  engine.getClass().getSimpleName(),
                  found -> {
                    long began = System.nanoTime();
                    engine.watch(readings, found);
                    return System.nanoTime() - began;
                  })
              .run();
        });
  }
}
