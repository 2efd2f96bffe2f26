package dev.tufa.connectors.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt3.Mqtt3BlockingClient;
import com.hivemq.client.mqtt.mqtt3.Mqtt3Client;
import com.hivemq.client.mqtt.mqtt3.message.publish.Mqtt3Publish;
import dev.tufa.testing.servers.Mosquitto;
import io.reactivex.Flowable;
import io.reactivex.disposables.Disposable;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Another client of the broker, over MQTT 3.1.1 and with a lasting session. */
final class Peer implements AutoCloseable {
  private final Mqtt3BlockingClient client;
  private final Queue<Heard> heard = new ConcurrentLinkedQueue<>();
  private final Disposable hearing;

  record Heard(String topic, String payload) {}

  Peer(Mosquitto broker, String name) {
    client =
        Mqtt3Client.builder()
            .identifier(name)
            .serverHost("127.0.0.1")
            .serverPort(broker.port())
            .buildBlocking();
    hearing =
        client
            .toRx()
            .publishes(MqttGlobalPublishFilter.ALL)
            .subscribe(
                m ->
                    heard.add(
                        new Heard(
                            m.getTopic().toString(), new String(m.getPayloadAsBytes(), UTF_8))));
    client.connectWith().cleanSession(false).send();
  }

  static void publish(Mosquitto broker, String topic, boolean retained, List<String> messages) {
    try (Peer sensor = new Peer(broker, "sensor")) {
      sensor
          .client
          .toRx()
          .publish(
              Flowable.fromIterable(messages)
                  .map(
                      text ->
                          Mqtt3Publish.builder()
                              .topic(topic)
                              .qos(MqttQos.AT_LEAST_ONCE)
                              .retain(retained)
                              .payload(text.getBytes(UTF_8))
                              .build()))
          .ignoreElements()
          .blockingAwait();
    }
  }

  void subscribe(String filter) {
    client.subscribeWith().topicFilter(filter).qos(MqttQos.AT_LEAST_ONCE).send();
  }

  List<Heard> heard() {
    return List.copyOf(heard);
  }

  @Override
  public void close() {
    client.disconnect();
    hearing.dispose();
  }
}
