package dev.tufa.connectors.kafka;

import dev.tufa.connectors.source.Intake;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Merges a topic's partitions by time, and keeps each one's own order, so that an offset for each
 * still says what has been stored. Not thread-safe.
 *
 * <p>A message goes once every partition that has more in Kafka has shown what comes next. One that
 * is read to its end holds nothing back, except for a moment while history is being poured into the
 * topic. One that gives nothing for long is passed over.
 *
 * <p>The merge goes in rounds, each of which covers what Kafka held at its start. A round that
 * drags on takes no messages that came much later. So a partition whose dates are ahead is not
 * starved by others that never run dry.
 *
 * <p>Waits for a partition go by a clock that runs only during polls, since time spent on storing
 * says nothing about it.
 */
final class TimeMerge {
  static final long STALL_MILLIS = 15_000;
  static final long ROUND_MILLIS = 1_000;
  static final long LINGER_MILLIS = 250;

  /** Live feeds seldom add this many messages between two polls, dated over this long a time. */
  private static final int POURED_MESSAGES = 32;

  private static final long POURED_SPAN_MILLIS = 1_000;
  private static final long UNKNOWN = -1;
  private static final CompletableFuture<Long> NO_LIMIT =
      CompletableFuture.completedFuture(Long.MAX_VALUE);

  private final Map<Integer, Lane> lanes = new TreeMap<>();
  private final Interleaver interleaver = new Interleaver();
  private final boolean waits;
  private final long lookaheadBytes;
  private final Function<Collection<Integer>, Map<Integer, CompletableFuture<Long>>> ends;
  private long clockMillis;
  private long wallMillis;
  private long roundBeganMillis;
  private boolean roundLimited;
  private long pouringUntilMillis;

  /**
   * @param waits false hands over every message as soon as it is fetched
   * @param lookaheadBytes how much of a partition is seen before its next message's time is trusted
   * @param ends asks Kafka where these partitions end now
   */
  TimeMerge(
      boolean waits,
      long lookaheadBytes,
      Function<Collection<Integer>, Map<Integer, CompletableFuture<Long>>> ends) {
    this.waits = waits;
    this.lookaheadBytes = lookaheadBytes;
    this.ends = ends;
  }

  /** One partition, and how far it has come. */
  final class Lane {
    final int partition;
    private final PartitionQueue queue = new PartitionQueue();
    private long position;
    private long end = UNKNOWN;
    private long reported;
    private long heardMillis = clockMillis;
    private long expectedUntilMillis;
    private long roundEnd;
    private CompletableFuture<Long> roundLimit = NO_LIMIT;
    private long limit = Long.MAX_VALUE;

    private Lane(int partition, long offset) {
      this.partition = partition;
      position = offset;
      reported = offset;
    }

    /** The next fetch starts here. */
    void moveTo(long offset) {
      position = offset;
      heardMillis = clockMillis;
    }

    /** After each poll: what it brought, where the next fetch starts, and how much lies beyond. */
    void polled(@Nullable Fetched fetched, long next, OptionalLong lag) {
      long knownEnd = end;
      if (next != position || !isHungry()) {
        moveTo(next);
      }
      end = lag.isPresent() ? next + lag.getAsLong() : UNKNOWN;
      if (fetched != null) {
        queue.add(fetched);
        if (knownEnd != UNKNOWN && end - knownEnd >= POURED_MESSAGES && looksPoured(fetched)) {
          expectMore(this);
        }
      }
    }

    private boolean looksPoured(Fetched fetched) {
      long[] times = fetched.times();
      // Quartiles, so that a few wrong dates make no span.
      long early = times[times.length / 4];
      long late = times[times.length * 3 / 4];
      return end - position > times.length
          || (early != Timeline.AT_ONCE && late > early + POURED_SPAN_MILLIS / 2);
    }

    long position() {
      return position;
    }

    /** Whether it holds so much that fetching more should pause. */
    boolean isFull() {
      return queue.bytes() >= 2 * lookaheadBytes;
    }

    private long next() {
      return queue.count() > 0 ? queue.headOffset() : position;
    }

    private boolean hasMore() {
      return end == UNKNOWN || position < end;
    }

    private boolean isHungry() {
      return queue.bytes() < lookaheadBytes && hasMore();
    }

    /** Whether Kafka has more for it, or will not say, and has long given nothing. */
    boolean isStalled() {
      return clockMillis - heardMillis > STALL_MILLIS;
    }

    private boolean mayBeAwaited() {
      return waits && lanes.size() > 1 && next() < limit;
    }

    /** Whether what it has yet to bring may have to go before the others' messages. */
    private boolean isAwaited() {
      return mayBeAwaited()
          && ((isHungry() && !isStalled())
              || (queue.count() == 0 && clockMillis < expectedUntilMillis));
    }

    private Interleaver.Offer offer() {
      boolean looksAhead = mayBeAwaited() && hasMore() && !isStalled();
      return new Interleaver.Offer(
          queue, queue.countBefore(limit, looksAhead ? lookaheadBytes : 0), this::isAwaited);
    }

    private boolean canGive() {
      return queue.count() > 0 && queue.headOffset() < limit;
    }
  }

  void add(int partition, long offset) {
    lanes.put(partition, new Lane(partition, offset));
  }

  Lane lane(int partition) {
    return Objects.requireNonNull(lanes.get(partition));
  }

  Collection<Lane> lanes() {
    return lanes.values();
  }

  /** A poll has run between these readings of a steady clock. */
  void listened(long fromMillis, long toMillis) {
    clockMillis += toMillis - fromMillis;
    wallMillis = toMillis;
  }

  /** Those that are yet to bring anything are given one chance, as the pouring begins. */
  private void expectMore(Lane lane) {
    long until = clockMillis + LINGER_MILLIS;
    if (clockMillis >= pouringUntilMillis) {
      lanes.values().forEach(each -> each.expectedUntilMillis = until);
    }
    lane.expectedUntilMillis = until;
    pouringUntilMillis = until;
  }

  /** Whether a message has its turn now, without another poll. */
  boolean isReady() {
    advanceRound();
    return lanes.values().stream().noneMatch(Lane::isAwaited)
        && lanes.values().stream().anyMatch(Lane::canGive);
  }

  private void advanceRound() {
    lanes.values().forEach(lane -> lane.limit = lane.roundLimit.getNow(Long.MAX_VALUE));
    if (lanes.values().stream()
        .allMatch(
            lane ->
                lane.next() >= Math.min(lane.roundEnd, lane.limit)
                    || (lane.isStalled() && !lane.canGive()))) {
      for (Lane lane : lanes.values()) {
        lane.roundEnd = lane.end;
        lane.roundLimit = NO_LIMIT;
        lane.limit = Long.MAX_VALUE;
      }
      roundBeganMillis = wallMillis;
      roundLimited = false;
    } else if (!roundLimited && wallMillis - roundBeganMillis > ROUND_MILLIS) {
      roundLimited = true;
      ends.apply(lanes.keySet())
          .forEach(
              (partition, end) ->
                  lane(partition).roundLimit = end.exceptionally(failure -> Long.MAX_VALUE));
    }
  }

  /**
   * Hands over the messages whose turn has come, up to a batch of them. Returns where to go on from
   * after them, for each partition that has moved.
   */
  Map<Integer, Long> drain(Intake intake) {
    if (isReady()) {
      interleaver.move(
          lanes.values().stream().filter(Lane::canGive).map(Lane::offer).toList(), intake);
    }
    Map<Integer, Long> moved = new HashMap<>();
    for (Lane lane : lanes.values()) {
      if (lane.next() != lane.reported) {
        lane.reported = lane.next();
        moved.put(lane.partition, lane.reported);
      }
    }
    return moved;
  }

  /** The messages that wait, here or in Kafka. */
  long lag() {
    return lanes.values().stream()
        .mapToLong(lane -> lane.queue.count() + Math.max(0, lane.end - lane.position))
        .sum();
  }

  boolean isCaughtUp() {
    return lanes.values().stream().noneMatch(lane -> lane.queue.count() > 0 || lane.hasMore());
  }
}
