package dev.tufa.storage.column;

import static java.util.Objects.requireNonNull;

import dev.tufa.storage.column.ScanRequest.Leaders;
import dev.tufa.storage.column.ScanRequest.Ranking;
import dev.tufa.streaming.batch.DataType;
import it.unimi.dsi.fastutil.longs.LongArrays;
import it.unimi.dsi.fastutil.longs.LongComparators;
import it.unimi.dsi.fastutil.longs.LongHeapPriorityQueue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Bounds each key's {@link Leaders} in one ranking, so that runs without any are not read. A run's
 * extreme is the value of a real row, so if the run has one key and passes the conditions, it
 * bounds that key. A run that short series share is decoded, if one of them has no bound yet.
 *
 * <p>A rank is a value turned so that the lowest comes first.
 */
final class LeaderSearch {
  private static final long UNBOUNDED = Long.MAX_VALUE;

  /** So many rows may be decoded in a row that bound no further key. */
  private static final int MOST_FRUITLESS_ROWS = ColumnFileWriter.STRIPE_ROWS;

  private final Leaders leaders;
  private final Ranking ranking;
  private final long flip;
  private final List<LongHeapPriorityQueue> best = new ArrayList<>();

  /** By stripe, whether it is known to have no leader. */
  private final boolean[] isBeaten;

  /** By key. */
  private long[] bounds = {};

  /** 1 for doubles, whose two zeros tie. */
  private int slack;

  private int fruitlessRows;

  private LeaderSearch(Leaders leaders, Ranking ranking, List<Candidates> stripes, RunKeys[] keys) {
    this.leaders = leaders;
    this.ranking = ranking;
    flip = ranking.highest() ? -1 : 0;
    isBeaten = new boolean[keys.length];
    // Times and offsets rise, so their leaders are met first this way.
    int step = ranking.highest() ? -1 : 1;
    int first = ranking.highest() ? keys.length - 1 : 0;
    long worst = UNBOUNDED;
    for (int i = first; i >= 0 && i < keys.length; i += step) {
      Stripe stripe = stripes.get(i).stripe;
      StoredColumn column = stripe.column(ranking.column());
      if (column == null) {
        worst = UNBOUNDED;
      } else if (i != first
          && keys[i] == keys[i - step]
          && column.chunk.nulls() == 0
          && rank(stripe, column, column.chunk.min(), column.chunk.max()) > worst) {
        isBeaten[i] = true;
      } else {
        worst = enter(stripes.get(i), column, keys[i]);
      }
    }
  }

  /** Strikes out runs, and notes the bounds of those that are left. */
  static void narrow(List<Candidates> stripes, Leaders leaders) {
    RunKeys[] keys = new RunKeys.Finder(leaders.keys()).of(stripes);
    List<LeaderSearch> searches =
        leaders.rankings().stream()
            .map(ranking -> new LeaderSearch(leaders, ranking, stripes, keys))
            .toList();
    for (int i = 0; i < keys.length; i++) {
      Candidates stripe = stripes.get(i);
      int number = i;
      if (searches.stream().allMatch(search -> search.isBeaten[number])) {
        stripe.runs = new int[0];
        continue;
      }
      boolean[] isNeeded = new boolean[stripe.stripe.runCount()];
      stripe.bounds =
          searches.stream()
              .map(search -> search.markNeeded(stripe, keys[number], isNeeded))
              .toArray(long[][]::new);
      stripe.runs = Arrays.stream(stripe.runs).filter(run -> isNeeded[run]).toArray();
    }
  }

  /** What to add to a column's values, since the numbers of arrival start afresh in each stripe. */
  static long base(Stripe stripe, StoredColumn column) {
    return column == stripe.arrivals ? stripe.firstOffset() : 0;
  }

  /** The best in a range of values. */
  private long rank(Stripe stripe, StoredColumn column, long min, long max) {
    return ((ranking.highest() ? max : min) + base(stripe, column)) ^ flip;
  }

  /** Returns the highest bound of the stripe's runs. */
  private long enter(Candidates candidates, StoredColumn column, RunKeys keys) {
    slack = column.type.storage() == DataType.Storage.DOUBLE ? 1 : 0;
    Stripe stripe = candidates.stripe;
    RunIndex index = column.index();
    boolean[] passing = candidates.passing();
    int[] starts = stripe.runStarts();
    long worst = Long.MIN_VALUE;
    for (int run : candidates.runs) {
      int key = keys.byRun[run];
      if (passing[run] && index.nulls[run] < starts[run + 1] - starts[run]) {
        if (key != RunKeys.MIXED) {
          admit(key, rank(stripe, column, index.minima[run], index.maxima[run]));
        } else if (keys.byCode != null
            && fruitlessRows < MOST_FRUITLESS_ROWS
            && bound(stripe, keys, run) == UNBOUNDED) {
          admitEachRow(stripe, column, keys.byCode, run);
        }
      }
      worst = Math.max(worst, bound(stripe, keys, run));
    }
    return worst;
  }

  private StoredColumn keyColumn(Stripe stripe) {
    return requireNonNull(stripe.column(leaders.keys().get(0)));
  }

  private void admitEachRow(Stripe stripe, StoredColumn column, int[] keysByCode, int run) {
    RunReader reader = Scratch.ofThread().reader;
    StoredColumn key = keyColumn(stripe);
    int[] one = {run};
    reader.begin();
    int count = reader.read(key, key.index(), stripe.runStarts(), one, 0);
    long[] codes = Arrays.copyOf(reader.numbers, count);
    reader.begin();
    reader.read(column, column.index(), stripe.runStarts(), one, 0);
    long[] values = reader.ordinals(count);
    fruitlessRows += count;
    for (int i = 0; i < count; i++) {
      if (!reader.hasNulls || reader.nulls[i] == 0) {
        int number = keysByCode[(int) codes[i]];
        boolean wasUnbounded = bound(number) == UNBOUNDED;
        admit(number, rank(stripe, column, values[i], values[i]));
        fruitlessRows = wasUnbounded && bound(number) != UNBOUNDED ? 0 : fruitlessRows;
      }
    }
  }

  private void admit(int key, long rank) {
    if (key >= bounds.length) {
      int known = bounds.length;
      bounds = LongArrays.grow(bounds, key + 1);
      Arrays.fill(bounds, known, bounds.length, UNBOUNDED);
    }
    if (rank >= bounds[key]) {
      return;
    } else if (leaders.places() == 1) {
      bounds[key] = rank;
      return;
    }
    while (best.size() <= key) {
      best.add(new LongHeapPriorityQueue(LongComparators.OPPOSITE_COMPARATOR));
    }
    LongHeapPriorityQueue ranks = best.get(key);
    if (ranks.size() == leaders.places()) {
      ranks.dequeueLong();
    }
    ranks.enqueue(rank);
    bounds[key] = ranks.size() == leaders.places() ? ranks.firstLong() : UNBOUNDED;
  }

  private long bound(int key) {
    return key >= bounds.length || bounds[key] == UNBOUNDED ? UNBOUNDED : bounds[key] + slack;
  }

  /** The highest bound of any key that the run may hold. */
  private long bound(Stripe stripe, RunKeys keys, int run) {
    if (keys.byRun[run] != RunKeys.MIXED) {
      return bound(keys.byRun[run]);
    } else if (keys.byCode == null) {
      return UNBOUNDED;
    }
    RunIndex codes = keyColumn(stripe).index();
    long worst =
        codes.maxima[run] - codes.minima[run] > Arrangement.MAX_RUN ? UNBOUNDED : Long.MIN_VALUE;
    for (int code = (int) codes.minima[run];
        code <= codes.maxima[run] && worst < UNBOUNDED;
        code++) {
      worst = Math.max(worst, bound(keys.byCode[code]));
    }
    return worst;
  }

  /** Returns each run's bound. */
  private long[] markNeeded(Candidates candidates, RunKeys keys, boolean[] isNeeded) {
    Stripe stripe = candidates.stripe;
    long[] byRun = new long[isNeeded.length];
    StoredColumn column = stripe.column(ranking.column());
    if (column == null) {
      Arrays.fill(isNeeded, true);
      return byRun;
    }
    RunIndex index = column.index();
    for (int run : candidates.runs) {
      byRun[run] = bound(stripe, keys, run);
      isNeeded[run] |=
          index.nulls[run] > 0
              || rank(stripe, column, index.minima[run], index.maxima[run]) <= byRun[run];
    }
    return byRun;
  }
}
