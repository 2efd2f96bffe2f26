package dev.tufa.streaming.rowpattern;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.RowProblems;
import it.unimi.dsi.fastutil.objects.ObjectArrays;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds each key's matches as its rows come, by following all paths through the {@link Automaton}
 * at once, in order of preference (Pike's method). Of the paths at one place that have the same
 * future, only the first is kept, so no choice is tried twice.
 *
 * <p>A match is final once no path that is preferred to it is left. The search then starts again
 * where the skip says. If a path's future does not depend on where it began, paths from all starts
 * run together, and a match is found in one pass; otherwise the starts are tried in turn.
 */
final class Search {
  private static final int MAX_PATHS = 100_000;
  private static final long MAX_STEPS_FOR_A_ROW = 500_000_000;
  private static final long STEPS_BETWEEN_CHECKS = 1 << 16;

  private final MatchClauses clauses;
  private final Automaton automaton;
  private final Conditions conditions;
  private final MatchResults results;
  private final boolean startsTogether;
  private final long firstVariables;

  // The paths after the row at hand. By place: the row's stamp, and the only path there so far.
  private Path[] next = new Path[8];
  private int nextCount;
  private long stamp;
  private final long[] stamps;
  private final @Nullable Path[] occupants;
  private Set<List<Object>> crowd = new HashSet<>();

  private RowProblems problems = RowProblems.STRICT;
  private int cause;
  private long steps;
  private long nextCheck;

  Search(MatchClauses clauses, Automaton automaton, Conditions conditions, MatchResults results) {
    this.clauses = clauses;
    this.automaton = automaton;
    this.conditions = conditions;
    this.results = results;
    startsTogether = conditions.blank() == null && !clauses.isTimed();
    firstVariables =
        Arrays.stream(automaton.successorsOf(Automaton.START))
            .mapToLong(place -> 1L << automaton.variableOf(place))
            .reduce(0, (first, second) -> first | second);
    stamps = new long[automaton.size()];
    occupants = new Path[automaton.size()];
  }

  void begin(RowProblems listener) {
    problems = listener;
  }

  /** Whether a match may begin with a row that fits these variables. */
  boolean mayBegin(long variables) {
    return (variables & firstVariables) != 0 || automaton.accepts(Automaton.START);
  }

  /**
   * Goes through the key's new rows.
   *
   * @param passed no later row is dated before this; Long.MAX_VALUE if there is no later row
   */
  void advance(KeyRows key, int slot, long passed, int rowCause) {
    cause = rowCause;
    long limit = steps + MAX_STEPS_FOR_A_ROW;
    while (!key.isEmpty()) {
      if (key.cursor < key.end) {
        take(key, key.cursor++);
      } else if (passed >= key.expiry()) {
        giveUp(key, passed == Long.MAX_VALUE);
      } else {
        return;
      }
      if (key.pathCount == 0) {
        settle(key, slot);
      }
      if (steps > nextCheck) {
        nextCheck = steps + STEPS_BETWEEN_CHECKS;
        problems.checkCancelled();
      }
      if (steps > limit) {
        throw tooCostly("tries too many rows again and again");
      }
    }
  }

  private static TufaException tooCostly(String fault) {
    return new TufaException(
        ErrorCode.LIMIT_EXCEEDED,
        "MATCH_RECOGNIZE "
            + fault
            + ". Make the conditions in DEFINE exclude each other, bound the quantifiers, or add a short WITHIN.");
  }

  private void take(KeyRows key, long row) {
    if (key.timeOf(row) >= key.expiry() && clauses.isTimed()) {
      key.pathCount = 0;
      return;
    }
    stamp++;
    nextCount = 0;
    boolean isCut = false;
    for (int i = 0; i < key.pathCount && !isCut; i++) {
      Path path = key.paths[i];
      isCut = extend(key, path, path.start, path.memory, row);
      path.memory = null;
    }
    if (key.best == null
        && (startsTogether || row == key.first)
        && (row == 0 || !clauses.fromStart())) {
      isCut = extend(key, Path.NO_ROWS, row, conditions.blank(), row);
      if (!isCut && !clauses.toEnd() && automaton.accepts(Automaton.START)) {
        keep(key, Path.NO_ROWS, row, row);
      }
    }
    if (key.paths.length < nextCount) {
      key.paths = new Path[2 * nextCount];
    }
    for (int i = 0; i < nextCount; i++) {
      key.paths[i] = next[i];
    }
    key.pathCount = nextCount;
    key.first = nextCount > 0 ? next[0].start : key.first;
    if (!crowd.isEmpty()) {
      crowd = new HashSet<>();
    }
  }

  /** Takes a path on by a row. Says whether that made a match, which no later path can beat. */
  private boolean extend(
      KeyRows key, Path path, long start, Conditions.@Nullable Memory before, long row) {
    long fits = key.fitsOf(row);
    int[] places = automaton.successorsOf(path.place);
    steps += places.length + 1;
    for (int place : places) {
      int variable = automaton.variableOf(place);
      if ((fits >>> variable & 1) == 0 || (before == null && stamps[place] == stamp)) {
        continue;
      }
      Conditions.Memory memory =
          before == null ? null : conditions.after(before, variable, key, row);
      if (!conditions.allow(variable, memory, key, row, cause, problems)) {
        continue;
      }
      Path longer = new Path(place, path, start, memory);
      if (!isFirstOfItsKind(longer)) {
        continue;
      }
      if (clauses.toEnd() || automaton.successorsOf(place).length > 0) {
        addNext(longer);
      }
      if (!clauses.toEnd() && automaton.accepts(place)) {
        keep(key, longer, start, row + 1);
        return true;
      }
    }
    return false;
  }

  private boolean isFirstOfItsKind(Path path) {
    if (stamps[path.place] != stamp) {
      stamps[path.place] = stamp;
      if (path.memory != null) {
        occupants[path.place] = path;
      }
      return true;
    }
    Path occupant = occupants[path.place];
    if (occupant != null) {
      crowd.add(kindOf(occupant));
      occupants[path.place] = null;
    }
    // Comparing two paths costs as much as many steps.
    steps += 20;
    return crowd.add(kindOf(path));
  }

  private static List<Object> kindOf(Path path) {
    return List.of(path.place, requireNonNull(path.memory).identity());
  }

  private void addNext(Path path) {
    if (nextCount == MAX_PATHS) {
      throw tooCostly("has over " + MAX_PATHS + " ways to match the same rows");
    }
    next = ObjectArrays.grow(next, nextCount + 1);
    next[nextCount++] = path;
  }

  private static void keep(KeyRows key, Path match, long start, long end) {
    key.best = match;
    key.bestStart = start;
    key.bestEnd = end;
  }

  /** Ends the paths, for which no further row will do. */
  private void giveUp(KeyRows key, boolean atEnd) {
    for (int i = 0; atEnd && clauses.toEnd() && i < key.pathCount && key.best == null; i++) {
      if (automaton.accepts(key.paths[i].place)) {
        keep(key, key.paths[i], key.paths[i].start, key.end);
      }
    }
    key.pathCount = 0;
  }

  /** Gives out the match, if there is one, and starts again. */
  private void settle(KeyRows key, int slot) {
    Path match = key.best;
    long restart = startsTogether ? key.cursor : key.first + 1;
    if (match != null) {
      key.best = null;
      key.matchCount++;
      steps += key.bestEnd - key.bestStart;
      results.add(key, slot, match, cause);
      restart = key.bestEnd == key.bestStart ? key.bestStart + 1 : skip(key, match);
    }
    key.first = restart;
    key.cursor = restart;
  }

  private long skip(KeyRows key, Path match) {
    if (clauses.skip() == MatchClauses.Skip.PAST_LAST_ROW) {
      return key.bestEnd;
    } else if (clauses.skip() == MatchClauses.Skip.TO_NEXT_ROW) {
      return key.bestStart + 1;
    }
    long target = -1;
    Path path = match;
    for (long row = key.bestEnd - 1; row >= key.bestStart; row--) {
      if ((clauses.skipVariables() >>> automaton.variableOf(path.place) & 1) != 0
          && (target < 0 || clauses.skip() == MatchClauses.Skip.TO_FIRST)) {
        target = row;
      }
      path = requireNonNull(path.before);
    }
    if (target <= key.bestStart) {
      problems.failed(
          cause,
          new TufaException(
              ErrorCode.INVALID_VALUE,
              "AFTER MATCH SKIP TO names "
                  + (target < 0
                      ? "a variable that a match lacks"
                      : "the first row of a match, and so would find it for ever")
                  + ". Skip to another variable, or TO NEXT ROW."));
    }
    return Math.max(target, key.bestStart + 1);
  }
}
