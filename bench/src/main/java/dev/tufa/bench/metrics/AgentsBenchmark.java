package dev.tufa.bench.metrics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.MoreFiles;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.io.Program;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.testing.servers.Loopback;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What metrics agents send, against Prometheus's own receiver and QuestDB. Each server is a process
 * of its own. Tufa syncs every request, leaves out repeats and runs an alert on every series; the
 * peers do as their defaults say, and run no rule.
 */
public final class AgentsBenchmark implements Benchmark {
  private static final int SERIES = Integer.getInteger("bench.series", 100_000);
  private static final int ROUNDS = 40;
  private static final int WARM_ROUNDS = 15;

  /** Both sides are Java here, and over fewer lines the time would be that of their compilers. */
  private static final int LINE_ROUNDS = 100;

  private static final int WARM_LINE_ROUNDS = 40;

  /** One of Prometheus's blocks: two hours. */
  private static final int BLOCK_ROUNDS = 480;

  private static final int CHURN_ROUNDS = 4;
  private static final String HEAP = "2g";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Waits until a server has done all its work on so many rows. */
  private interface Barrier {
    void await(long rows) throws Exception;
  }

  /** Millions of rows a second, and microseconds of the server's CPU time for each. */
  private record Pace(double rate, double cpuMicros) {}

  @Override
  public String name() {
    return "agents";
  }

  @Override
  public Duration limit() {
    return Duration.ofMinutes(10);
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    List<String> parts = choices.among(List.of("write", "disk", "churn", "influx"));
    if (!parts.equals(List.of("influx"))) {
      NodeFleet fleet = new NodeFleet(parts.contains("disk") ? BLOCK_ROUNDS : ROUNDS);
      if (parts.contains("write")) {
        remoteWrite(fleet, report);
      }
      if (parts.contains("disk")) {
        disk(fleet, 1, report);
      }
      if (parts.contains("churn")) {
        churn(fleet, report);
      }
    }
    if (parts.contains("influx")) {
      influx(report);
    }
  }

  private static Pace pace(Program server, Load load, int warmRounds, Barrier barrier)
      throws Exception {
    int rounds = load.rounds().size();
    load.send(server, 0, warmRounds);
    barrier.await((long) warmRounds * load.series());
    Duration cpu = server.cpuTime();
    long began = System.nanoTime();
    load.send(server, warmRounds, rounds);
    barrier.await((long) rounds * load.series());
    double rows = (double) (rounds - warmRounds) * load.series();
    return new Pace(
        rows * 1e3 / (double) (System.nanoTime() - began),
        (double) server.cpuTime().minus(cpu).toNanos() / 1e3 / rows);
  }

  private static void report(
      Report report, String what, Pace tufa, String peer, Pace other, double target) {
    report.rates(what + ", million a second", tufa.rate, Map.of(peer, other.rate), target);
    report.times(
        what + ", CPU µs for each",
        tufa.cpuMicros,
        Map.of(peer, other.cpuMicros),
        Report.NO_TARGET);
  }

  private static void remoteWrite(NodeFleet fleet, Report report) throws Exception {
    int hosts = hostsFor(SERIES, fleet);
    Load load = fleet.load(hosts, ROUNDS, (host, round) -> 0);
    Pace tufaPace;
    double tufaBytes;
    try (Program tufa = Program.tufa("-Xmx" + HEAP)) {
      tufaPace = watchSamples(tufa, load, WARM_ROUNDS, hosts);
      tufaBytes = bytesASample(tufa);
    }
    try (Program prometheus = Program.prometheus()) {
      Pace peer = pace(prometheus, load, WARM_ROUNDS, rows -> {});
      report(
          report,
          "Remote write of %,d series, samples".formatted(load.series()),
          tufaPace,
          "Prometheus",
          peer,
          2);
      reportDisk(report, load, "10 minutes", tufaBytes, prometheus);
    }
  }

  private static int hostsFor(int series, NodeFleet fleet) {
    return (series - 1) / fleet.seriesAHost() + 1;
  }

  private static void disk(NodeFleet fleet, int hosts, Report report) throws Exception {
    Load load = fleet.load(hosts, BLOCK_ROUNDS, (host, round) -> 0);
    try (Program tufa = Program.tufa("-Xmx" + HEAP);
        Program prometheus = Program.prometheus()) {
      watchSamples(tufa, load, 0, hosts);
      load.send(prometheus, 0, BLOCK_ROUNDS);
      reportDisk(report, load, "2 hours", bytesASample(tufa), prometheus);
    }
  }

  /** At each round a quarter of the hosts are replaced. */
  private static void churn(NodeFleet fleet, Report report) throws Exception {
    int hosts = hostsFor(10 * SERIES, fleet);
    Load load = fleet.load(hosts, CHURN_ROUNDS, (host, round) -> (round + host % 4) / 4);
    try (Program tufa = Program.tufa("-Xmx1g")) {
      Pace pace = watchSamples(tufa, load, 0, hosts);
      report.atLeast(
          "Series that churn, watched in a 1 GB heap, millions",
          number(tufa, "SELECT key_count AS n FROM sys.alerts") / 1e6,
          10 * SERIES / 1e6);
      report.alone("The same, million samples a second", pace.rate);
    }
  }

  private static Pace watchSamples(Program tufa, Load load, int warmRounds, int hosts)
      throws Exception {
    tufa.post(
        "/api/sql",
        """
        CREATE STREAM metrics (time TIMESTAMP, name VARCHAR, labels VARCHAR, value DOUBLE)
        WITH (series_key = 'name, labels', deduplicate_by = 'time, name, labels')""");
    tufa.post(
        "/api/sql",
        "CREATE ALERT planted ON metrics PARTITION BY name, labels WHEN value = "
            + NodeFleet.PLANTED);
    return watch(tufa, "metrics", load, warmRounds, hosts);
  }

  /** A query of the alert waits until that has seen every row. */
  private static Pace watch(Program tufa, String stream, Load load, int warmRounds, int incidents)
      throws Exception {
    String raised = "SELECT count(*) AS n FROM planted";
    Pace pace = pace(tufa, load, warmRounds, rows -> number(tufa, raised));
    require("incidents", number(tufa, raised), incidents);
    require(
        "rows in Tufa",
        number(tufa, "SELECT count(*) AS n FROM " + stream),
        (long) load.series() * load.rounds().size());
    return pace;
  }

  private static long number(Program tufa, String query) throws IOException {
    return JSON.readTree(tufa.post("/api/sql", query)).at("/rows/0/n").asLong(-1);
  }

  private static void require(String what, long found, long expected) {
    if (found != expected) {
      throw new IllegalStateException("There are " + found + " " + what + ", not " + expected);
    }
  }

  private static double bytesASample(Program tufa) {
    tufa.stop();
    try (Engine engine =
        Engine.open(EngineConfig.inMemory().withData(tufa.folder().resolve("data")))) {
      StreamLog log = ((StreamRelation) engine.catalog().scope().relation("metrics")).log();
      log.compact();
      return (double) log.sizeBytes() / log.endOffset();
    }
  }

  /** A snapshot writes Prometheus's head as a block: chunks and an index, with no log. */
  private static void reportDisk(
      Report report, Load load, String span, double tufaBytes, Program prometheus)
      throws IOException {
    prometheus.post("/api/v1/admin/tsdb/snapshot", "");
    long bytes = 0;
    long samples = 0;
    for (Path file :
        MoreFiles.fileTraverser().breadthFirst(prometheus.folder().resolve("data/snapshots"))) {
      bytes += Files.isRegularFile(file) ? Files.size(file) : 0;
      samples +=
          file.endsWith("meta.json")
              ? JSON.readTree(file.toFile()).at("/stats/numSamples").asLong()
              : 0;
    }
    require("samples in Prometheus", samples, (long) load.series() * load.rounds().size());
    report.times(
        "On disk, %s of %,d series, bytes a sample".formatted(span, load.series()),
        tufaBytes,
        Map.of("Prometheus", (double) bytes / samples),
        1);
  }

  private static void influx(Report report) throws Exception {
    int hosts = SERIES / CpuLines.CPUS;
    Load load = CpuLines.load(hosts, LINE_ROUNDS);
    Pace tufaPace;
    try (Program tufa = Program.tufa("-Xmx" + HEAP)) {
      tufa.post(
          "/api/sql",
          "CREATE STREAM cpu (time TIMESTAMP, core VARCHAR, host VARCHAR, usage_idle DOUBLE)");
      tufa.post(
          "/api/sql", "CREATE ALERT planted ON cpu PARTITION BY host, core WHEN usage_idle < 0");
      tufaPace = watch(tufa, "cpu", load, WARM_LINE_ROUNDS, hosts);
    }
    try (Program questDb = Program.questDb(HEAP)) {
      Pace peer =
          pace(
              questDb,
              load,
              WARM_LINE_ROUNDS,
              rows -> Loopback.eventually(() -> require("rows in QuestDB", count(questDb), rows)));
      report(
          report,
          "Line protocol of %,d series, lines".formatted(load.series()),
          tufaPace,
          "QuestDB",
          peer,
          1.5);
    }
  }

  /** It answers a write before the rows can be queried. */
  private static long count(Program questDb) throws IOException {
    String query = URLEncoder.encode("SELECT count() FROM cpu", StandardCharsets.UTF_8);
    JsonNode answer = JSON.readTree(questDb.call("/exec?query=" + query, null, Map.of()));
    return answer.at("/dataset/0/0").asLong();
  }
}
