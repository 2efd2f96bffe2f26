package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.KeyDealer;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Pieces;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.CallGroup;
import dev.tufa.streaming.function.Calls;
import dev.tufa.streaming.function.Digest;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.work.Workers;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A GROUP BY to which several threads add rows in any order. It gives just what one {@link
 * GroupAggregate} would for the rows in the order of their places.
 *
 * <p>Each thread has groups of its own, which are merged at the end. Where most rows bring a new
 * key, that would do the work twice and hold it many times over, so the threads go on with shares
 * of the keys that they have in common.
 */
public final class SharedGroups {
  private static final int MANY_KEYS = 1 << 15;
  private static final int FEW_ROWS_PER_KEY = 4;
  private static final int SHARES = Math.min(64, 4 * Workers.CORES);

  private final Schema input;
  private final List<Integer> keys;
  private final List<Call> calls;
  private final IntPredicate isRead;
  private final boolean keepsOrder;
  private final List<Adder> adders = new ArrayList<>();
  private final AtomicLong bytes = new AtomicLong();
  private List<PlacedGroups> shares = List.of();

  /** The calls must {@link #takeAnyOrder}. Without {@code keepsOrder}, the groups come in any. */
  public SharedGroups(
      Schema input, List<Integer> keys, List<Call> calls, IntPredicate isRead, boolean keepsOrder) {
    this.keepsOrder = keepsOrder && !keys.isEmpty();
    this.input = input;
    this.keys = keys;
    this.calls = calls;
    this.isRead = isRead;
  }

  public static boolean takeAnyOrder(List<Call> calls) {
    return Arrays.stream(Calls.ofWholeGroup(calls).groups()).allMatch(CallGroup::takesAnyOrder);
  }

  private PlacedGroups newGroups() {
    return new PlacedGroups(new GroupAggregate(input, keys, calls), keepsOrder);
  }

  /** Only one thread makes them. */
  public Adder newAdder() {
    Adder adder = new Adder(adders.size());
    adders.add(adder);
    return adder;
  }

  private synchronized List<PlacedGroups> shares() {
    if (shares.isEmpty()) {
      shares = Stream.generate(this::newGroups).limit(SHARES).toList();
    }
    return shares;
  }

  public long memoryBytes() {
    return bytes.get();
  }

  /** For one thread at a time. */
  public final class Adder {
    private final PlacedGroups own = newGroups();
    private final RowSelector selector = new RowSelector(i -> i == input.size() || isRead.test(i));

    /** Threads start apart, so that they seldom meet at a lock. */
    private final int firstShare;

    private @Nullable KeyDealer dealer;
    private long rowsAdded;

    private Adder(int number) {
      firstShare = number * SHARES / Workers.CORES;
    }

    /**
     * Takes in rows of a portion of the input. All the places of one portion are below those of the
     * next.
     *
     * @param start no place of the portion is lower
     * @param places gives each row's, and is asked only if they matter
     */
    public void add(Batch rows, long start, Supplier<long[]> places) {
      if (dealer != null) {
        deal(keepsOrder ? rows.plus(new LongVector(places.get())) : rows, start, dealer);
        return;
      }
      own.add(rows, start, places);
      bytes.addAndGet(own.growth());
      rowsAdded += rows.size();
      int count = own.groups.keyCount();
      if (count > MANY_KEYS && (long) count * FEW_ROWS_PER_KEY > rowsAdded) {
        dealer = new KeyDealer(SHARES, 0);
        moveToShares();
      }
    }

    /** See {@link GroupAggregate#addDigests}. */
    public boolean addDigests(IntFunction<@Nullable Digest> digests) {
      return own.groups.addDigests(digests);
    }

    private void deal(Batch placed, long start, KeyDealer dealer) {
      IntArrayList[] hands = dealer.deal(placed, keys);
      List<PlacedGroups> all = shares();
      for (int i = 0; i < SHARES; i++) {
        int number = (firstShare + i) % SHARES;
        Batch hand = selector.select(placed, hands[number].elements(), hands[number].size());
        PlacedGroups share = all.get(number);
        synchronized (share) {
          share.add(hand, start, () -> hand.longs(input.size()).values);
          bytes.addAndGet(share.growth());
        }
      }
    }

    private void moveToShares() {
      Batch ownKeys = keysAsInput();
      IntArrayList[] hands = new KeyDealer(SHARES, 0).deal(ownKeys, keys);
      for (int i = 0; i < SHARES; i++) {
        PlacedGroups share = shares().get(i);
        synchronized (share) {
          share.merge(own, ownKeys, hands[i].elements(), hands[i].size());
          bytes.addAndGet(share.growth());
        }
      }
    }

    private Batch keysAsInput() {
      Vector[] columns = Batch.empty(input).columns();
      Vector[] values = own.groups.keys();
      for (int i = 0; i < values.length; i++) {
        columns[keys.get(i)] = values[i];
      }
      return new Batch(columns, own.groups.keyCount());
    }
  }

  /** Once every thread is done: the keys and the results, in pieces that are lent. */
  public Iterator<Batch> finish(Schema output, RowProblems problems) {
    List<PlacedGroups> parts = shares.isEmpty() ? List.of(mergeAdders()) : shares;
    if (!shares.isEmpty()) {
      adders.stream().filter(adder -> adder.dealer == null).forEach(Adder::moveToShares);
    }
    Batch results =
        parts.size() == 1 ? parts.get(0).groups.finish(problems) : joined(output, problems);
    if (!keepsOrder) {
      return Pieces.of(results);
    }
    long[] firsts = new long[results.size()];
    int at = 0;
    for (PlacedGroups part : parts) {
      System.arraycopy(part.firsts, 0, firsts, at, part.groups.keyCount());
      at += part.groups.keyCount();
    }
    if (new LongVector(firsts).ascends(firsts.length)) {
      return Pieces.of(results);
    }
    long[] order = new long[firsts.length];
    Arrays.setAll(order, row -> row);
    LongArrays.radixSort(firsts, order);
    return new Pieces(results, i -> (int) order[i], order.length, Batch.PREFERRED_ROWS);
  }

  private PlacedGroups mergeAdders() {
    PlacedGroups all = adders.get(0).own;
    for (Adder adder : adders.subList(1, adders.size())) {
      Batch others = adder.keysAsInput();
      all.merge(adder.own, others, IntStream.range(0, others.size()).toArray(), others.size());
    }
    return all;
  }

  private Batch joined(Schema output, RowProblems problems) {
    BatchBuilder all = new BatchBuilder(output);
    for (PlacedGroups share : shares) {
      Batch results = share.groups.finish(problems);
      all.addRows(results, 0, results.size());
    }
    return all.build();
  }
}
