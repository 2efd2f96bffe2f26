package dev.tufa.bench.remote;

import static java.util.Objects.requireNonNull;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Fork;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.workload.Events;
import java.io.File;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.calcite.avatica.remote.Driver.Serialization;
import org.slf4j.LoggerFactory;

/**
 * Remote inserts, reads and delay, beside stock Avatica in each of its formats. A client shares a
 * JVM with its server, and reaches it over loopback.
 */
public final class RemoteBenchmark implements Benchmark {
  private static final String INSERT = "Remote batched INSERT%s, M rows/s";
  private static final String READ = "Remote read%s, M rows/s";
  private static final String DELAY =
      "INSERT to anomaly at a remote client at 100,000 rows/s%s, p99 ms";
  private static final int TUFA_ROWS = 1_000_000;
  private static final int STOCK_ROWS = 100_000;
  private static final double TIMES_STOCK = 5;
  private static final double DELAY_LIMIT_MILLIS = 20;

  @Override
  public String name() {
    return "remote";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    Map<String, Double> inMemory = new HashMap<>();
    try (TufaEndpoint endpoint = new TufaEndpoint(null)) {
      measureRates(new Traffic(endpoint), TUFA_ROWS, inMemory::put);
    }
    Map<String, Double> onDisk = measureOnDisk();
    Map<String, Map<String, Double>> stock =
        Map.of(INSERT, new HashMap<>(), READ, new HashMap<>(), DELAY, new HashMap<>());
    hideOurJettyFromForks();
    for (String format : choices.among(List.of("tufa", "protobuf", "JSON"))) {
      if (!format.equals("tufa")) {
        Fork.run(RemoteBenchmark.class, "bench/target/avatica-jetty/*", List.of(format))
            .forEach(
                (name, figure) -> requireNonNull(stock.get(name)).put("Avatica " + format, figure));
      }
    }
    for (String rate : List.of(INSERT, READ)) {
      report.rates(
          rate.formatted(""),
          requireNonNull(inMemory.get(rate)),
          requireNonNull(stock.get(rate)),
          TIMES_STOCK);
      report.alone(rate.formatted(", on disk"), requireNonNull(onDisk.get(rate)));
    }
    double delay = requireNonNull(onDisk.get(DELAY));
    report.bounded(DELAY.formatted(", on disk"), delay, DELAY_LIMIT_MILLIS);
    report.times(
        "The same beside stock Avatica in memory, p99 ms",
        delay,
        requireNonNull(stock.get(DELAY)),
        Report.NO_TARGET);
  }

  /** The older Jetty would find the newer one's service providers, and fail on them. */
  private static void hideOurJettyFromForks() {
    System.setProperty(
        "java.class.path",
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getProperty("java.class.path"))
            .filter(entry -> !Path.of(entry).toFile().getName().startsWith("jetty-"))
            .collect(Collectors.joining(File.pathSeparator)));
  }

  /** As {@code tufa serve} runs by default, with each write acknowledged after fsync. */
  private static Map<String, Double> measureOnDisk() throws Exception {
    Map<String, Double> figures = new HashMap<>();
    try (Scratch data = Scratch.create();
        TufaEndpoint endpoint = new TufaEndpoint(data.folder())) {
      measureAll(new Traffic(endpoint), TUFA_ROWS, figures::put);
    }
    return figures;
  }

  private static void measureAll(Traffic traffic, int rows, BiConsumer<String, Double> figures)
      throws Exception {
    measureRates(traffic, rows, figures);
    figures.accept(DELAY, traffic.delayMillis());
  }

  private static void measureRates(Traffic traffic, int rows, BiConsumer<String, Double> figures)
      throws Exception {
    Events events = Events.generate(Events.Shape.STANDARD, rows);
    double inserts = Rounds.bestRate(rows, () -> traffic.insert(events));
    // The reads check what the last round of inserts stored.
    figures.accept(READ, Rounds.bestRate(rows, () -> traffic.read(events)));
    figures.accept(INSERT, inserts);
  }

  /** Measures stock Avatica in one format, in a JVM that has its Jetty. */
  public static void main(String[] arguments) throws Exception {
    try {
      Serialization format = Serialization.valueOf(arguments[0].toUpperCase(Locale.ROOT));
      measureAll(new Traffic(new StockEndpoint(format)), STOCK_ROWS, Fork::yieldFigure);
    } catch (SQLException | RuntimeException e) {
      LoggerFactory.getLogger(RemoteBenchmark.class).error("Stock Avatica failed", e);
      System.exit(1);
    }
    // Nothing ends its live query.
    System.exit(0);
  }
}
