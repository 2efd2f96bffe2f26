package dev.tufa.connectors.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import dev.tufa.adapter.format.MessageDecoder;
import dev.tufa.connectors.mqtt.Protocol.Arrival;
import dev.tufa.connectors.source.Intake;
import dev.tufa.connectors.source.Messages;
import dev.tufa.connectors.source.Source;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.streaming.batch.Batch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An open MQTT source. A mark says which filter the broker's session holds. */
@SuppressWarnings("NullAway.Init") // The link is made in subscribe.
final class MqttReceiver implements Source.Receiver {
  private static final int QUEUE_BYTES = 32 << 20;
  private static final int MESSAGE_OVERHEAD_BYTES = 200;
  private static final long ANSWER_POLL_MILLIS = 5;

  /**
   * While messages come without a break, a moment's wait saves many small commits. It would only
   * idle a broker that lets few messages await acknowledgement.
   */
  private static final long GATHER_MILLIS = 2;

  private static final int NARROW_WINDOW = 128;
  private static final int WORTH_A_COMMIT = 1024;

  private final MqttTopicFilter filter;
  private final Messages messages;
  private final int topicColumn;
  private final Intake intake;
  private final MessageDecoder decoder;
  private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
  private final Semaphore room = new Semaphore(QUEUE_BYTES);

  /** Brokers give other meanings to some filters that start with a dollar sign. */
  private final boolean checksTopics;

  private MqttLink link;

  /** The filter that the session held before this link, whose retained messages it has seen. */
  private @Nullable MqttTopicFilter held;

  private int widestBatch;
  private volatile boolean closed;

  MqttReceiver(MqttTopicFilter filter, Messages messages, int topicColumn, Intake intake) {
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
    link = broker.connect(this::arrive);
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

  private static int weight(Arrival arrival) {
    return Math.min(QUEUE_BYTES, arrival.payload().length + MESSAGE_OVERHEAD_BYTES);
  }

  /** Runs on the network thread. While it waits for room, nothing more is read from the broker. */
  private void arrive(Arrival arrival) {
    room.acquireUninterruptibly(weight(arrival));
    if (closed) {
      room.release(weight(arrival));
    } else {
      arrivals.add(arrival);
    }
  }

  @Override
  public void receive() throws InterruptedException, IOException {
    receive(Worker.POLL_MILLIS);
  }

  private boolean receive(long waitMillis) throws InterruptedException, IOException {
    if (widestBatch > NARROW_WINDOW && !arrivals.isEmpty() && arrivals.size() < WORTH_A_COMMIT) {
      Thread.sleep(GATHER_MILLIS);
    }
    List<Arrival> taken = new ArrayList<>();
    Arrival next = arrivals.poll(waitMillis, TimeUnit.MILLISECONDS);
    messages.stamp(decoder, System.currentTimeMillis());
    while (next != null && !link.isLost()) {
      taken.add(next);
      decode(next);
      next =
          intake.rows().isFull() || taken.size() == Batch.PREFERRED_ROWS ? null : arrivals.poll();
    }
    // After a loss the broker sends again whatever is not acknowledged, but nothing of QoS 0.
    for (; next != null; next = arrivals.poll()) {
      if (next.isQos0()) {
        decode(next);
      }
    }
    intake.commit(Map.of());
    widestBatch = Math.max(widestBatch, taken.size());
    for (Arrival arrival : taken) {
      arrival.acknowledgement().run();
    }
    room.release(taken.stream().mapToInt(MqttReceiver::weight).sum());
    if (link.isLost() && arrivals.isEmpty()) {
      link.requireConnected();
    }
    return !taken.isEmpty();
  }

  private void decode(Arrival arrival) {
    byte[] payload = arrival.payload();
    if (checksTopics && !filter.matches(arrival.topic())) {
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
    return !link.isDoubtful();
  }

  @Override
  public void close() {
    closed = true;
    room.release(QUEUE_BYTES);
    if (link != null) {
      link.close();
    }
  }
}
