package dev.tufa.connectors.mqtt;

import com.google.common.base.Ascii;
import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.exceptions.MqttEncodeException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.message.publish.puback.Mqtt5PubAckReasonCode;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.notify.Body;
import dev.tufa.connectors.notify.Channel;
import dev.tufa.connectors.sink.SinkSetup;
import dev.tufa.connectors.worker.Refusal;
import dev.tufa.formats.text.Settings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Publishes each notice at QoS 1. It counts as delivered once the broker has acknowledged it. */
public final class MqttChannel implements Channel {
  /** Published without waiting for each other. The library would block at 64. */
  private static final int IN_FLIGHT = 50;

  private static final int HANG_UPS = 3;
  private static final int SHOWN_TOPIC_CHARS = 100;

  private final MqttBroker broker;
  private final TopicTemplate topic;
  private final Body body;
  private final boolean retain;

  /** Those that the broker took of a group in which it refused another. They are offered again. */
  private final Set<Notice> taken = Collections.newSetFromMap(new IdentityHashMap<>());

  private @Nullable MqttLink link;

  public MqttChannel(SinkSetup setup) {
    Settings options = setup.options();
    broker = new MqttBroker(setup.id(), options, setup.files());
    topic = new TopicTemplate(options, setup.subject().names());
    boolean isText = options.choice("format", "json", "text").equals("text");
    if (isText) {
      options.required("body");
    }
    body = Body.of(setup, isText ? "text/plain" : "application/json");
    retain = options.flag("retain", false);
  }

  @Override
  public String address() {
    return broker.url() + " " + topic;
  }

  @Override
  public String identity() {
    return address() + " " + receiver();
  }

  /** Retained messages are a state, which should show the incidents that were open before. */
  @Override
  public Receiver receiver() {
    return retain ? Receiver.INCIDENTS : body.receiver();
  }

  @Override
  public int fit(List<Notice> notices) {
    return Math.min(notices.size(), IN_FLIGHT);
  }

  private record Sent(Notice notice, MqttTopic topic, Future<?> answer) {}

  @Override
  public synchronized String send(List<Notice> notices, String id)
      throws IOException, InterruptedException {
    publish(notices, retain);
    return "";
  }

  /** The sample is not retained, since it would stay among the real ones. */
  @Override
  public synchronized String test(Notice sample, String id)
      throws IOException, InterruptedException {
    publish(List.of(sample), false);
    return "The broker has acknowledged a message to '" + topic.of(sample) + "'.";
  }

  /**
   * Many brokers refuse a message by hanging up. That is told from a bad network by its happening
   * to one message on several new connections in a row.
   */
  private void publish(List<Notice> notices, boolean retained)
      throws IOException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      MqttLink open = link();
      try {
        publish(notices, retained, open);
        return;
      } catch (IOException e) {
        if (e instanceof Refusal || !open.isLost()) {
          throw e;
        } else if (notices.size() > 1 || attempt == HANG_UPS) {
          throw new Refusal.OfContent(
              "The broker hangs up on the message, as for one that is too large or not allowed. "
                  + e.getMessage());
        }
      }
    }
  }

  private void publish(List<Notice> notices, boolean retained, MqttLink open)
      throws IOException, InterruptedException {
    List<Sent> sent = new ArrayList<>();
    Refusal.OfContent refusal = null;
    for (Notice notice : notices) {
      if (!taken.contains(notice)) {
        try {
          MqttTopic to = topic.of(notice);
          byte[] payload = body.text(notice).getBytes(StandardCharsets.UTF_8);
          sent.add(new Sent(notice, to, open.publish(to, payload, retained)));
        } catch (Refusal.OfContent e) {
          refusal = e;
        }
      }
    }
    for (Sent each : sent) {
      try {
        MqttLink.await(
            each.answer,
            "Cannot publish to '%s' at %s"
                .formatted(
                    Ascii.truncate(each.topic.toString(), SHOWN_TOPIC_CHARS, "..."), broker.url()));
        taken.add(each.notice);
      } catch (IOException e) {
        if (!faultsMessage(e.getCause())) {
          throw e;
        }
        refusal = new Refusal.OfContent(String.valueOf(e.getMessage()));
      }
    }
    if (refusal != null) {
      throw refusal;
    }
    notices.forEach(taken::remove);
  }

  private static boolean faultsMessage(@Nullable Throwable failure) {
    return failure instanceof MqttEncodeException
        || (failure instanceof Mqtt5PubAckException answer
            && answer.getMqttMessage().getReasonCode() != Mqtt5PubAckReasonCode.QUOTA_EXCEEDED);
  }

  private MqttLink link() throws IOException, InterruptedException {
    if (link != null && link.isLost()) {
      link.close();
      link = null;
    }
    if (link == null) {
      link = broker.connect(null);
    }
    return link;
  }

  @Override
  public synchronized void disconnect() {
    taken.clear();
    if (link != null) {
      link.close();
      link = null;
    }
  }
}
