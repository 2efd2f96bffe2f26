package dev.tufa.adapter.plan;

import com.google.common.primitives.Ints;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.memory.Shares;
import dev.tufa.streaming.memory.SpillFile;
import java.util.List;
import java.util.function.Supplier;

/**
 * Input that can be read again: all of a plan's rows, or those of some keys, on disk. An operator
 * that runs out of memory before it has given a row splits its input, and starts on each share.
 *
 * @param rows how many there are; negative for a whole plan's
 * @param round how often they have been split
 */
record Share(Schema schema, Supplier<Feed> feed, long rows, int round) {
  private static final int FIRST_SHARES = 64;
  private static final int MOST_SHARES = 256;
  private static final int MOST_ROUNDS = 8;

  static Share whole(Schema schema, Supplier<Feed> feed) {
    return new Share(schema, feed, -1, 0);
  }

  /** Into how many shares to split, if so many rows were too many. */
  int sharesFor(long rowsRead) {
    return rows < 0
        ? FIRST_SHARES
        : Ints.constrainToRange(Ints.saturatedCast(3 * rows / (rowsRead + 1)), 4, MOST_SHARES);
  }

  /** Whether it is worth splitting this share of {@code parent} again. */
  boolean isSmallerThan(Share parent) {
    return rows != parent.rows && round < MOST_ROUNDS;
  }

  List<Share> split(List<Integer> keys, int count, SpillFile file, Execution execution) {
    Shares shares = new Shares(file, schema, keys, count, round);
    Feeds.drain(feed.get(), execution, shares::add);
    return shares.finish().stream()
        .map(spool -> new Share(schema, () -> Feeds.of(spool), spool.rows(), round + 1))
        .toList();
  }
}
