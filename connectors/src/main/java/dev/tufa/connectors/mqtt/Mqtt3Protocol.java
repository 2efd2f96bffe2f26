package dev.tufa.connectors.mqtt;

import com.hivemq.client.mqtt.MqttGlobalPublishFilter;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import com.hivemq.client.mqtt.mqtt3.Mqtt3RxClient;
import com.hivemq.client.mqtt.mqtt3.message.connect.Mqtt3Connect;
import com.hivemq.client.mqtt.mqtt3.message.connect.Mqtt3ConnectBuilder;
import com.hivemq.client.mqtt.mqtt3.message.connect.connack.Mqtt3ConnAck;
import com.hivemq.client.mqtt.mqtt3.message.publish.Mqtt3Publish;
import io.reactivex.Completable;
import io.reactivex.Flowable;
import io.reactivex.Single;
import java.util.Optional;

/** MQTT 3.1.1. The broker alone decides how many messages may await acknowledgement. */
record Mqtt3Protocol(Mqtt3RxClient client) implements Protocol {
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
    Mqtt3ConnectBuilder connect =
        Mqtt3Connect.builder().keepAlive(KEEP_ALIVE_SECONDS).cleanSession(!lastingSession);
    if (login.isPresent()) {
      var user = connect.simpleAuth().username(login.get().user());
      byte[] password = login.get().password();
      connect = (password.length == 0 ? user : user.password(password)).applySimpleAuth();
    }
    return client.connect(connect.build()).map(Mqtt3ConnAck::isSessionPresent);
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
    return client.unsubscribeWith().topicFilter(filter).applyUnsubscribe();
  }

  @Override
  public Completable publish(MqttTopic topic, byte[] payload, boolean retain) {
    Mqtt3Publish message =
        Mqtt3Publish.builder()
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
