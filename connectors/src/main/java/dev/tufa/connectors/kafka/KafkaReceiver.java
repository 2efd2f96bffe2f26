package dev.tufa.connectors.kafka;

import static java.util.Objects.requireNonNull;

import dev.tufa.connectors.source.Intake;
import dev.tufa.connectors.source.Source;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.jspecify.annotations.Nullable;

/**
 * An open Kafka source. Its marks carry the topic's id, so a topic that is deleted and made again
 * is read from its start. They never pass a message that still waits in the merge.
 */
@SuppressWarnings("NullAway.Init") // The consumer is sized in start, by the partitions.
final class KafkaReceiver implements Source.Receiver {
  /** A consumer alone would not tell that brokers are down, or that there are new partitions. */
  private static final long CHECK_EVERY_MILLIS = 1_000;

  /** The partitions share this for their lookahead. Up to three times as much waits in all. */
  private static final int LOOKAHEAD_BYTES = 32 << 20;

  private static final int LEAST_LOOKAHEAD_BYTES = 64 << 10;
  private static final int MOST_LOOKAHEAD_BYTES = 1 << 20;

  /** A fetch of only idle partitions keeps back the next, which others may be waiting for. */
  private static final int FETCH_WAIT_MILLIS = 100;

  private static final String STARTED = "started";

  private final KafkaOptions kafka;
  private final RecordDecoder decoder;
  private final boolean merges;
  private final Intake intake;
  private final IntPredicate share;
  private final TopicAdmin admin;
  private KafkaConsumer<byte[], byte[]> consumer;
  private TimeMerge merge;
  private String topicId;
  private List<Integer> leaderless = List.of();
  private @Nullable Future<TopicDescription> check;
  private long checkedMillis;

  KafkaReceiver(
      KafkaOptions kafka,
      RecordDecoder decoder,
      boolean merges,
      Intake intake,
      IntPredicate share) {
    this.kafka = kafka;
    this.decoder = decoder;
    this.merges = merges;
    this.intake = intake;
    this.share = share;
    admin = new TopicAdmin(kafka, "read");
  }

  private static long steadyMillis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  void start(boolean fromLatest) throws InterruptedException {
    TopicDescription topic = await(admin.describe());
    topicId = topic.topicId().toString();
    int lookahead =
        Math.max(
            LEAST_LOOKAHEAD_BYTES,
            Math.min(MOST_LOOKAHEAD_BYTES, LOOKAHEAD_BYTES / topic.partitions().size()));
    merge = new TimeMerge(merges, lookahead, admin::ends);
    Map<String, Object> settings = kafka.consumer();
    settings.putIfAbsent(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, lookahead);
    settings.putIfAbsent(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, FETCH_WAIT_MILLIS);
    consumer = kafka.open(() -> new KafkaConsumer<>(settings));
    assign(topic, fromLatest && intake.mark(startedMark()) == null);
  }

  private TopicDescription await(Future<TopicDescription> asked) throws InterruptedException {
    try {
      return admin.await(asked);
    } catch (TufaException e) {
      if (TopicAdmin.saysAbsent(e)) {
        // Whatever a topic that is yet to be made will hold comes after "latest".
        intake.commit(Map.of(startedMark(), "true"));
      }
      throw e;
    } finally {
      checkedMillis = steadyMillis();
    }
  }

  /** Takes on any partitions that are new. */
  private void assign(TopicDescription topic, boolean fromLatest) {
    if (!topic.topicId().toString().equals(topicId)) {
      throw new TufaException(
          ErrorCode.CONNECTION,
          "The topic '%s' was deleted and made again. It is read from its start."
              .formatted(kafka.topic()));
    }
    List<TopicPartition> all =
        topic.partitions().stream()
            .filter(p -> share.test(p.partition()))
            .map(p -> admin.partition(p.partition()))
            .toList();
    leaderless =
        topic.partitions().stream()
            .filter(p -> share.test(p.partition()) && (p.leader() == null || p.leader().isEmpty()))
            .map(TopicPartitionInfo::partition)
            .toList();
    Set<TopicPartition> added = new HashSet<>(all);
    added.removeAll(consumer.assignment());
    if (added.isEmpty()) {
      return;
    }
    consumer.assign(all);
    List<TopicPartition> unread =
        added.stream().filter(p -> intake.mark(markOf(p.partition())) == null).toList();
    Map<String, String> marks = new HashMap<>(Map.of(startedMark(), "true"));
    rangesOf(unread)
        .forEach(
            (partition, range) ->
                marks.put(
                    markOf(partition.partition()),
                    Long.toString(fromLatest ? range.end : range.start)));
    intake.commit(marks);
    for (TopicPartition partition : added) {
      long offset = Long.parseLong(requireNonNull(intake.mark(markOf(partition.partition()))));
      consumer.seek(partition, offset);
      merge.add(partition.partition(), offset);
    }
  }

  private record Range(long start, long end) {}

  /** The ends are asked for last: the consumer reckons its lag from whichever answer came last. */
  private Map<TopicPartition, Range> rangesOf(Collection<TopicPartition> partitions) {
    Map<TopicPartition, Long> starts = consumer.beginningOffsets(partitions, KafkaOptions.TIMEOUT);
    Map<TopicPartition, Range> ranges = new HashMap<>();
    consumer
        .endOffsets(partitions, KafkaOptions.TIMEOUT)
        .forEach(
            (partition, end) ->
                ranges.put(partition, new Range(requireNonNull(starts.get(partition)), end)));
    return ranges;
  }

  private String startedMark() {
    return kafka.topic() + "/" + STARTED;
  }

  private String markOf(int partition) {
    return topicId + "/" + partition;
  }

  @Override
  public void receive() throws InterruptedException {
    checkTopic();
    if (merge.lanes().isEmpty()) {
      Thread.sleep(Worker.POLL_MILLIS);
      return;
    }
    if (!merge.isReady()) {
      try {
        poll();
      } catch (OffsetOutOfRangeException e) {
        skipLost(e.offsetOutOfRangePartitions());
      }
    }
    Map<String, String> marks = new HashMap<>();
    merge.drain(intake).forEach((partition, next) -> marks.put(markOf(partition), next.toString()));
    intake.beginCommit(marks);
  }

  private void checkTopic() throws InterruptedException {
    if (check != null && check.isDone()) {
      assign(await(check), false);
      check = null;
    } else if (check == null && steadyMillis() - checkedMillis > CHECK_EVERY_MILLIS) {
      checkedMillis = steadyMillis();
      check = admin.describe();
    }
  }

  private void poll() {
    for (TimeMerge.Lane lane : merge.lanes()) {
      Set<TopicPartition> partition = Set.of(admin.partition(lane.partition));
      if (lane.isFull()) {
        consumer.pause(partition);
      } else {
        consumer.resume(partition);
      }
    }
    long began = steadyMillis();
    ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(FETCH_WAIT_MILLIS));
    merge.listened(began, steadyMillis());
    for (TimeMerge.Lane lane : merge.lanes()) {
      TopicPartition partition = admin.partition(lane.partition);
      List<ConsumerRecord<byte[], byte[]>> brought = records.records(partition);
      OffsetAndMetadata next = records.nextOffsets().get(partition);
      // Decoded in the intake's own builder, rows share its dictionaries, and are cheap to copy.
      lane.polled(
          brought.isEmpty() ? null : decoder.decode(brought, intake.rows()),
          next == null ? lane.position() : next.offset(),
          consumer.currentLag(partition));
    }
  }

  /** Goes on from the nearest offset that Kafka still has, and tells the user of the gap. */
  private void skipLost(Map<TopicPartition, Long> wanted) throws InterruptedException {
    assign(await(admin.describe()), false);
    rangesOf(wanted.keySet())
        .forEach(
            (partition, range) -> {
              long offset = requireNonNull(wanted.get(partition));
              long nearest = Math.max(range.start, Math.min(offset, range.end));
              intake.reject(
                  "Partition " + partition,
                  "Kafka no longer has offset %d. Reading goes on at %d."
                      .formatted(offset, nearest));
              consumer.seek(partition, nearest);
              merge.lane(partition.partition()).moveTo(nearest);
            });
  }

  @Override
  public Long lag() {
    return merge.lag();
  }

  @Override
  public @Nullable String shortfall() {
    List<Integer> down =
        merge.lanes().stream()
            .filter(lane -> lane.isStalled() || leaderless.contains(lane.partition))
            .map(lane -> lane.partition)
            .toList();
    return down.isEmpty()
        ? null
        : "Kafka gives nothing of the partitions %s of '%s'. Any others are read on, so these may come late."
            .formatted(down, kafka.topic());
  }

  /** While the brokers are slow to answer a check, they may be gone, and messages may wait. */
  @Override
  public boolean isCaughtUp() {
    boolean unanswered =
        check != null && !check.isDone() && steadyMillis() - checkedMillis > CHECK_EVERY_MILLIS;
    return merge.isCaughtUp() && leaderless.isEmpty() && !unanswered;
  }

  @Override
  public void close() {
    try (admin) {
      if (consumer != null) {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
      }
    }
  }
}
