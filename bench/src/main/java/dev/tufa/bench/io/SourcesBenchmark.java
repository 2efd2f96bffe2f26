package dev.tufa.bench.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.workload.Answer;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.testing.servers.KafkaBroker;
import dev.tufa.testing.servers.Loopback;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Each source into a data folder, until the last row is on disk. The sender or the broker runs on
 * the same machine. The choices are the sources' types.
 */
public final class SourcesBenchmark implements Benchmark {
  private static final int PARTITIONS = 3;
  private static final int ROWS_PER_DATAGRAM = 20;

  /** What fits the socket buffer that Linux allows by default. */
  private static final int DATAGRAMS_AHEAD = 100;

  private interface Sender {
    void send(Plant plant) throws Exception;
  }

  @Override
  public String name() {
    return "sources";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    for (String type : choices.among(List.of("tcp", "udp", "kafka", "mqtt"))) {
      switch (type) {
        case "tcp" -> tcp(report);
        case "udp" ->
            report.alone(
                "UDP source, 20 JSON rows a datagram, paced to lose none, million rows/s", udp());
        case "kafka" -> kafka(report);
        default -> MqttRace.run(report);
      }
    }
  }

  private static double rate(Readings readings, String options, Sender sender) {
    return Rounds.bestRateOrNaN(
        readings.count(),
        () -> {
          try (Plant plant = new Plant()) {
            long began = System.nanoTime();
            plant.sql.run("CREATE SOURCE s INTO readings WITH (" + options + ")");
            sender.send(plant);
            plant.awaitRows(readings.count());
            long nanos = System.nanoTime() - began;
            readings.check(plant.sql.connection(), options);
            return nanos;
          }
        });
  }

  private static void tcp(Report report) {
    Readings readings = new Readings(2_000_000);
    report.atLeast("TCP source, JSON, million rows/s", tcp(readings, "json", readings::json), 1);
    report.alone("TCP source, CSV, million rows/s", tcp(readings, "csv", readings::csv));
  }

  private static double tcp(Readings readings, String format, IntFunction<String> line) {
    byte[] bytes = Readings.lines(line, 0, readings.count());
    int port = Loopback.freePort();
    return rate(
        readings,
        "type = 'tcp', format = '%s', port = %d".formatted(format, port),
        plant -> {
          try (Socket socket = Loopback.connect(port)) {
            socket.getOutputStream().write(bytes);
          }
        });
  }

  private static double udp() {
    Readings readings = new Readings(400_000);
    int port = Loopback.freePort();
    InetAddress host = InetAddress.getLoopbackAddress();
    List<byte[]> datagrams =
        IntStream.range(0, readings.count() / ROWS_PER_DATAGRAM)
            .mapToObj(
                i ->
                    Readings.lines(
                        readings::json, i * ROWS_PER_DATAGRAM, (i + 1) * ROWS_PER_DATAGRAM))
            .toList();
    return rate(
        readings,
        "type = 'udp', port = " + port,
        plant -> {
          try (DatagramSocket socket = new DatagramSocket(0, host)) {
            long sent = 0;
            for (byte[] bytes : datagrams) {
              socket.send(new DatagramPacket(bytes, bytes.length, host, port));
              if (++sent % DATAGRAMS_AHEAD == 0) {
                plant.awaitRows(sent * ROWS_PER_DATAGRAM);
              }
            }
          }
        });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A send that fails shows in the check.
  private static void kafka(Report report) throws Exception {
    Readings readings = new Readings(2_000_000);
    try (Scratch scratch = Scratch.create();
        KafkaBroker broker = new KafkaBroker(scratch.folder())) {
      broker.createTopic("plant", PARTITIONS);
      try (KafkaProducer<String, String> producer = broker.producer()) {
        for (int row = 0; row < readings.count(); row++) {
          producer.send(
              new ProducerRecord<>("plant", readings.sensor(row), readings.epochJson(row)));
        }
      }
      // Both share Kafka's client code, so the one that comes first also warms it for the other.
      consume(broker, readings);
      double tufa =
          rate(
              readings,
              "type = 'kafka', topic = 'plant', bootstrap_servers = '" + broker.address() + "'",
              plant -> {});
      double bare = Rounds.bestRateOrNaN(readings.count(), () -> consume(broker, readings));
      report.rates(
          "Kafka source, JSON, million rows/s",
          tufa,
          Map.of("a bare consumer that parses", bare),
          0.7);
    }
  }

  @CanIgnoreReturnValue
  private static long consume(KafkaBroker broker, Readings readings) throws IOException {
    JsonFactory parsers =
        JsonFactory.builder().enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER).build();
    Answer found = Readings.blank();
    long began = System.nanoTime();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                broker.address(),
                "auto.offset.reset",
                "earliest",
                "max.poll.records",
                Batch.PREFERRED_ROWS,
                "receive.buffer.bytes",
                -1),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      consumer.assign(
          IntStream.range(0, PARTITIONS).mapToObj(i -> new TopicPartition("plant", i)).toList());
      while (found.count() < readings.count()) {
        for (ConsumerRecord<byte[], byte[]> message : consumer.poll(Duration.ofMillis(200))) {
          try (JsonParser json = parsers.createParser(message.value())) {
            json.nextToken();
            Readings.add(found, json);
          }
        }
      }
      long nanos = System.nanoTime() - began;
      readings.check(found, "The bare consumer");
      return nanos;
    }
  }
}
