package dev.tufa.connectors.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks the brokers about one topic. Unlike a producer, it never makes the topic by asking. */
final class TopicAdmin implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = (int) KafkaOptions.TIMEOUT.toMillis();

  private final KafkaOptions kafka;
  private final String verb;
  private final Admin admin;

  /** {@code verb} is what cannot be done with the topic when a question fails. */
  TopicAdmin(KafkaOptions kafka, String verb) {
    this.kafka = kafka;
    this.verb = verb;
    admin = kafka.open(() -> Admin.create(kafka.client()));
  }

  Future<TopicDescription> describe() {
    DescribeTopicsOptions limit = new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS);
    return requireNonNull(
        admin.describeTopics(List.of(kafka.topic()), limit).topicNameValues().get(kafka.topic()));
  }

  /** With the brokers' default partitions and replicas. */
  Future<?> create() {
    NewTopic topic = new NewTopic(kafka.topic(), Optional.empty(), Optional.empty());
    return admin
        .createTopics(List.of(topic), new CreateTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
        .all();
  }

  /** The answer, or a failure that says why there is none. */
  @CanIgnoreReturnValue
  <T> T await(Future<T> asked) throws InterruptedException {
    try {
      return asked.get();
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      String reason = cause.getMessage();
      if (cause instanceof UnknownTopicOrPartitionException) {
        reason = "the topic does not exist yet." + nearestTopic();
      } else if (cause instanceof TimeoutException) {
        reason = "no broker answers.";
      }
      throw new TufaException(
          ErrorCode.CONNECTION,
          "Cannot %s '%s' at %s: %s".formatted(verb, kafka.topic(), kafka.brokers(), reason),
          cause);
    }
  }

  static boolean saysAbsent(TufaException failure) {
    return failure.getCause() instanceof UnknownTopicOrPartitionException;
  }

  private String nearestTopic() throws InterruptedException {
    try {
      return ClientSettings.didYouMean(
          kafka.topic(),
          admin.listTopics(new ListTopicsOptions().timeoutMs(TIMEOUT_MILLIS)).names().get());
    } catch (ExecutionException e) {
      return "";
    }
  }

  /** The most bytes that the topic takes at once, if the brokers let us know. */
  OptionalInt maxMessageBytes() throws InterruptedException {
    ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, kafka.topic());
    try {
      ConfigEntry limit =
          requireNonNull(
                  admin
                      .describeConfigs(
                          List.of(topic), new DescribeConfigsOptions().timeoutMs(TIMEOUT_MILLIS))
                      .all()
                      .get()
                      .get(topic))
              .get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
      return limit == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(limit.value()));
    } catch (ExecutionException e) {
      return OptionalInt.empty();
    }
  }

  /** Where each partition ends now. One whose leader is down does not hold up the others. */
  Map<Integer, CompletableFuture<Long>> ends(Collection<Integer> partitions) {
    ListOffsetsResult ends =
        admin.listOffsets(
            partitions.stream().collect(toMap(this::partition, each -> OffsetSpec.latest())));
    return partitions.stream()
        .collect(
            toMap(
                each -> each,
                each ->
                    ends.partitionResult(partition(each))
                        .thenApply(ListOffsetsResult.ListOffsetsResultInfo::offset)
                        .toCompletionStage()
                        .toCompletableFuture()));
  }

  TopicPartition partition(int number) {
    return new TopicPartition(kafka.topic(), number);
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
