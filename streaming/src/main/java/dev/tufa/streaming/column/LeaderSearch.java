package dev.tufa.streaming.column;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.column.ScanRequest.Leaders;
import dev.tufa.streaming.column.ScanRequest.Ranking;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrays;
import it.unimi.dsi.fastutil.longs.LongComparators;
import it.unimi.dsi.fastutil.longs.LongHeapPriorityQueue;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Strikes out the runs that hold none of a scan's {@link Leaders}, by statistics alone. A run's
 * extreme is the value of a real row, so if the run has one key and passes the conditions, it
 * bounds that key's leaders. A rank is a value turned so that the lowest comes first.
 */
final class LeaderSearch {
  private static final int MIXED = -1;
  private static final int NULL_KEY = 0;

  private final Leaders leaders;
  private final List<Board> boards;

  // Parts of keys, and pairs of them, are numbered from 1.
  private final Object2IntOpenHashMap<String> texts = new Object2IntOpenHashMap<>();
  private final Long2IntOpenHashMap numbers = new Long2IntOpenHashMap();
  private final Long2IntOpenHashMap pairs = new Long2IntOpenHashMap();
  private final @Nullable Dictionary[] dictionaries;
  private final int[][] textsByCode;

  private LeaderSearch(Leaders leaders) {
    this.leaders = leaders;
    boards = leaders.rankings().stream().map(Board::new).toList();
    dictionaries = new Dictionary[leaders.keys().size()];
    textsByCode = new int[dictionaries.length][0];
  }

  static void narrow(List<Candidates> stripes, Leaders leaders) {
    LeaderSearch search = new LeaderSearch(leaders);
    int[][] keys = new int[stripes.size()][];
    boolean[] isBeaten = new boolean[keys.length];
    // Backwards, because the newest rows are the ones most often wanted.
    for (int i = keys.length - 1; i >= 0; i--) {
      Candidates stripe = stripes.get(i);
      boolean isAlike = i + 1 < keys.length && search.haveSameKeys(stripe, stripes.get(i + 1));
      keys[i] = isAlike ? keys[i + 1] : search.keysOf(stripe);
      isBeaten[i] = isAlike && search.boards.stream().allMatch(board -> board.beats(stripe.stripe));
      if (!isBeaten[i]) {
        boolean[] passing = stripe.passing();
        for (Board board : search.boards) {
          board.enter(stripe, keys[i], passing);
        }
      }
    }
    for (int i = 0; i < keys.length; i++) {
      if (isBeaten[i]) {
        stripes.get(i).runs = new int[0];
      } else {
        search.narrow(stripes.get(i), keys[i]);
      }
    }
  }

  /** Whether the same runs are candidates in both, with the same keys. It usually is so. */
  private boolean haveSameKeys(Candidates one, Candidates other) {
    if (!Arrays.equals(one.runs, other.runs) || one.stripe.runCount() != other.stripe.runCount()) {
      return false;
    }
    for (int key : leaders.keys()) {
      StoredColumn first = one.stripe.column(key);
      StoredColumn second = other.stripe.column(key);
      if (first == null || second == null || !first.hasStatisticsOf(second)) {
        return false;
      }
    }
    return true;
  }

  /** What to add to a column's values, since the numbers of arrival start afresh in each stripe. */
  static long base(Stripe stripe, StoredColumn column) {
    return column == stripe.arrivals ? stripe.firstOffset() : 0;
  }

  private void narrow(Candidates stripe, int[] keys) {
    boolean[] isNeeded = new boolean[keys.length];
    for (Board board : boards) {
      board.markNeeded(stripe, keys, isNeeded);
    }
    int[] kept = new int[stripe.runs.length];
    int count = 0;
    for (int run : stripe.runs) {
      if (isNeeded[run]) {
        kept[count++] = run;
      }
    }
    stripe.runs = Arrays.copyOf(kept, count);
    long[][] bounds = new long[boards.size()][count == 0 ? 0 : keys.length];
    for (int i = 0; i < bounds.length; i++) {
      for (int run : stripe.runs) {
        bounds[i][run] = boards.get(i).bound(keys[run]);
      }
    }
    stripe.bounds = bounds;
  }

  /** By run, the number of its key, or MIXED. */
  private int[] keysOf(Candidates stripe) {
    int[] keys = new int[stripe.stripe.runCount()];
    int[] starts = stripe.stripe.runStarts();
    for (int part = 0; part < dictionaries.length; part++) {
      StoredColumn column = stripe.stripe.column(leaders.keys().get(part));
      if (column == null) {
        Arrays.fill(keys, MIXED);
        break;
      }
      RunIndex index = column.index();
      Dictionary dictionary = null;
      for (int run : stripe.runs) {
        int own = NULL_KEY;
        if (index.nulls[run] < starts[run + 1] - starts[run]) {
          if (keys[run] == MIXED || !index.isConstant(run)) {
            own = MIXED;
          } else if (column.type.storage() == DataType.Storage.TEXT) {
            dictionary = dictionary == null ? useDictionary(part, column) : dictionary;
            own = textNumber(textsByCode[part], dictionary, (int) index.minima[run]);
          } else {
            own = number(numbers, index.minima[run]);
          }
        }
        keys[run] =
            own == MIXED || keys[run] == MIXED
                ? MIXED
                : part == 0 ? own : number(pairs, (long) keys[run] << 32 | own);
      }
    }
    return keys;
  }

  private Dictionary useDictionary(int part, StoredColumn column) {
    Dictionary dictionary = column.dictionary();
    if (dictionaries[part] != dictionary) {
      dictionaries[part] = dictionary;
      textsByCode[part] = new int[dictionary.size()];
    }
    return dictionary;
  }

  private int textNumber(int[] byCode, Dictionary dictionary, int code) {
    if (byCode[code] == 0) {
      byCode[code] = texts.computeIfAbsent(dictionary.strings()[code], text -> texts.size() + 1);
    }
    return byCode[code];
  }

  private static int number(Long2IntOpenHashMap known, long value) {
    int number = known.putIfAbsent(value, known.size() + 1);
    return number == 0 ? known.size() : number;
  }

  /** The best ranks that each key is known to have, in one ranking. */
  private final class Board {
    private final Ranking ranking;
    private final long flip;
    private final List<LongHeapPriorityQueue> best = new ArrayList<>();
    private long[] bounds = {};

    /** 1 for doubles, whose two zeros tie. */
    private int slack;

    /** The highest bound of the keys last entered. */
    private long worst = Long.MAX_VALUE;

    Board(Ranking ranking) {
      this.ranking = ranking;
      flip = ranking.highest() ? -1 : 0;
    }

    long bound(int key) {
      return key == MIXED || key >= bounds.length || bounds[key] == Long.MAX_VALUE
          ? Long.MAX_VALUE
          : bounds[key] + slack;
    }

    void enter(Candidates stripe, int[] keys, boolean[] passing) {
      StoredColumn column = stripe.stripe.column(ranking.column());
      if (column == null) {
        worst = Long.MAX_VALUE;
        return;
      }
      slack = column.type.storage() == DataType.Storage.DOUBLE ? 1 : 0;
      RunIndex index = column.index();
      long[] extremes = ranking.highest() ? index.maxima : index.minima;
      long base = base(stripe.stripe, column);
      int[] starts = stripe.stripe.runStarts();
      for (int run : stripe.runs) {
        int key = keys[run];
        if (key != MIXED && passing[run] && index.nulls[run] < starts[run + 1] - starts[run]) {
          long rank = (extremes[run] + base) ^ flip;
          if (key >= bounds.length || rank < bounds[key]) {
            admit(key, rank);
          }
        }
      }
      worst = Long.MIN_VALUE;
      for (int run : stripe.runs) {
        worst = Math.max(worst, bound(keys[run]));
      }
    }

    /** Whether a stripe with the keys last entered has no leader. */
    boolean beats(Stripe stripe) {
      StoredColumn column = stripe.column(ranking.column());
      if (column == null || column.chunk.nulls() > 0) {
        return false;
      }
      long extreme = ranking.highest() ? column.chunk.max() : column.chunk.min();
      return ((extreme + base(stripe, column)) ^ flip) > worst;
    }

    private void admit(int key, long rank) {
      int known = bounds.length;
      bounds = LongArrays.grow(bounds, key + 1);
      Arrays.fill(bounds, known, bounds.length, Long.MAX_VALUE);
      if (leaders.places() == 1) {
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
      bounds[key] = ranks.size() == leaders.places() ? ranks.firstLong() : Long.MAX_VALUE;
    }

    void markNeeded(Candidates stripe, int[] keys, boolean[] isNeeded) {
      StoredColumn column = stripe.stripe.column(ranking.column());
      if (column == null) {
        Arrays.fill(isNeeded, true);
        return;
      }
      RunIndex index = column.index();
      long[] extremes = ranking.highest() ? index.maxima : index.minima;
      long base = base(stripe.stripe, column);
      for (int run : stripe.runs) {
        if (index.nulls[run] > 0 || ((extremes[run] + base) ^ flip) <= bound(keys[run])) {
          isNeeded[run] = true;
        }
      }
    }
  }
}
