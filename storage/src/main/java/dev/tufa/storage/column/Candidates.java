package dev.tufa.storage.column;

import dev.tufa.storage.column.ScanRequest.Between;
import dev.tufa.storage.column.ScanRequest.Condition;
import dev.tufa.storage.column.ScanRequest.OneOf;
import dev.tufa.streaming.batch.Dictionary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The runs of one stripe that, by their statistics, may hold rows that a scan wants. */
final class Candidates {
  final Stripe stripe;

  /** Those that some row of the stripe may fail. */
  final List<RunTest> tests;

  int[] runs;

  /** By ranking and run, the rank that a row must not be above. See {@link LeaderSearch}. */
  long @Nullable [][] bounds;

  private Candidates(Stripe stripe, List<RunTest> tests) {
    this.stripe = stripe;
    this.tests = tests;
    int[] starts = stripe.runStarts();
    int[] left = stripe.allRuns();
    for (RunTest test : tests) {
      RunIndex index = test.column().index();
      int[] kept = new int[left.length];
      int count = 0;
      for (int run : left) {
        if (test.mayPass(index.minima[run], index.maxima[run])
            && index.nulls[run] < starts[run + 1] - starts[run]) {
          kept[count++] = run;
        }
      }
      left = Arrays.copyOf(kept, count);
    }
    runs = left;
  }

  private Candidates(Candidates all, int[] runs) {
    stripe = all.stripe;
    tests = all.tests;
    bounds = all.bounds;
    this.runs = runs;
  }

  /** Some of them, which must ascend. */
  Candidates only(int[] some) {
    return new Candidates(this, some);
  }

  int rows() {
    int[] starts = stripe.runStarts();
    int rows = 0;
    for (int run : runs) {
      rows += starts[run + 1] - starts[run];
    }
    return rows;
  }

  /** By run, whether all its rows are known to pass the tests. */
  boolean[] passing() {
    boolean[] passes = new boolean[stripe.runCount()];
    Arrays.fill(passes, true);
    for (RunTest test : tests) {
      RunIndex index = test.column().index();
      for (int run : runs) {
        passes[run] &= test.passesAll(index, run);
      }
    }
    return passes;
  }

  /** Applies one request to stripe after stripe. Not thread-safe. */
  static final class Finder {
    private final ScanRequest request;
    private final List<Condition> conditions = new ArrayList<>();
    private final Map<Integer, Map.Entry<Dictionary, BitSet>> lastCodes = new HashMap<>();

    Finder(ScanRequest request) {
      this.request = request;
      // A stripe that is ruled out by a number need not have its dictionary read.
      request.conditions().stream().filter(Between.class::isInstance).forEach(conditions::add);
      request.conditions().stream().filter(OneOf.class::isInstance).forEach(conditions::add);
    }

    /** Null if there are none. */
    @Nullable Candidates in(Stripe stripe) {
      if (stripe.rowCount() == 0
          || stripe.endOffset() <= request.fromOffset()
          || stripe.firstOffset() >= request.toOffset()) {
        return null;
      }
      List<RunTest> tests = new ArrayList<>();
      for (int i = 0; i < conditions.size(); i++) {
        RunTest test = bind(i, stripe);
        if (test == null) {
          return null;
        }
        Chunk chunk = test.column().chunk;
        if (chunk.min() > chunk.max() || !test.mayPass(chunk.min(), chunk.max())) {
          return null;
        } else if (!test.passesAll(chunk.nulls(), chunk.min(), chunk.max())) {
          tests.add(test);
        }
      }
      if (stripe.firstOffset() < request.fromOffset() || stripe.endOffset() > request.toOffset()) {
        tests.add(stripe.offsetsBetween(request.fromOffset(), request.toOffset() - 1));
      }
      Candidates found = new Candidates(stripe, tests);
      return found.runs.length == 0 ? null : found;
    }

    /** Null if no row can pass. */
    private @Nullable RunTest bind(int number, Stripe stripe) {
      Condition condition = conditions.get(number);
      StoredColumn column = stripe.column(condition.column());
      if (column == null) {
        return null;
      } else if (condition instanceof Between range) {
        return column == stripe.arrivals
            ? stripe.offsetsBetween(range.low(), range.high())
            : new RunTest(column, range.low(), range.high(), null);
      }
      Dictionary dictionary = column.dictionary();
      Map.Entry<Dictionary, BitSet> known = lastCodes.get(number);
      if (known == null || known.getKey() != dictionary) {
        known = Map.entry(dictionary, codesOf((OneOf) condition, dictionary));
        lastCodes.put(number, known);
      }
      BitSet codes = known.getValue();
      int first = codes.nextSetBit(0);
      return first < 0
          ? null
          : new RunTest(
              column,
              first,
              codes.length() - 1,
              codes.nextClearBit(first) == codes.length() ? null : codes);
    }

    private static BitSet codesOf(OneOf condition, Dictionary dictionary) {
      BitSet codes = new BitSet();
      String[] strings = dictionary.strings();
      for (int code = 1; code < dictionary.size(); code++) {
        if (condition.texts().contains(strings[code])) {
          codes.set(code);
        }
      }
      return codes;
    }
  }
}
