package dev.tufa.bench.soak;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Devices that each publish a reading a second over MQTT. A reading follows from its device and its
 * second, so what Tufa should hold can be worked out for any span.
 */
final class Sensors implements AutoCloseable {
  static final int DEVICES = 100;

  /** Each device's level climbs by one a second to this, and falls back to 0. */
  static final int PERIOD = 1000;

  static final int WINDOW_SECONDS = 10;

  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final Mqtt5AsyncClient client;
  private final long firstMillis;
  private final Future<?> publishing;
  private volatile int seconds;

  Sensors(int brokerPort) {
    client = Mqtt5Client.builder().serverHost("127.0.0.1").serverPort(brokerPort).buildAsync();
    client.connect().join();
    long now = System.currentTimeMillis();
    firstMillis = now - now % (WINDOW_SECONDS * 1000) + WINDOW_SECONDS * 1000;
    publishing =
        clock.scheduleAtFixedRate(this::publish, firstMillis - now, 1000, TimeUnit.MILLISECONDS);
  }

  static int level(int device, int second) {
    return (device * 37 + second) % PERIOD;
  }

  static String name(int device) {
    return "d" + device;
  }

  /** The first second starts a window. */
  long millis(int second) {
    return firstMillis + second * 1000L;
  }

  /** How many seconds the broker has acknowledged. */
  int seconds() {
    return seconds;
  }

  /** The rows dated in a span, each as its time, device and level. */
  List<String> rows(long fromMillis, long toMillis) {
    List<String> rows = new ArrayList<>();
    for (int second = 0; second < seconds && millis(second) < toMillis; second++) {
      for (int device = 0; device < DEVICES && millis(second) >= fromMillis; device++) {
        rows.add(millis(second) + " " + name(device) + " " + level(device, second));
      }
    }
    return rows;
  }

  private void publish() {
    int second = seconds;
    CompletableFuture.allOf(
            IntStream.range(0, DEVICES)
                .mapToObj(device -> publish(device, second))
                .toArray(CompletableFuture[]::new))
        .join();
    seconds = second + 1;
  }

  private CompletableFuture<?> publish(int device, int second) {
    String json =
        "{\"time\": \"%s\", \"level\": %d}"
            .formatted(Instant.ofEpochMilli(millis(second)), level(device, second));
    return client
        .publishWith()
        .topic("plant/" + name(device))
        .qos(MqttQos.AT_LEAST_ONCE)
        .payload(json.getBytes(StandardCharsets.UTF_8))
        .send();
  }

  /** Ends after a whole second's readings, and fails if publishing has. */
  void stop() throws InterruptedException, ExecutionException {
    if (publishing.isDone()) {
      publishing.get();
    }
    clock.shutdown();
    if (!clock.awaitTermination(1, TimeUnit.MINUTES)) {
      throw new IllegalStateException("The broker takes no readings");
    }
  }

  @Override
  public void close() {
    clock.shutdownNow();
    client.disconnect().join();
  }
}
