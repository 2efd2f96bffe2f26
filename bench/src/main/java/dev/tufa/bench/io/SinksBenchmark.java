package dev.tufa.bench.io;

import com.sun.net.httpserver.HttpServer;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.KafkaBroker;
import dev.tufa.testing.servers.Loopback;
import dev.tufa.testing.servers.Postgres;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Each sink, from its creation until it has delivered a stream that is already stored. The target
 * runs on the same machine. The choices are the sinks' types.
 */
public final class SinksBenchmark implements Benchmark {
  /** Checks what has reached a place, and leaves the target fit for the next round. */
  private interface Target {
    String at(String place) throws Exception;
  }

  private interface Check {
    void run(Readings readings, String place) throws Exception;
  }

  @Override
  public String name() {
    return "sinks";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    for (String type : choices.among(List.of("file", "jdbc", "kafka", "hdfs", "webhook"))) {
      try (Scratch scratch = Scratch.create()) {
        Path folder = scratch.folder();
        switch (type) {
          case "file" -> report.alone("File sink, JSON, million rows/s", file(folder));
          case "jdbc" -> report.alone("JDBC sink into PostgreSQL, million rows/s", jdbc(folder));
          case "kafka" -> report.alone("Kafka sink, JSON, million rows/s", kafka(folder));
          case "hdfs" -> report.alone("HDFS sink, JSON, million rows/s", hdfs(folder));
          default -> report.alone("Webhook sink, one request a row, million rows/s", webhook());
        }
      }
    }
  }

  /** {@code options} gives the sink's options for a place, a name that is new in each round. */
  private static double rate(int count, Target options, Check check) throws Exception {
    Readings readings = new Readings(count);
    try (Scratch scratch = Scratch.create();
        Plant plant = new Plant()) {
      plant.sql.run("COPY readings FROM '" + readings.writeCsv(scratch.folder()) + "'");
      return Rounds.bestRateOrNaN(
          count,
          () -> {
            String place = UUID.randomUUID().toString();
            String sink = "CREATE SINK s FROM readings WITH (" + options.at(place) + ")";
            long began = System.nanoTime();
            plant.sql.run(sink);
            plant.awaitRows(count);
            long nanos = System.nanoTime() - began;
            plant.sql.run("DROP SINK s");
            check.run(readings, place);
            return nanos;
          });
    }
  }

  private static double file(Path folder) throws Exception {
    return rate(
        1_000_000,
        place -> "type = 'file', path = '" + folder.resolve(place) + "'",
        (readings, place) ->
            readings.check(Files.newInputStream(folder.resolve(place)), "The file"));
  }

  private static double jdbc(Path folder) throws Exception {
    try (Postgres postgres = new Postgres(folder);
        Sql target = new Sql(postgres.connect())) {
      return rate(
          200_000,
          place ->
              "type = 'jdbc', url = '%s', user = '%s', password = '%s'"
                  .formatted(postgres.url(), Postgres.USER, Postgres.PASSWORD),
          (readings, place) -> {
            readings.check(target.connection(), "PostgreSQL");
            target.run("DROP TABLE readings");
          });
    }
  }

  private static double kafka(Path folder) throws Exception {
    try (KafkaBroker broker = new KafkaBroker(folder)) {
      return rate(
          500_000,
          place -> {
            broker.createTopic(place, 1);
            return "type = 'kafka', bootstrap_servers = '%s', topic = '%s'"
                .formatted(broker.address(), place);
          },
          (readings, place) -> {
            // The broker marks a transaction as committed a moment after it has answered.
            Loopback.eventually(
                () -> {
                  String messages =
                      broker.committed(place).stream()
                          .map(ConsumerRecord::value)
                          .collect(Collectors.joining());
                  readings.check(
                      new ByteArrayInputStream(messages.getBytes(StandardCharsets.UTF_8)), "Kafka");
                });
          });
    }
  }

  private static double hdfs(Path folder) throws Exception {
    try (MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(new Configuration(), folder.toFile()).build()) {
      return rate(
          1_000_000,
          place ->
              "type = 'hdfs', path = 'hdfs://127.0.0.1:%d/%s'"
                  .formatted(cluster.getNameNodePort(), place),
          (readings, place) ->
              readings.check(
                  cluster.getFileSystem().open(new org.apache.hadoop.fs.Path("/" + place)),
                  "HDFS"));
    }
  }

  private static double webhook() throws Exception {
    ByteArrayOutputStream bodies = new ByteArrayOutputStream();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().transferTo(bodies);
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    server.start();
    try {
      return rate(
          2_000,
          place ->
              "type = 'webhook', start = 'earliest', url = 'http://127.0.0.1:%d/'"
                  .formatted(server.getAddress().getPort()),
          (readings, place) -> {
            readings.check(new ByteArrayInputStream(bodies.toByteArray()), "The webhook");
            bodies.reset();
          });
    } finally {
      server.stop(0);
    }
  }
}
