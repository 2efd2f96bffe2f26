package dev.tufa.bench.flink;

import com.sun.management.OperatingSystemMXBean;
import dev.tufa.bench.harness.Fork;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.peers.LocalFlink;
import dev.tufa.bench.tufa.TufaRules;
import dev.tufa.bench.workload.Events;
import dev.tufa.cluster.cli.Submit;
import dev.tufa.testing.servers.KafkaBroker;
import dev.tufa.testing.servers.Loopback;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * The whole job, with JSON, checkpoints and a transactional sink, on two slots in the broker's JVM.
 * Each key has a reading in each of seven steps, which fills its window. A window thus closes with
 * every reading, ten times as often as at one reading a second.
 */
final class MillionKeys {
  static final List<String> FIGURES =
      List.of(
          "million readings/s",
          "CPU microseconds a reading",
          "heap bytes a key",
          "checkpoint bytes a key");

  private static final int KEYS = 1_000_000;
  private static final int STEPS = 7;
  private static final int HOT_EVERY = 1000;
  private static final int SLOTS = 2;
  private static final String SCRIPT =
      TufaRules.STREAM
          + """
          ; CREATE SOURCE feed INTO events WITH (type = 'kafka', bootstrap_servers = '%1$s', topic = 'events');
          CREATE DETECTOR found ON events PARTITION BY k WINDOW 60 SECONDS STEP 10 SECONDS METRICS (avg(v) > 60);
          CREATE SINK results FROM found WITH (type = 'kafka', bootstrap_servers = '%1$s', topic = 'found');
          """;

  private MillionKeys() {}

  public static void main(String[] arguments) throws Exception {
    try (Scratch scratch = Scratch.create();
        KafkaBroker kafka = new KafkaBroker(scratch.folder().resolve("kafka"))) {
      kafka.createTopic("events", SLOTS);
      kafka.createTopic("found", 1);
      produce(kafka);
      int port = Loopback.freePort();
      Configuration settings = Configuration.fromMap(LocalFlink.SETTINGS);
      settings.setString("rest.port", "" + port);
      settings.setString(
          "execution.checkpointing.dir",
          scratch.folder().resolve("checkpoints").toUri().toString());
      Path script =
          Files.writeString(
              scratch.folder().resolve("rules.sql"), SCRIPT.formatted(kafka.address()));
      try (MiniCluster flink =
          new MiniCluster(
              new MiniClusterConfiguration.Builder()
                  .setConfiguration(settings)
                  .setNumSlotsPerTaskManager(SLOTS)
                  .build())) {
        flink.start();
        measure(
            flink,
            kafka,
            "--flink",
            "127.0.0.1:" + port,
            "-f",
            script.toString(),
            "-p",
            "" + SLOTS);
      }
    }
    System.exit(0); // Flink leaves threads behind.
  }

  private static void produce(KafkaBroker kafka) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", kafka.address(), "batch.size", 512 << 10, "linger.ms", 50);
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      for (int step = 0; step < STEPS; step++) {
        String head =
            "{\"t\":\""
                + Instant.ofEpochMilli(Events.START_MILLIS + 10_000L * step)
                + "\",\"k\":\"";
        for (int key = 0; key < KEYS; key++) {
          String name = "sensor-" + key;
          String value = (key % HOT_EVERY == 0 ? 70 : 50) + "." + (key + step) % 100;
          var unused =
              producer.send(
                  new ProducerRecord<>("events", name, head + name + "\",\"v\":" + value + "}"));
        }
      }
    }
  }

  private static void measure(MiniCluster flink, KafkaBroker kafka, String... arguments)
      throws Exception {
    long heapBefore = liveHeap();
    PrintWriter messages = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
    if (Submit.run(messages, messages, arguments) != 0) {
      throw new IllegalStateException("The job was refused");
    }
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long began = System.nanoTime();
    long cpuBefore = system.getProcessCpuTime();
    int expected = KEYS / HOT_EVERY * (STEPS - 1);
    List<ConsumerRecord<String, String>> found = List.of();
    while (found.size() < expected) {
      Thread.sleep(500);
      found = kafka.committed("found");
    }
    double readings = (double) KEYS * STEPS;
    double seconds = (double) (System.nanoTime() - began) / 1e9;
    double cpuMicros = (double) (system.getProcessCpuTime() - cpuBefore) / 1e3;
    if (found.stream()
                .filter(row -> row.key().matches("sensor-(0|\\d+000)"))
                .map(ConsumerRecord::value)
                .distinct()
                .count()
            != expected
        || found.size() != expected) {
      throw new IllegalStateException("The job gave other rows than the hot keys' windows");
    }
    JobID job = flink.listJobs().get().iterator().next().getJobId();
    CompletedCheckpointStats checkpoint =
        flink
            .getExecutionGraph(job)
            .get()
            .getCheckpointStatsSnapshot()
            .getHistory()
            .getLatestCompletedCheckpoint();
    Fork.yieldFigure(FIGURES.get(0), readings / seconds / 1e6);
    Fork.yieldFigure(FIGURES.get(1), cpuMicros / readings);
    Fork.yieldFigure(FIGURES.get(2), (double) (liveHeap() - heapBefore) / KEYS);
    Fork.yieldFigure(FIGURES.get(3), (double) checkpoint.getStateSize() / KEYS);
  }

  private static long liveHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
