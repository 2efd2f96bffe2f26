package dev.tufa.connectors.kafka;

import dev.tufa.connectors.source.Intake;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.RowSelector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Moves messages from several queues to an intake, by their turns. It finds the order in a
 * tournament of the turns alone, and then moves the rows column by column. Not thread-safe.
 */
final class Interleaver {
  private static final long SPENT = Long.MAX_VALUE;

  private final int[] order = new int[Batch.PREFERRED_ROWS];
  private final IntArrayList rowEnds = new IntArrayList();
  private final RowSelector selector = new RowSelector();
  private int[] picked = {};

  /**
   * The first {@code count} messages of a queue, of which there is at least one.
   *
   * @param thenAwaited says, once they have all gone, whether the other queues must wait
   */
  record Offer(PartitionQueue queue, int count, BooleanSupplier thenAwaited) {}

  /** The intake has no rows yet. Of equal turns, that of the earlier offer goes first. */
  void move(List<Offer> list, Intake intake) {
    Offer[] offers = list.toArray(Offer[]::new);
    int[] taken = new int[offers.length];
    int[] firstMessage = new int[offers.length];
    long[] turns = new long[offers.length];
    for (int i = 0; i < offers.length; i++) {
      turns[i] = offers[i].queue.turn(0);
    }
    rowEnds.clear();
    rowEnds.add(0);
    int[] losers = new int[offers.length];
    int winner = play(1, turns, losers);
    int count = 0;
    while (count < order.length && turns[winner] != SPENT) {
      order[count++] = winner;
      Offer offer = offers[winner];
      if (++taken[winner] < offer.count) {
        turns[winner] = offer.queue.turn(taken[winner]);
      } else {
        turns[winner] = SPENT;
        firstMessage[winner] = give(offer, taken[winner], intake);
        if (offer.thenAwaited.getAsBoolean()) {
          break;
        }
      }
      winner = replay(winner, turns, losers);
    }
    for (int i = 0; i < offers.length; i++) {
      if (turns[i] != SPENT) {
        firstMessage[i] = give(offers[i], taken[i], intake);
      }
    }
    if (offers.length > 1) {
      reorder(intake.rows(), count, firstMessage);
    }
  }

  /** Returns the place in {@code rowEnds} of where the first of the messages starts. */
  private int give(Offer offer, int messages, Intake intake) {
    int first = rowEnds.size() - 1;
    offer.queue.give(messages, intake, rowEnds);
    return first;
  }

  /** Plays the matches under a node of a tree whose leaves follow its inner nodes. */
  private static int play(int node, long[] turns, int[] losers) {
    if (node >= turns.length) {
      return node - turns.length;
    }
    int left = play(2 * node, turns, losers);
    int right = play(2 * node + 1, turns, losers);
    boolean leftWins = beats(left, right, turns);
    losers[node] = leftWins ? right : left;
    return leftWins ? left : right;
  }

  /** Plays again the matches of the last winner, which has a new turn. */
  private static int replay(int last, long[] turns, int[] losers) {
    int winner = last;
    for (int node = (last + turns.length) >>> 1; node > 0; node >>>= 1) {
      int rival = losers[node];
      if (beats(rival, winner, turns)) {
        losers[node] = winner;
        winner = rival;
      }
    }
    return winner;
  }

  private static boolean beats(int one, int other, long[] turns) {
    return turns[one] < turns[other] || (turns[one] == turns[other] && one < other);
  }

  /** The rows lie queue by queue, and {@code nextMessage} says where each queue's begin. */
  private void reorder(BatchBuilder rows, int count, int[] nextMessage) {
    picked = IntArrays.grow(picked, rows.size(), 0);
    int[] ends = rowEnds.elements();
    int size = 0;
    for (int i = 0; i < count; i++) {
      int message = nextMessage[order[i]]++;
      for (int row = ends[message]; row < ends[message + 1]; row++) {
        picked[size++] = row;
      }
    }
    rows.addRows(selector.select(rows.build(), picked, size), 0, size);
  }
}
