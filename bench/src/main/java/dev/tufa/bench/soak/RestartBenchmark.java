package dev.tufa.bench.soak;

import static java.util.stream.Collectors.joining;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.io.Program;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/**
 * From a kill until the server is ready again, with each of the soak's rules on a stream of its
 * own.
 */
public final class RestartBenchmark implements Benchmark {
  private static final int ROUNDS = 3;
  private static final int SECONDS = 10;
  private static final int TARGET_SECONDS = 3;

  @Override
  public String name() {
    return "restart";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    List<Rule> rules = Rule.all();
    try (Plant plant = new Plant(Program.launchedTufa())) {
      plant.run(List.of(Plant.metrics()));
      String readings = readings();
      for (Rule rule : rules) {
        String stream = "of_" + rule.name();
        plant.run(List.of(Plant.readings(stream), rule.sql(stream)));
        plant.server.post("/api/insert/" + stream, readings);
      }
      List<String> before = plant.countRulesRows();
      double best = Double.POSITIVE_INFINITY;
      double leastCpu = Double.POSITIVE_INFINITY;
      for (int round = 0; round < ROUNDS; round++) {
        long began = System.nanoTime();
        plant.server.killAndRestart();
        best = Math.min(best, (double) (System.nanoTime() - began) / 1e9);
        leastCpu = Math.min(leastCpu, (double) plant.server.cpuTime().toMillis() / 1e3);
      }
      if (!plant.countRulesRows().equals(before)
          || !plant.rows("SELECT * FROM sys.troubles").isEmpty()) {
        throw new IllegalStateException("The rules are not as they were");
      }
      report.bounded("Restart after a kill, 200 streams and 200 rules, s", best, TARGET_SECONDS);
      report.alone("The same, CPU s", leastCpu);
    }
  }

  /** They are old, so that the clock closes no window and finds no silence. */
  private static String readings() {
    return IntStream.range(0, SECONDS * Sensors.DEVICES)
        .mapToObj(
            row -> {
              int device = row % Sensors.DEVICES;
              int second = row / Sensors.DEVICES;
              return "{\"time\": \"%s\", \"device\": \"%s\", \"level\": %d}"
                  .formatted(
                      Instant.parse("2025-01-01T00:00:05Z").plusSeconds(second),
                      Sensors.name(device),
                      Sensors.level(device, second));
            })
        .collect(joining("\n"));
  }
}
