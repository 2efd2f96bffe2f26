package dev.tufa.connectors.kafka;

import dev.tufa.connectors.source.Intake;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Partitions in memory, read through a {@link TimeMerge} in fetches of random sizes. */
final class FakeTopic implements Intake {
  static final long NOW = 1_800_000_000_000L;
  static final long POLL_MILLIS = 10;
  static final int LOOKAHEAD_MESSAGES = 2000;

  private static final int MESSAGE_BYTES = 100;
  private static final Schema NUMBERS = Schema.of(new Column("number", DataType.BIGINT));

  /** The numbers of the messages that have been stored, in that order. */
  final List<Integer> stored = new ArrayList<>();

  final List<Message> sent = new ArrayList<>();
  final Set<Integer> down = new HashSet<>();

  private final List<List<Message>> partitions = new ArrayList<>();
  private final Map<Integer, Long> marks = new HashMap<>();
  private final BatchBuilder rows = new BatchBuilder(NUMBERS);
  private final Random random;
  private TimeMerge merge;
  private long clock;

  /** One whose time is {@link Timeline#AT_ONCE} cannot be decoded. */
  record Message(int number, int partition, long time, long sentMillis, boolean isRight) {}

  FakeTopic(int count, Random random) {
    this.random = random;
    for (int i = 0; i < count; i++) {
      partitions.add(new ArrayList<>());
    }
    restart();
  }

  void send(int partition, long time, long sentMillis, boolean isRight) {
    Message message = new Message(sent.size(), partition, time, sentMillis, isRight);
    sent.add(message);
    partitions.get(partition).add(message);
  }

  /** Forgets all but the marks. */
  void restart() {
    merge =
        new TimeMerge(
            true,
            LOOKAHEAD_MESSAGES * (MESSAGE_BYTES + 64L),
            asked ->
                asked.stream()
                    .collect(
                        Collectors.toMap(
                            p -> p,
                            p ->
                                CompletableFuture.completedFuture(
                                    (long) partitions.get(p).size()))));
    for (int i = 0; i < partitions.size(); i++) {
      merge.add(i, marks.getOrDefault(i, 0L));
    }
  }

  long clock() {
    return clock;
  }

  boolean isCaughtUp() {
    return merge.isCaughtUp();
  }

  /** One poll, in which each partition gives up to {@code most} messages, and what follows. */
  void read(int most) {
    merge.listened(clock, clock + POLL_MILLIS);
    clock += POLL_MILLIS;
    for (TimeMerge.Lane lane : merge.lanes()) {
      List<Message> all = partitions.get(lane.partition);
      int from = (int) lane.position();
      boolean gives = !down.contains(lane.partition) && !lane.isFull();
      int to = gives ? Math.min(all.size(), from + 1 + random.nextInt(most)) : from;
      lane.polled(to == from ? null : fetch(all, from, to), to, OptionalLong.of(all.size() - to));
    }
    do {
      marks.putAll(merge.drain(this));
      commit(Map.of());
    } while (merge.isReady());
  }

  private Fetched fetch(List<Message> all, int from, int to) {
    int count = to - from;
    long[] offsets = new long[count];
    int[] rowEnds = new int[count];
    long[] times = new long[count];
    long[] sentMillis = new long[count];
    Queue<Fetched.Rejection> rejections = new ArrayDeque<>();
    for (int i = 0; i < count; i++) {
      Message message = all.get(from + i);
      if (message.time == Timeline.AT_ONCE) {
        rejections.add(new Fetched.Rejection(i, "" + message.number, ""));
      } else {
        rows.addRow((long) message.number);
      }
      offsets[i] = (long) from + i;
      rowEnds[i] = rows.size();
      times[i] = Timeline.sortable(message.time, NOW);
      sentMillis[i] = message.sentMillis;
    }
    return new Fetched(
        rows.build(),
        offsets,
        rowEnds,
        times,
        sentMillis,
        (long) count * MESSAGE_BYTES,
        rejections);
  }

  @Override
  public BatchBuilder rows() {
    return rows;
  }

  @Override
  public void commit(Map<String, String> none) {
    Batch batch = rows.build();
    for (int row = 0; row < batch.size(); row++) {
      stored.add((int) batch.longs(0).values[row]);
    }
  }

  @Override
  public void reject(String number, String cause) {
    stored.add(Integer.valueOf(number));
  }

  @Override
  public String mark(String name) {
    throw new UnsupportedOperationException();
  }
}
