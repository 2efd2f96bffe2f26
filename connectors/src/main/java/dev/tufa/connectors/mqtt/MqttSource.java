package dev.tufa.connectors.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import dev.tufa.connectors.source.Intake;
import dev.tufa.connectors.source.Messages;
import dev.tufa.connectors.source.NameParts;
import dev.tufa.connectors.source.Source;
import dev.tufa.formats.text.Settings;
import java.io.IOException;
import java.util.Objects;

/**
 * Subscribes to an MQTT broker with a lasting session, and acknowledges a message only once its
 * rows are stored. So the broker keeps what is sent at QoS 1 while we are away or behind.
 */
public final class MqttSource implements Source {
  private final MqttBroker broker;
  private final MqttTopicFilter filter;
  private final NameParts parts;
  private final int topicColumn;
  private final Messages messages;
  private final boolean beganOnMqtt3;

  /**
   * @param beganOnMqtt3 whether its session is from data of format 1, which has no note of the
   *     filter
   */
  public MqttSource(MqttBroker broker, boolean beganOnMqtt3, Settings options, Messages messages) {
    this.messages = messages;
    this.beganOnMqtt3 = beganOnMqtt3;
    this.broker = broker;
    if (beganOnMqtt3) {
      broker.preferMqtt3();
    }
    // A message comes without the prefix of a shared subscription.
    parts = messages.nameParts(options.required("topic").replaceFirst("^\\$share/[^/]+/", ""));
    if (!beganOnMqtt3) {
      parts.check(options, "topic"); // Braces were plain characters then.
    }
    filter =
        Objects.requireNonNull(
            options.parsed(
                "topic",
                "a topic or a filter such as 'tanks/+/readings'",
                topic -> MqttTopicFilter.of(messages.nameParts(topic).filter())));
    topicColumn = messages.column(options, "topic_column");
  }

  @Override
  public String address() {
    return broker.url() + " " + filter;
  }

  @Override
  public Receiver open(Intake intake) throws IOException, InterruptedException {
    MqttReceiver receiver = new MqttReceiver(filter, messages, parts, topicColumn, intake);
    try {
      receiver.subscribe(broker, beganOnMqtt3);
      return receiver;
    } catch (IOException | InterruptedException | RuntimeException e) {
      receiver.close();
      throw e;
    }
  }
}
