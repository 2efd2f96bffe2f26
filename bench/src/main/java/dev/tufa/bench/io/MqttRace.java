package dev.tufa.bench.io;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.testing.servers.Mosquitto;
import io.reactivex.Flowable;
import io.reactivex.disposables.Disposable;
import io.reactivex.schedulers.Schedulers;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * The MQTT source beside a client of the same library that only counts. Both keep a session over
 * MQTT 5 with the same window. Each round has a Mosquitto of its own.
 */
final class MqttRace {
  private static final String TOPIC = "plant";
  private static final String READER = "reader";
  private static final int WINDOW = 65_534;
  private static final int PATIENCE_SECONDS = 60;
  private static final int SELDOM_MILLIS = 20;
  private static final double TARGET = 0.8;

  private final Readings readings;
  private final List<Mqtt5Publish> messages;
  private final boolean waiting;

  private MqttRace(int count, boolean waiting) {
    this.waiting = waiting;
    readings = new Readings(count);
    messages =
        IntStream.range(0, count)
            .mapToObj(
                row ->
                    Mqtt5Publish.builder()
                        .topic(TOPIC)
                        .qos(MqttQos.AT_LEAST_ONCE)
                        .payload(readings.json(row).getBytes(StandardCharsets.UTF_8))
                        .build())
            .toList();
  }

  /** Reads all messages, which it has {@code sender} send once it has subscribed. */
  private interface Reader {
    long nanos(Mosquitto broker, Runnable sender) throws Exception;
  }

  static void run(Report report) {
    new MqttRace(50_000, false).compare("as they are sent", report);
    // Several windows' worth, or the broker would send all without an acknowledgement.
    new MqttRace(200_000, true).compare("from a backlog", report);
  }

  private void compare(String how, Report report) {
    // Both share the library's code, so both are warmed before either counts.
    rate(this::count, Rounds.BRIEFLY);
    rate(this::store, Rounds.BRIEFLY);
    report.rates(
        "MQTT source, one JSON row a message at QoS 1, %s, million rows/s".formatted(how),
        rate(this::store, Rounds.AT_LENGTH),
        Map.of("a bare client that counts", rate(this::count, Rounds.AT_LENGTH)),
        TARGET);
  }

  @CanIgnoreReturnValue
  private double rate(Reader reader, Duration time) {
    return Rounds.bestRateOrNaN(
        readings.count(),
        time,
        () -> {
          try (Scratch scratch = Scratch.create();
              Mosquitto broker = new Mosquitto(scratch.folder())) {
            if (!waiting) {
              return reader.nanos(broker, () -> send(broker));
            }
            Mqtt5BlockingClient session = client(broker, READER);
            subscribe(session);
            session.disconnect();
            send(broker);
            return reader.nanos(broker, () -> {});
          }
        });
  }

  private long store(Mosquitto broker, Runnable sender) throws Exception {
    try (Plant plant = new Plant()) {
      long began = System.nanoTime();
      plant.sql.run(
          "CREATE SOURCE s INTO readings WITH (type = 'mqtt', topic = '%s', client_id = '%s', port = %d)"
              .formatted(TOPIC, READER, broker.port()));
      sender.run();
      // Asking often takes a share of the cores, which the bare client does not pay.
      plant.awaitRows(readings.count() * 9L / 10, SELDOM_MILLIS);
      plant.awaitRows(readings.count());
      long nanos = System.nanoTime() - began;
      readings.check(plant.sql.connection(), "The MQTT source");
      return nanos;
    }
  }

  private long count(Mosquitto broker, Runnable sender) throws InterruptedException {
    CountDownLatch left = new CountDownLatch(readings.count());
    long began = System.nanoTime();
    Mqtt5BlockingClient client = client(broker, READER);
    Disposable counting =
        client.toRx().publishes(MqttGlobalPublishFilter.ALL).subscribe(message -> left.countDown());
    try {
      subscribe(client);
      sender.run();
      if (!left.await(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
        throw new IllegalStateException("The bare client lacks " + left.getCount() + " messages");
      }
      return System.nanoTime() - began;
    } finally {
      client.disconnect();
      counting.dispose();
    }
  }

  /** It hands messages over on the network thread, which is the library's fastest way. */
  private static Mqtt5BlockingClient client(Mosquitto broker, String name) {
    return Mqtt5Client.builder()
        .identifier(name)
        .serverHost("127.0.0.1")
        .serverPort(broker.port())
        .executorConfig()
        .applicationScheduler(Schedulers.from(Runnable::run))
        .applyExecutorConfig()
        .buildBlocking();
  }

  private static void subscribe(Mqtt5BlockingClient client) {
    client
        .connectWith()
        .cleanStart(false)
        .noSessionExpiry()
        .restrictions()
        .receiveMaximum(WINDOW)
        .applyRestrictions()
        .send();
    client.subscribeWith().topicFilter(TOPIC).qos(MqttQos.AT_LEAST_ONCE).send();
  }

  private void send(Mosquitto broker) {
    Mqtt5BlockingClient sensors = client(broker, "sensors");
    sensors.connect();
    sensors.toRx().publish(Flowable.fromIterable(messages)).ignoreElements().blockingAwait();
    sensors.disconnect();
  }
}
