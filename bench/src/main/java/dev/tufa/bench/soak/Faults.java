package dev.tufa.bench.soak;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import dev.tufa.bench.harness.Report;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;

/** Counts what was checked and what was wrong, by subject, and prints examples as it finds them. */
final class Faults {
  private static final int EXAMPLES = 5;

  private record Tally(long checked, long wrong) {
    Tally plus(Tally other) {
      return new Tally(checked + other.checked, wrong + other.wrong);
    }
  }

  private final Map<String, Tally> tallies = new LinkedHashMap<>();

  /** Each row is to be found as often as it is expected, in any order. */
  void compare(
      String subject, String where, Collection<String> expected, Collection<String> found) {
    Multiset<String> wanted = HashMultiset.create(expected);
    Multiset<String> had = HashMultiset.create(found);
    add(subject, expected.size(), where + " lacks", Multisets.difference(wanted, had));
    add(subject, 0, where + " should not have", Multisets.difference(had, wanted));
  }

  synchronized void add(String subject, long checked, String complaint, Collection<String> wrong) {
    tallies.merge(subject, new Tally(checked, wrong.size()), Tally::plus);
    if (!wrong.isEmpty()) {
      System.err.printf("%s %d: %s%n", complaint, wrong.size(), Iterables.limit(wrong, EXAMPLES));
    }
  }

  /** Fails if anything was wrong. */
  synchronized void report(Report report) {
    tallies.forEach(
        (subject, tally) ->
            report.bounded(
                "Soak: %s, faults in %,d".formatted(subject, tally.checked),
                (double) tally.wrong,
                1));
    if (tallies.values().stream().anyMatch(tally -> tally.wrong > 0)) {
      throw new IllegalStateException("The soak has found faults");
    }
  }
}
