package dev.tufa.connectors.mqtt;

import com.hivemq.client.mqtt.MqttClientBuilder;
import com.hivemq.client.mqtt.datatypes.MqttTopic;
import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import com.hivemq.client.mqtt.exceptions.ConnectionFailedException;
import com.hivemq.client.mqtt.lifecycle.MqttClientDisconnectedContext;
import com.hivemq.client.mqtt.lifecycle.MqttDisconnectSource;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5DisconnectException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import com.hivemq.client.mqtt.mqtt5.message.disconnect.Mqtt5DisconnectReasonCode;
import dev.tufa.streaming.work.Daemons;
import io.reactivex.Completable;
import io.reactivex.disposables.CompositeDisposable;
import io.reactivex.functions.Consumer;
import io.reactivex.schedulers.Schedulers;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a broker, which is never made again. It has a network thread of its own, so a
 * receiver may block that to hold the broker back.
 */
final class MqttLink implements AutoCloseable {
  static final int TIMEOUT_SECONDS = 10;

  private static final ThreadFactory THREADS = Daemons.named("tufa-mqtt");
  private static final int GOODBYE_SECONDS = 1;

  private final Protocol protocol;
  private final String url;
  private final Wire wire = new Wire();
  private final CompletableFuture<Boolean> connected = new CompletableFuture<>();
  private final CompositeDisposable flows = new CompositeDisposable();
  private final Queue<CompletableFuture<?>> unanswered = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Throwable loss;
  private volatile boolean brokeMqtt5;

  MqttLink(MqttClientBuilder client, boolean mqtt5, String url) {
    this.url = url;
    MqttClientBuilder own =
        client
            .executorConfig()
            // The library shares threads among the clients that have the same executor.
            .nettyExecutor(this::startThread)
            .nettyThreads(1)
            .applicationScheduler(Schedulers.from(Runnable::run))
            .applyExecutorConfig()
            .addDisconnectedListener(this::lose);
    protocol =
        mqtt5
            ? new Mqtt5Protocol(own.useMqttVersion5().buildRx())
            : new Mqtt3Protocol(own.useMqttVersion3().buildRx());
  }

  private void startThread(Runnable loop) {
    THREADS.newThread(loop).start();
  }

  void connect(Optional<Protocol.Login> login, @Nullable Consumer<Protocol.Arrival> receiver)
      throws IOException, InterruptedException {
    if (receiver != null) {
      flows.add(protocol.arrivals().subscribe(receiver, sessionEnd -> {}));
    }
    var unused =
        protocol
            .connect(receiver != null, login)
            .doOnSuccess(
                resumed -> {
                  if (receiver != null) {
                    wire.attach();
                  }
                })
            .subscribe(connected::complete, connected::completeExceptionally);
    try {
      connected.get();
    } catch (ExecutionException e) {
      throw failure("Cannot connect to " + url, e);
    }
  }

  /** Whether the broker had a session for us. */
  boolean resumed() {
    return connected.join();
  }

  Future<?> subscribe(MqttTopicFilter filter) {
    return ask(protocol.subscribe(filter));
  }

  Future<?> unsubscribe(MqttTopicFilter filter) {
    return ask(protocol.unsubscribe(filter));
  }

  Future<?> publish(MqttTopic topic, byte[] payload, boolean retain) {
    return ask(protocol.publish(topic, payload, retain));
  }

  /** The library would keep a request for the next connection. Ours fail with this one. */
  private Future<?> ask(Completable request) {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    unanswered.removeIf(Future::isDone);
    unanswered.add(answer);
    Throwable lost = loss;
    if (lost != null) {
      return CompletableFuture.failedFuture(lost);
    }
    var flow = request.subscribe(() -> answer.complete(true), answer::completeExceptionally);
    flows.add(flow);
    // One that fails with the link stays until closing: it keeps alive the thread that the rest
    // need.
    return answer.whenComplete(
        (done, failure) -> {
          if (!isLost()) {
            flows.delete(flow);
          }
        });
  }

  /** Waits for the broker's answer. A failure's message begins with {@code what}. */
  static void await(Future<?> answer, String what) throws IOException, InterruptedException {
    try {
      answer.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw failure(what, e);
    } catch (TimeoutException e) {
      throw new IOException(what + ": the broker does not answer.");
    }
  }

  private static IOException failure(String what, ExecutionException failure) {
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    // That wrapper's message is only its cause's class and message.
    return failure(
        what,
        cause instanceof ConnectionFailedException
            ? Objects.requireNonNullElse(cause.getCause(), cause)
            : cause);
  }

  private static IOException failure(String what, Throwable cause) {
    return new IOException(what + ": " + wordsOf(cause), cause);
  }

  /** The library's message, with the broker's reason where it leaves that out. */
  private static String wordsOf(Throwable failure) {
    Object reason = null;
    if (failure instanceof Mqtt5PubAckException e) {
      reason = e.getMqttMessage().getReasonCode();
    } else if (failure instanceof Mqtt5SubAckException e) {
      reason = e.getMqttMessage().getReasonCodes().get(0);
    } else if (failure instanceof Mqtt5DisconnectException e) {
      reason = e.getMqttMessage().getReasonCode();
    }
    return failure.getMessage() + (reason == null ? "" : " (" + reason + ")");
  }

  private void lose(MqttClientDisconnectedContext context) {
    brokeMqtt5 =
        context.getSource() == MqttDisconnectSource.CLIENT
            && context.getCause() instanceof Mqtt5DisconnectException e
            && e.getMqttMessage().getReasonCode() != Mqtt5DisconnectReasonCode.KEEP_ALIVE_TIMEOUT;
    loss = context.getCause();
    unanswered.forEach(answer -> answer.completeExceptionally(context.getCause()));
  }

  /** Whether the link ended because the broker sent what MQTT 5 does not allow. */
  boolean brokeMqtt5() {
    return brokeMqtt5;
  }

  /** Says so if the broker may be gone, though the link is not lost yet. */
  @Nullable String doubt() {
    return wire.isUnanswered() ? "The broker at " + url + " does not answer." : null;
  }

  boolean isLost() {
    return loss != null;
  }

  void requireConnected() throws IOException {
    Throwable lost = loss;
    if (lost != null) {
      throw failure("Lost the broker at " + url, lost);
    }
  }

  /** An attempt to connect cannot be given up, so one that is under way is left when it ends. */
  @Override
  public void close() {
    CompletableFuture<Boolean> left = new CompletableFuture<>();
    var unused = connected.whenComplete((resumed, failure) -> leave(left));
    if (connected.isDone()) {
      left.completeOnTimeout(false, GOODBYE_SECONDS, TimeUnit.SECONDS).join();
    }
  }

  private void leave(CompletableFuture<Boolean> left) {
    var unused =
        protocol
            .disconnect()
            .onErrorComplete()
            .subscribe(
                () -> {
                  // No sooner: the library acknowledges by itself a message that nobody wants.
                  flows.dispose();
                  left.complete(true);
                });
  }
}
