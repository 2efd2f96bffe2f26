package dev.tufa.storage.column;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Dictionary;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a stripe's statistics say of the keys of its candidate runs. A key has one number in all the
 * stripes of a scan.
 */
final class RunKeys {
  static final int MIXED = -1;

  /** By run, the number of its one key, or MIXED. */
  final int[] byRun;

  /** Where the key is one text column of few strings and no NULL: each code's number. */
  int @Nullable [] byCode;

  private RunKeys(int runs) {
    byRun = new int[runs];
  }

  /** Numbers keys from 1, and NULL 0. Not thread-safe. */
  static final class Finder {
    /** With more, numbering them all costs more than it saves. */
    private static final int MOST_CODES = 1 << 14;

    private static final int MOST_TEXTS = 1 << 17;

    private final List<Integer> columns;
    private final Object2IntOpenHashMap<String> texts = new Object2IntOpenHashMap<>();
    private final Long2IntOpenHashMap numbers = new Long2IntOpenHashMap();
    private final Long2IntOpenHashMap pairs = new Long2IntOpenHashMap();

    /** By part of the key, the dictionary last met and its codes' numbers. */
    private final Map<Integer, Map.Entry<Dictionary, int[]>> last = new HashMap<>();

    Finder(List<Integer> columns) {
      this.columns = columns;
    }

    /** Successive stripes that have the same keys, as they usually do, get the same object. */
    RunKeys[] of(List<Candidates> stripes) {
      RunKeys[] keys = new RunKeys[stripes.size()];
      for (int i = 0; i < keys.length; i++) {
        keys[i] =
            i > 0 && areAlike(stripes.get(i), stripes.get(i - 1))
                ? keys[i - 1]
                : of(stripes.get(i));
      }
      return keys;
    }

    private boolean areAlike(Candidates one, Candidates other) {
      if (!Arrays.equals(one.runs, other.runs)
          || one.stripe.runCount() != other.stripe.runCount()) {
        return false;
      }
      for (int column : columns) {
        StoredColumn first = one.stripe.column(column);
        StoredColumn second = other.stripe.column(column);
        if (first == null || second == null || !first.hasStatisticsOf(second)) {
          return false;
        }
      }
      return true;
    }

    private RunKeys of(Candidates stripe) {
      RunKeys keys = new RunKeys(stripe.stripe.runCount());
      int[] starts = stripe.stripe.runStarts();
      for (int part = 0; part < columns.size(); part++) {
        StoredColumn column = stripe.stripe.column(columns.get(part));
        boolean isText = column != null && column.type.storage() == DataType.Storage.TEXT;
        int[] byCode = column != null && isText ? numbered(part, column) : null;
        if (column == null || (isText && byCode == null)) {
          Arrays.fill(keys.byRun, MIXED);
          break;
        }
        keys.byCode = columns.size() == 1 && column.chunk.nulls() == 0 ? byCode : null;
        RunIndex index = column.index();
        for (int run : stripe.runs) {
          int own = index.nulls[run] == starts[run + 1] - starts[run] ? 0 : MIXED;
          if (index.isConstant(run)) {
            own =
                byCode != null
                    ? byCode[(int) index.minima[run]]
                    : number(numbers, index.minima[run]);
          }
          int before = keys.byRun[run];
          keys.byRun[run] =
              own == MIXED || before == MIXED
                  ? MIXED
                  : part == 0 ? own : number(pairs, (long) before << 32 | own);
        }
      }
      return keys;
    }

    /** Null if there are too many. */
    private int @Nullable [] numbered(int part, StoredColumn column) {
      if (column.chunk.max() > MOST_CODES || texts.size() > MOST_TEXTS) {
        return null;
      }
      Dictionary dictionary = column.dictionary();
      Map.Entry<Dictionary, int[]> known = last.get(part);
      if (known != null && known.getKey() == dictionary) {
        return known.getValue();
      }
      int[] byCode = new int[Math.min(MOST_CODES + 1, dictionary.size())];
      for (int code = 1; code < byCode.length; code++) {
        byCode[code] = texts.computeIfAbsent(dictionary.strings()[code], text -> texts.size() + 1);
      }
      last.put(part, Map.entry(dictionary, byCode));
      return byCode;
    }

    private static int number(Long2IntOpenHashMap known, long value) {
      int number = known.putIfAbsent(value, known.size() + 1);
      return number == 0 ? known.size() : number;
    }
  }
}
