package dev.tufa.connectors.mqtt;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import com.hivemq.client.mqtt.mqtt5.Mqtt5RxClient;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5Connect;
import com.hivemq.client.mqtt.mqtt5.message.connect.Mqtt5ConnectBuilder;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import io.reactivex.Completable;
import io.reactivex.Flowable;
import io.reactivex.Single;
import java.util.Optional;

/** MQTT 5, in which a client can let many messages await acknowledgement, and so share a commit. */
record Mqtt5Protocol(Mqtt5RxClient client) implements Protocol {
  /** One below the default, which is left unsaid, and for which Mosquitto takes its own 20. */
  private static final int RECEIVE_MAXIMUM = 65_534;

  @Override
  public Flowable<Arrival> arrivals() {
    return client
        .publishes(MqttGlobalPublishFilter.ALL, true)
        .map(
            m ->
                new Arrival(
                    m.getTopic(),
                    m.getPayloadAsBytes(),
                    m.isRetain(),
                    m.getQos() == MqttQos.AT_MOST_ONCE,
                    m::acknowledge));
  }

  @Override
  public Single<Boolean> connect(boolean lastingSession, Optional<Login> login) {
    Mqtt5ConnectBuilder connect =
        Mqtt5Connect.builder()
            .keepAlive(KEEP_ALIVE_SECONDS)
            .cleanStart(!lastingSession)
            .sessionExpiryInterval(lastingSession ? Mqtt5Connect.NO_SESSION_EXPIRY : 0)
            .restrictions()
            .receiveMaximum(RECEIVE_MAXIMUM)
            .sendTopicAliasMaximum(0)
            .applyRestrictions();
    if (login.isPresent()) {
      var user = connect.simpleAuth().username(login.get().user());
      byte[] password = login.get().password();
      connect = (password.length == 0 ? user : user.password(password)).applySimpleAuth();
    }
    return client.connect(connect.build()).map(Mqtt5ConnAck::isSessionPresent);
  }

  @Override
  public Completable subscribe(MqttTopicFilter filter) {
    return client
        .subscribeWith()
        .topicFilter(filter)
        .qos(MqttQos.AT_LEAST_ONCE)
        .applySubscribe()
        .ignoreElement();
  }

  @Override
  public Completable unsubscribe(MqttTopicFilter filter) {
    return client.unsubscribeWith().topicFilter(filter).applyUnsubscribe().ignoreElement();
  }

  @Override
  public Completable publish(MqttTopic topic, byte[] payload, boolean retain) {
    Mqtt5Publish message =
        Mqtt5Publish.builder()
            .topic(topic)
            .qos(MqttQos.AT_LEAST_ONCE)
            .payload(payload)
            .retain(retain)
            .build();
    return client
        .publish(Flowable.just(message))
        .flatMapCompletable(
            sent -> sent.getError().map(Completable::error).orElse(Completable.complete()));
  }

  @Override
  public Completable disconnect() {
    return client.disconnect();
  }
}
