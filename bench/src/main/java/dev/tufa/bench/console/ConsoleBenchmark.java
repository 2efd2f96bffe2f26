package dev.tufa.bench.console;

import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.session.Access;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.tufa.DataFolder;
import dev.tufa.server.endpoint.ServerConfig;
import dev.tufa.server.endpoint.TufaServer;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * How soon each page of the console is usable on a large plant: a stream of 50 million rows in
 * 10,000 keys, in column files, with two alerts that hold an incident open for each key, and 998
 * rules on a second stream. The choice {@code small} has a fiftieth of the rows.
 */
public final class ConsoleBenchmark implements Benchmark {
  private static final int KEYS = 10_000;
  private static final int RULES = 1000;
  private static final int ROUNDS = 3;
  private static final int HOT_STEPS = 20;
  private static final long STEP_MILLIS = 60_000;
  private static final long START = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();

  /**
   * @param usable an element that only the page's data brings
   */
  private record View(String name, String address, String usable) {}

  @Override
  public String name() {
    return "console";
  }

  @Override
  public Duration limit() {
    return Duration.ofMinutes(15);
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    int steps = choices.words().contains("small") ? 100 : 5000;
    try (Scratch scratch = Scratch.create()) {
      DataFolder.fill(
          scratch.folder(),
          "plant",
          "CREATE STREAM plant (time TIMESTAMP, device VARCHAR, temp DOUBLE)",
          engine -> fill(engine, steps));
      try (Engine engine = Engine.open(EngineConfig.inMemory().withData(scratch.folder()));
          TufaServer server =
              TufaServer.start(
                  engine, new ServerConfig(scratch.folder(), ServerConfig.LOOPBACK, 0))) {
        createRules(engine);
        try (Chromium browser = new Chromium()) {
          for (View view : views(START + (steps - HOT_STEPS) * STEP_MILLIS)) {
            double[] seconds = new double[ROUNDS];
            for (int round = 0; round < ROUNDS; round++) {
              seconds[round] =
                  browser.secondsUntil(server.address() + "/#" + view.address, view.usable);
            }
            Arrays.sort(seconds);
            report.bounded("Console: " + view.name + " is usable, s", seconds[ROUNDS / 2], 1);
          }
        }
      }
    }
  }

  private static List<View> views(long since) {
    String key = "&key=" + URLEncoder.encode("{\"device\":\"d4242\"}", StandardCharsets.UTF_8);
    return List.of(
        new View("the list of incidents", "incidents", "tbody tr"),
        new View("a search of incidents", "incidents?state=all&q=d4242", "tbody tr"),
        new View("an incident", "incident?rule=hot_even&since=" + since + key, ".readout .limit"),
        new View("the fleet", "chart?stream=plant", ".member"),
        new View("a chart", "chart?stream=plant" + key, ".readout .mark"),
        new View("the list of rules", "rules", "tbody tr"),
        new View("a rule", "rule?name=hot_even", ".ace_line"),
        new View("SQL", "sql", ".ace_line"),
        new View("health", "health", "tbody tr"));
  }

  /** Each key ends hot: the even ones near 90, and the odd ones near 110. */
  private static void fill(Engine engine, int steps) {
    SplittableRandom noise = new SplittableRandom(1);
    String[] devices = IntStream.range(0, KEYS).mapToObj(key -> "d" + key).toArray(String[]::new);
    try (Appender plant = engine.appender("plant")) {
      for (int step = 0; step < steps; step++) {
        for (int key = 0; key < KEYS; key++) {
          int level = step < steps - HOT_STEPS ? 50 : 90 + key % 2 * 20;
          plant
              .append(START + step * STEP_MILLIS)
              .append(devices[key])
              .append(level + noise.nextInt(20) / 10.0)
              .endRow();
        }
      }
    }
  }

  private static void createRules(Engine engine) {
    Catalog catalog = engine.catalog();
    Consumer<String> create = ddl -> catalog.create(ddl, Access.OWNER);
    create.accept(
        "CREATE ALERT hot_even ON plant PARTITION BY device WHEN temp BETWEEN 80 AND 100");
    create.accept(
        "CREATE ALERT hot_odd ON plant PARTITION BY device WHEN temp > 100 WITH (severity = 'critical')");
    create.accept("CREATE STREAM utilities (time TIMESTAMP, meter VARCHAR, flow DOUBLE)");
    for (int rule = 2; rule < RULES; rule++) {
      create.accept(
          "CREATE ALERT flow_%1$s ON utilities PARTITION BY meter WHEN flow > %1$s"
              .formatted(rule));
    }
    int open = catalog.query(catalog.scope(), "SELECT name FROM sys.open_alerts").size();
    if (open != KEYS) {
      throw new IllegalStateException(open + " incidents are open, and not " + KEYS);
    }
  }
}
