package dev.tufa.testing.servers;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.jspecify.annotations.Nullable;

/** One Kafka broker in this process. All use of Kafka's internal classes is here. */
public final class KafkaBroker implements TestServer {
  /** The one account on {@link #securedAddress()}, which takes SASL PLAIN. */
  public static final String USER = "tufa";

  public static final String PASSWORD = "test-only-password";

  private final String address = "127.0.0.1:" + Loopback.freePort();
  private final String securedAddress = "127.0.0.1:" + Loopback.freePort();
  private final Properties settings = new Properties();
  private @Nullable KafkaRaftServer server;

  /** Formats an empty folder and starts the broker. */
  public KafkaBroker(Path folder) throws IOException {
    String controller = "127.0.0.1:" + Loopback.freePort();
    settings.load(
        new StringReader(
            """
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@%1$s
            listeners=CONTROLLER://%1$s,PLAINTEXT://%2$s,SASL_PLAINTEXT://%3$s
            controller.listener.names=CONTROLLER
            listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
            sasl.enabled.mechanisms=PLAIN
            listener.name.sasl_plaintext.plain.sasl.jaas.config=\
            org.apache.kafka.common.security.plain.PlainLoginModule required user_%4$s="%5$s";
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
            log.cleaner.enable=false
            broker.heartbeat.interval.ms=200
            """
                .formatted(controller, address, securedAddress, USER, PASSWORD)));
    settings.setProperty("log.dirs", folder.resolve("log").toString());
    Path file = Files.createDirectories(folder).resolve("server.properties");
    try (Writer out = Files.newBufferedWriter(file)) {
      settings.store(out, null);
    }
    String[] format = {"format", "-t", Uuid.randomUuid().toString(), "-c", file.toString()};
    StorageTool.execute(
        format, new PrintStream(OutputStream.nullOutputStream(), true, StandardCharsets.UTF_8));
    start();
  }

  /** Runs a broker on a new folder until the process is ended, and prints its address. */
  public static void main(String[] arguments) throws IOException {
    System.out.println(new KafkaBroker(Path.of(arguments[0])).address());
  }

  @Override
  public void start() {
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
    server.startup();
  }

  @Override
  public void stop() {
    if (server != null) {
      server.shutdown();
      server.awaitShutdown();
      server = null;
    }
  }

  public String address() {
    return address;
  }

  public String securedAddress() {
    return securedAddress;
  }

  public Admin admin() {
    return Admin.create(Map.of("bootstrap.servers", address));
  }

  /** Returns once every partition has a leader that answers. */
  public void createTopic(String topic, int partitions)
      throws InterruptedException, ExecutionException {
    createTopic(topic, partitions, Map.of());
  }

  public void createTopic(String topic, int partitions, Map<String, String> configs)
      throws InterruptedException, ExecutionException {
    try (Admin admin = admin()) {
      admin
          .createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(configs)))
          .all()
          .get();
    }
    try (KafkaConsumer<String, String> consumer = consumer()) {
      consumer.endOffsets(
          IntStream.range(0, partitions).mapToObj(i -> new TopicPartition(topic, i)).toList());
    }
  }

  public KafkaProducer<String, String> producer() {
    return new KafkaProducer<>(
        Map.of("bootstrap.servers", address), new StringSerializer(), new StringSerializer());
  }

  private KafkaConsumer<String, String> consumer() {
    return new KafkaConsumer<>(
        Map.of(
            "bootstrap.servers",
            address,
            "isolation.level",
            "read_committed",
            "fetch.max.wait.ms",
            20,
            "allow.auto.create.topics",
            false),
        new StringDeserializer(),
        new StringDeserializer());
  }

  /** The messages of a topic that are committed now, each partition's in order. */
  public List<ConsumerRecord<String, String>> committed(String topic) {
    try (KafkaConsumer<String, String> consumer = consumer()) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(p -> new TopicPartition(topic, p.partition()))
              .toList();
      List<ConsumerRecord<String, String>> messages = new ArrayList<>();
      if (!partitions.isEmpty()) {
        consumer.assign(partitions);
        consumer.seekToBeginning(partitions);
        Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
        while (ends.entrySet().stream()
            .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
          consumer.poll(Duration.ofMillis(100)).forEach(messages::add);
        }
      }
      return messages;
    }
  }
}
