package dev.tufa.streaming.aggregate;

import static dev.tufa.streaming.function.Oracle.SCHEMA;
import static dev.tufa.streaming.function.Oracle.TIME;
import static dev.tufa.streaming.function.Oracle.aggregate;
import static dev.tufa.streaming.function.Oracle.assertRows;
import static dev.tufa.streaming.function.Oracle.call;
import static dev.tufa.streaming.function.Oracle.keyOf;
import static dev.tufa.streaming.function.Oracle.pick;
import static dev.tufa.streaming.function.Oracle.randomAggregate;
import static dev.tufa.streaming.function.Oracle.randomKeys;
import static dev.tufa.streaming.function.Oracle.randomRow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.function.Accumulator;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Script;
import dev.tufa.streaming.time.Grid;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random groups and hopping windows over random rows equal a plain recomputation. */
class AggregatePropertyTest {
  private static final long STEP = 5;
  private static final long ORIGIN = 2;
  private static final long IDLE = 12;

  private record Case(List<Integer> keys, int steps, List<Call> calls, Script script) {
    HopAggregate hop(Mode mode) {
      return new HopAggregate(
          SCHEMA,
          keys,
          TIME,
          Grid.ofMillis(STEP, ORIGIN),
          steps,
          EmptyWindows.NONE,
          calls,
          mode,
          IDLE);
    }

    List<Object[]> rows() {
      return script.events().stream().map(Script.Event::values).toList();
    }

    /** A window's output row, or null if it is empty. */
    List<Object> window(List<Object> key, long end, List<Object[]> rows) {
      long start = end - steps * STEP;
      List<Object[]> inside =
          rows.stream()
              .filter(row -> row[TIME] instanceof Long time && time >= start && time < end)
              .sorted(Comparator.comparing(row -> stepStart((Long) row[TIME])))
              .toList();
      List<Object> output = new ArrayList<>(key);
      output.addAll(List.of(start, end));
      calls.forEach(call -> output.add(aggregate(call, inside)));
      return inside.isEmpty() ? null : output;
    }
  }

  /** One key, as the manual describes it. */
  private static final class PlainKey {
    final List<Object[]> rows = new ArrayList<>();
    long closedThrough = stepStart(-100);
    long newest = -100;
    long arrival;
    boolean closedSinceLastRow;

    List<List<Object>> close(Case c, List<Object> key, long keyClock) {
      List<List<Object>> closed = new ArrayList<>();
      for (long end = closedThrough + STEP; end <= keyClock; end += STEP) {
        List<Object> window = c.window(key, end, rows);
        if (window != null) {
          closed.add(window);
          closedThrough = end;
          closedSinceLastRow = true;
        }
      }
      return closed;
    }

    boolean isLate(long time) {
      long step = stepStart(time);
      return step < stepStart(newest) || (step == stepStart(newest) && closedSinceLastRow);
    }
  }

  private static long stepStart(long time) {
    return time - Math.floorMod(time - ORIGIN, STEP);
  }

  private static Case randomCase(int seed, boolean disorder, boolean ticks) {
    Random random = new Random(seed);
    Script script = new Script(SCHEMA);
    double nullRate = pick(random, List.of(0.0, 0.1, 0.7));
    long time = -20;
    long clock = 0;
    for (int row = 0; row < 70; row++) {
      if (ticks && (row == 0 || random.nextInt(5) == 0)) {
        clock += random.nextInt(1, 25);
        script.tick(clock);
      }
      time += random.nextInt(15) == 0 ? 30 : random.nextInt(3);
      Long stamp = time;
      if (disorder && random.nextInt(6) == 0) {
        stamp = random.nextInt(4) == 0 ? null : Long.valueOf(time - random.nextInt(12));
      }
      script.row(randomRow(random, stamp, 3, nullRate));
    }
    List<Call> calls = Stream.generate(() -> randomAggregate(random)).limit(seed % 6).toList();
    return new Case(randomKeys(random), pick(random, List.of(1, 2, 3, 9)), calls, script);
  }

  @Test
  void liveWindowsCloseByTheirKeysOwnRowsAndClock() {
    for (int seed = 0; seed < 100; seed++) {
      Case c = randomCase(seed, true, true);
      Map<List<Object>, PlainKey> keys = new TreeMap<>(Values::compare);
      List<List<Object>> expected = new ArrayList<>();
      List<Integer> causes = new ArrayList<>();
      List<String> late = new ArrayList<>();
      for (int cause = 0; cause < c.script.events().size(); cause++) {
        Object[] row = c.script.events().get(cause).values();
        long clock = c.script.events().get(cause).clock();
        List<List<Object>> closed = new ArrayList<>();
        if (row == null) {
          keys.forEach(
              (key, k) -> {
                if (clock - k.arrival >= IDLE) {
                  closed.addAll(k.close(c, key, k.newest + clock - k.arrival - IDLE));
                }
              });
          closed.sort(Comparator.comparing(window -> (Long) window.get(c.keys.size() + 1)));
        } else {
          PlainKey k = keys.computeIfAbsent(keyOf(c.keys, row), key -> new PlainKey());
          if (row[TIME] instanceof Long time && !k.isLate(time)) {
            closed.addAll(k.close(c, keyOf(c.keys, row), time));
            k.rows.add(row);
            k.newest = Math.max(k.newest, time);
            k.arrival = clock;
            k.closedSinceLastRow = false;
          } else {
            late.add("late " + cause);
          }
        }
        expected.addAll(closed);
        causes.addAll(Collections.nCopies(closed.size(), cause));
      }
      Script.Outcome outcome = c.script.live(() -> c.hop(Mode.LIVE));
      assertRows(outcome.rows(), expected, "seed " + seed);
      assertThat(outcome.outputs()).map(Script.Output::cause).isEqualTo(causes);
      assertThat(outcome.problems()).containsExactlyInAnyOrderElementsOf(late);
    }
  }

  @Test
  void onHistoryEveryRowCountsInEveryWindowThatHoldsIt() {
    for (int seed = 0; seed < 60; seed++) {
      boolean ordered = seed % 4 < 2;
      Case c = randomCase(seed, !ordered, false);
      Map<List<Object>, List<Object[]>> byKey = new TreeMap<>(Values::compare);
      c.rows()
          .forEach(
              row -> byKey.computeIfAbsent(keyOf(c.keys, row), k -> new ArrayList<>()).add(row));
      List<List<Object>> expected = new ArrayList<>();
      for (long end = stepStart(-100); end < 1000; end += STEP) {
        for (var key : byKey.entrySet()) {
          expected.add(c.window(key.getKey(), end, key.getValue()));
        }
      }
      expected.removeIf(Objects::isNull);
      List<List<Object>> actual = c.script.bounded(() -> c.hop(Mode.UNORDERED)).rows();
      assertRows(actual, expected, "seed " + seed);
      if (ordered) {
        assertThat(new HashSet<>(c.script.bounded(() -> c.hop(Mode.ORDERED)).rows()))
            .isEqualTo(new HashSet<>(actual));
      }
    }
  }

  @Test
  void groupsAndAccumulatorsEqualAPlainRecomputation() {
    for (int seed = 0; seed < 100; seed++) {
      Case c = randomCase(seed, true, false);
      Map<List<Object>, List<Object[]>> byKey = new LinkedHashMap<>();
      c.rows()
          .forEach(
              row -> byKey.computeIfAbsent(keyOf(c.keys, row), k -> new ArrayList<>()).add(row));
      List<List<Object>> expected = new ArrayList<>();
      List<List<Object>> accumulated = new ArrayList<>();
      byKey.forEach(
          (key, rows) -> {
            expected.add(
                Stream.concat(key.stream(), c.calls.stream().map(call -> aggregate(call, rows)))
                    .toList());
            accumulated.add(
                Stream.concat(key.stream(), c.calls.stream().map(call -> accumulate(call, rows)))
                    .toList());
          });
      var actual = c.script.bounded(() -> new GroupAggregate(SCHEMA, c.keys, c.calls)).rows();
      assertRows(actual, expected, "seed " + seed);
      assertThat(accumulated).isEqualTo(actual);
    }
  }

  private static Object accumulate(Call call, List<Object[]> rows) {
    Accumulator accumulator = Accumulator.factory(call).get();
    rows.forEach(accumulator::add);
    return accumulator.result();
  }
}
