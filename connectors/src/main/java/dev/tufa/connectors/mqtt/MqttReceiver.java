package dev.tufa.connectors.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import dev.tufa.connectors.mqtt.Protocol.Arrival;
import dev.tufa.connectors.source.Intake;
import dev.tufa.connectors.source.Messages;
import dev.tufa.connectors.source.NameParts;
import dev.tufa.connectors.source.Source;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.formats.text.MessageDecoder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An open MQTT source. A mark says which filter the broker's session holds. */
@SuppressWarnings("NullAway.Init") // The link is made in subscribe.
final class MqttReceiver implements Source.Receiver {
  private static final long ANSWER_POLL_MILLIS = 5;

  private final MqttTopicFilter filter;
  private final Messages messages;
  private final NameParts parts;
  private final int topicColumn;
  private final Intake intake;
  private final MessageDecoder decoder;
  private final Arrivals arrivals = new Arrivals();

  /** Brokers give other meanings to some filters that start with a dollar sign. */
  private final boolean checksTopics;

  private MqttLink link;

  /** The filter that the session held before this link, whose retained messages it has seen. */
  private @Nullable MqttTopicFilter held;

  MqttReceiver(
      MqttTopicFilter filter, Messages messages, NameParts parts, int topicColumn, Intake intake) {
    this.parts = parts;
    this.filter = filter;
    this.messages = messages;
    this.topicColumn = topicColumn;
    this.intake = intake;
    decoder = messages.newDecoder();
    checksTopics = filter.isShared() || !filter.toString().startsWith("$");
  }

  /** {@code heldByDefault} says that a session with no mark holds this very filter. */
  void subscribe(MqttBroker broker, boolean heldByDefault)
      throws IOException, InterruptedException {
    String mark =
        "mqtt/" + UUID.nameUUIDFromBytes(broker.session().getBytes(StandardCharsets.UTF_8));
    String noted = intake.mark(mark);
    link = broker.connect(arrivals::add);
    if (link.resumed()) {
      held = noted != null ? MqttTopicFilter.of(noted) : heldByDefault ? filter : null;
    }
    // In this order, a topic that both filters match has no gap.
    receiveUntil(link.subscribe(filter), "Cannot subscribe to '" + filter + "'");
    MqttTopicFilter old = held;
    if (old != null && !old.equals(filter)) {
      receiveUntil(link.unsubscribe(old), "Cannot unsubscribe from '" + old + "'");
    }
    if (!filter.toString().equals(noted)) {
      intake.commit(Map.of(mark, filter.toString()));
    }
  }

  /** The answer comes behind the messages that the broker has kept, which may fill the queue. */
  private void receiveUntil(Future<?> answer, String what)
      throws IOException, InterruptedException {
    long idleMillis = 0;
    while (!answer.isDone() && idleMillis < TimeUnit.SECONDS.toMillis(MqttLink.TIMEOUT_SECONDS)) {
      idleMillis += receive(ANSWER_POLL_MILLIS) ? 0 : ANSWER_POLL_MILLIS;
    }
    MqttLink.await(answer, what);
  }

  @Override
  public void receive() throws InterruptedException, IOException {
    receive(Worker.POLL_MILLIS);
  }

  private boolean receive(long waitMillis) throws InterruptedException, IOException {
    List<Arrival> batch = arrivals.take(waitMillis);
    boolean lost = link.isLost();
    messages.stamp(decoder, System.currentTimeMillis());
    for (Arrival arrival : batch) {
      // After a loss the broker sends again whatever is not acknowledged, but nothing of QoS 0.
      if (!lost || arrival.isQos0()) {
        decode(arrival);
      }
    }
    intake.commit(Map.of());
    if (!lost) {
      batch.forEach(arrival -> arrival.acknowledgement().run());
    } else if (arrivals.isEmpty()) {
      link.requireConnected();
    }
    return !batch.isEmpty();
  }

  private void decode(Arrival arrival) {
    byte[] payload = arrival.payload();
    if ((checksTopics && !filter.matches(arrival.topic()))
        || (parts.hasColumns() && !parts.fill(decoder, arrival.topic().toString()))) {
      intake.reject(
          MessageDecoder.excerpt(payload, 0, payload.length),
          "Its topic '%s' does not match '%s': the broker sent it for an earlier subscription. If more come, choose another client_id."
              .formatted(arrival.topic(), filter));
    } else if (!(arrival.isRetained() && hasSeenRetained(arrival))) {
      if (topicColumn >= 0) {
        decoder.setFallback(topicColumn, arrival.topic().toString());
      }
      messages.decode(decoder, payload, payload.length, intake.rows(), intake);
    }
  }

  /** Every subscription replays the retained messages. */
  private boolean hasSeenRetained(Arrival arrival) {
    return held != null && (held.equals(filter) || held.matches(arrival.topic()));
  }

  @Override
  public boolean isCaughtUp() {
    return shortfall() == null;
  }

  @Override
  public @Nullable String shortfall() {
    return link.doubt();
  }

  @Override
  public void close() {
    arrivals.close();
    if (link != null) {
      link.close();
    }
  }
}
