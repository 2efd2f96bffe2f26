package dev.tufa.connectors.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import io.reactivex.Completable;
import io.reactivex.Flowable;
import io.reactivex.Single;
import java.util.Optional;

/** One client, of either version of MQTT. Everything is sent and asked for at QoS 1. */
interface Protocol {
  /** A broker that has gone without a word is noticed within twice this time. */
  int KEEP_ALIVE_SECONDS = 10;

  record Login(String user, byte[] password) {}

  /** A message from the broker, which sends it again unless it is acknowledged or of QoS 0. */
  record Arrival(
      MqttTopic topic,
      byte[] payload,
      boolean isRetained,
      boolean isQos0,
      Runnable acknowledgement) {}

  /** Every message, also those of subscriptions that the session already has. */
  Flowable<Arrival> arrivals();

  /** Says whether the broker had a session to resume. */
  Single<Boolean> connect(boolean lastingSession, Optional<Login> login);

  Completable subscribe(MqttTopicFilter filter);

  Completable unsubscribe(MqttTopicFilter filter);

  Completable publish(MqttTopic topic, byte[] payload, boolean retain);

  Completable disconnect();
}
