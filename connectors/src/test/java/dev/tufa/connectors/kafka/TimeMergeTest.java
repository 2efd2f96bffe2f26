package dev.tufa.connectors.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.connectors.kafka.FakeTopic.Message;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TimeMergeTest {
  private static final long SECOND = 1000;
  private static final long HOUR = 3600 * SECOND;
  private static final long START = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();
  private static final long YEAR_2100 = Instant.parse("2100-01-01T00:00:00Z").toEpochMilli();
  private static final int ROWS = 20_000;

  /** What a broken clock makes of the right time. */
  enum Fault {
    HOUR_AHEAD(time -> time + HOUR),
    MONTH_AHEAD(time -> time + 720 * HOUR),
    IN_2100(time -> YEAR_2100),
    FROM_2100(time -> time - START + YEAR_2100),
    FROM_1970(time -> time - START),
    UNDECODABLE(time -> Timeline.AT_ONCE);

    @SuppressWarnings("ImmutableEnumChecker")
    final LongUnaryOperator date;

    Fault(LongUnaryOperator date) {
      this.date = date;
    }
  }

  private static void readAll(FakeTopic topic, Random random) {
    for (int polls = 0; !topic.isCaughtUp(); polls++) {
      assertThat(polls).as("polls").isLessThan(10_000);
      if (random.nextInt(20) == 0) {
        topic.restart();
      }
      topic.read(3000);
    }
  }

  /** Each message once, and the rightly dated ones as a sort would have them. */
  private static void assertMerged(FakeTopic topic) {
    assertThat(topic.stored.stream().sorted().toList())
        .isEqualTo(IntStream.range(0, topic.sent.size()).boxed().toList());
    List<Message> right =
        topic.stored.stream().map(topic.sent::get).filter(Message::isRight).toList();
    List<Message> sorted = right.stream().sorted(Comparator.comparingLong(Message::time)).toList();
    assertThat(
            IntStream.range(0, right.size())
                .filter(i -> !right.get(i).equals(sorted.get(i)))
                .count())
        .as("messages out of place")
        .isZero();
  }

  @Property(tries = 20, seed = "1")
  void orderedPartitionsOfAnyPaceGiveOrderedRows(@ForAll long seed) {
    Random random = new Random(seed);
    int partitions = 1 + random.nextInt(12);
    FakeTopic topic = new FakeTopic(partitions + 1, random);
    long time = random.nextBoolean() ? START : FakeTopic.NOW;
    for (int row = 0; row < ROWS; row++) {
      time += random.nextInt(1000) == 0 ? 12 * HOUR : random.nextInt(3) * SECOND;
      topic.send(random.nextInt(1 + random.nextInt(partitions)), time, FakeTopic.NOW, true);
    }
    readAll(topic, random);
    assertMerged(topic);
  }

  @Property(tries = 150, seed = "2")
  void aRunOfWrongMessagesDisturbsNoRightOne(@ForAll long seed, @ForAll Fault fault) {
    Random random = new Random(seed);
    FakeTopic topic = new FakeTopic(4, random);
    int at = List.of(0, 100, ROWS / 2, ROWS - 40).get(random.nextInt(4));
    int length = List.of(1, 2, 1000).get(random.nextInt(3));
    int spread = random.nextBoolean() ? 1 : 4;
    for (int row = 0; row < ROWS; row++) {
      long time = START + row * SECOND;
      for (int i = 0; row == at && i < length; i++) {
        topic.send(i % spread, fault.date.applyAsLong(time + i * SECOND), FakeTopic.NOW, false);
      }
      topic.send(row % 4, time, FakeTopic.NOW, true);
    }
    readAll(topic, random);
    assertMerged(topic);
  }

  /** In a topic that was filled as things happened, a device may outnumber the right ones. */
  @Property(tries = 100, seed = "3")
  void aDeviceWithAWrongClockDisturbsNoRightOne(
      @ForAll long seed, @ForAll Fault fault, @ForAll boolean sentLive) {
    Random random = new Random(seed);
    FakeTopic topic = new FakeTopic(4, random);
    int every = sentLive ? 1 + random.nextInt(8) : 8 + random.nextInt(200);
    for (int row = 0; row < ROWS; row++) {
      long time = START + row * SECOND;
      long sent = sentLive ? time : FakeTopic.NOW;
      if (row % every == 0) {
        topic.send(0, fault.date.applyAsLong(time), sent, false);
      }
      topic.send(row % 4, time, sent, true);
    }
    readAll(topic, random);
    assertMerged(topic);
  }

  @Test
  void aDeviceAnHourBehindDisturbsNoRightOneNotEvenAfterAPause() {
    Random random = new Random(4);
    FakeTopic topic = new FakeTopic(4, random);
    for (int row = 0; row < ROWS; row++) {
      long time = START + row * SECOND + 12 * HOUR * (row / 5000);
      if (row % 50 == 7) {
        topic.send(0, time - HOUR, time, false);
      }
      topic.send(row % 4, time, time, true);
    }
    readAll(topic, random);
    assertMerged(topic);
  }

  @Property(tries = 10, seed = "9")
  void clocksThatDifferBySecondsGiveNoMoreThanThatDisorder(@ForAll long seed) {
    Random random = new Random(seed);
    FakeTopic topic = new FakeTopic(4, random);
    long skew = 3 * SECOND;
    long period = 1L + random.nextInt(2000);
    long[] behind = random.longs(16, 0, skew).toArray();
    for (int row = 0; row < ROWS; row++) {
      int device = random.nextInt(behind.length);
      topic.send(device % 4, START + row * period - behind[device], FakeTopic.NOW, true);
    }
    readAll(topic, random);
    long newest = 0;
    long worst = 0;
    for (int number : topic.stored) {
      newest = Math.max(newest, topic.sent.get(number).time());
      worst = Math.max(worst, newest - topic.sent.get(number).time());
    }
    assertThat(topic.stored).hasSize(ROWS);
    assertThat(worst).isLessThanOrEqualTo(skew);
  }

  @Test
  void aLiveFeedWaitsForNoIdlePartition() {
    FakeTopic topic = new FakeTopic(4, new Random(5));
    for (int row = 0; row < 100; row++) {
      topic.send(row % 3, FakeTopic.NOW + row * SECOND, FakeTopic.NOW + row * SECOND, true);
      topic.read(1);
      assertThat(topic.stored).hasSize(row + 1);
    }
  }

  @Test
  void historyThatIsPouredInWhileItIsReadKeepsItsOrder() {
    FakeTopic topic = new FakeTopic(5, new Random(6));
    topic.read(1);
    for (int batch = 0; batch < 200; batch++) {
      for (int i = 0; i < 100; i++) {
        long time = START + (batch / 4 * 400L + i * 4L + batch % 4) * SECOND;
        topic.send(batch % 4, time, FakeTopic.NOW, true);
      }
      topic.read(Integer.MAX_VALUE - ROWS);
    }
    long ended = topic.clock();
    while (!topic.isCaughtUp()) {
      topic.read(1);
      assertThat(topic.clock() - ended).isLessThanOrEqualTo(TimeMerge.LINGER_MILLIS);
    }
    assertMerged(topic);
  }

  @Test
  void aPartitionThatGivesNothingIsPassedOverAndReadWhenItIsBack() {
    Random random = new Random(7);
    FakeTopic topic = new FakeTopic(2, random);
    for (int row = 0; row < 100; row++) {
      topic.send(row % 2, START + row * SECOND, FakeTopic.NOW, true);
    }
    topic.down.add(0);
    while (topic.clock() <= TimeMerge.STALL_MILLIS) {
      assertThat(topic.stored).isEmpty();
      topic.read(100);
    }
    assertThat(topic.stored).hasSize(50);
    topic.down.clear();
    readAll(topic, random);
    assertThat(topic.stored).hasSize(100);
  }

  @Property(tries = 6)
  void othersThatNeverRunDryStarveNoPartition(@ForAll Fault fault) {
    FakeTopic topic = new FakeTopic(3, new Random(8));
    int perPoll = 30;
    for (long tick = 0; tick < 2000; tick++) {
      // The first ticks are a backlog, which the reader is too slow to end.
      for (int i = 0; i < perPoll; i++) {
        long time = FakeTopic.NOW + tick * FakeTopic.POLL_MILLIS;
        int partition = i == 0 ? 0 : 1 + i % 2;
        topic.send(partition, i == 0 ? fault.date.applyAsLong(time) : time, time, i > 0);
      }
      if (tick >= 100) {
        topic.read(perPoll - 2);
      }
    }
    long spared = 6 * TimeMerge.ROUND_MILLIS / FakeTopic.POLL_MILLIS * perPoll;
    assertThat(topic.stored.stream().filter(number -> number < topic.sent.size() - spared).count())
        .isEqualTo(topic.sent.size() - spared);
  }
}
