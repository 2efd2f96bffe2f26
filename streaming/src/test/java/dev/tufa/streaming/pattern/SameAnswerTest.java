package dev.tufa.streaming.pattern;

import static dev.tufa.streaming.pattern.Fixture.AREA;
import static dev.tufa.streaming.pattern.Fixture.EXCLUSIVE;
import static dev.tufa.streaming.pattern.Fixture.INDEPENDENT;
import static dev.tufa.streaming.pattern.Fixture.PR;
import static dev.tufa.streaming.pattern.Fixture.TAG;
import static dev.tufa.streaming.pattern.Fixture.found;
import static dev.tufa.streaming.pattern.Fixture.matcher;
import static dev.tufa.streaming.pattern.Fixture.push;
import static dev.tufa.streaming.pattern.Fixture.randomExpression;
import static dev.tufa.streaming.pattern.Fixture.randomRows;
import static dev.tufa.streaming.pattern.Fixture.settings;
import static dev.tufa.streaming.pattern.Fixture.tick;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.operator.SavedBytes;
import dev.tufa.streaming.pattern.Fixture.Found;
import dev.tufa.streaming.pattern.Fixture.Row;
import dev.tufa.streaming.pattern.PatternDefinition.Selection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Nothing about how a pattern is run may change its rows or their order. */
class SameAnswerTest {
  private static final int PATTERNS = 6;
  private static final int CASES = 150;

  /** Rows that arrived together. Some gaps are long enough for keys' clocks to run on. */
  private record Entry(long clock, List<Row> rows) {}

  private record Case(
      int seed, MatcherSettings settings, PatternDefinition[] patterns, List<Entry> log) {
    static Case of(int seed) {
      Random random = new Random(seed);
      TransitionTable table = new TransitionTable();
      for (int i = 0; i < 9; i++) {
        table.put(null, "" + "ABC".charAt(i / 3), "" + "ABD".charAt(i % 3), random.nextDouble());
      }
      Uncertainty uncertainty =
          switch (seed % 5) {
            case 0 -> Uncertainty.NONE;
            case 1 -> INDEPENDENT;
            case 2 -> EXCLUSIVE;
            default ->
                new Uncertainty(PR, TAG, new Uncertainty.Chain(table, AREA, -1, seed % 5 == 4));
          };
      PatternDefinition[] patterns = new PatternDefinition[PATTERNS];
      PatternExpression previous = null;
      for (int i = 0; i < PATTERNS; i++) {
        // Every other pattern contains the one before, under another window and threshold.
        previous =
            i % 2 == 0
                ? randomExpression(random, 2, uncertainty.chain() == null)
                : random.nextBoolean() ? previous : Fixture.seq(previous, "b");
        Selection selection = Selection.values()[(seed / 5 + i / 4) % 2];
        double least = random.nextBoolean() ? 0 : random.nextDouble() * 0.3;
        patterns[i] = Fixture.pattern(previous, 3 + random.nextInt(12), selection, least);
      }
      List<Row> rows = randomRows(random, 90, 2, seed % 5 == 0);
      List<Entry> log = new ArrayList<>();
      long clock = 0;
      for (int from = 0; from < rows.size(); from += 6) {
        clock += random.nextInt(3) == 0 ? Fixture.IDLE + random.nextInt(6) : 1;
        log.add(new Entry(clock, rows.subList(from, from + 6)));
      }
      log.add(new Entry(clock + 2 * Fixture.IDLE, List.of()));
      return new Case(seed, Fixture.settings(uncertainty), patterns, log);
    }

    List<Found> alone(PatternDefinition pattern) {
      return play(matcher(settings, pattern), log, 0);
    }
  }

  private static List<Batch> play(PatternMatcher matcher, List<Entry> log) {
    return log.stream()
        .flatMap(e -> Stream.of(tick(matcher, e.clock), push(matcher, e.rows, e.clock)))
        .toList();
  }

  private static List<Found> play(PatternMatcher matcher, List<Entry> log, int pattern) {
    return of(play(matcher, log), pattern);
  }

  private static List<Found> of(List<Batch> output, int pattern) {
    return output.stream().flatMap(batch -> found(batch, pattern).stream()).toList();
  }

  private static void assertSameAsAlone(Function<Case, List<Batch>> way) {
    int total = 0;
    for (int seed = 0; seed < CASES; seed++) {
      Case test = Case.of(seed);
      List<Batch> output = way.apply(test);
      for (int i = 0; i < PATTERNS; i++) {
        assertThat(of(output, i))
            .as("seed %d, pattern %d: %s", seed, i, test.patterns[i].expression())
            .isEqualTo(test.alone(test.patterns[i]));
        total += of(output, i).size();
      }
    }
    assertThat(total).isGreaterThan(5_000);
  }

  /** In such batches most rows are skimmed, where a batch of one row never is. */
  @Test
  void amongRowsThatFitNothing() {
    int total = 0;
    for (int seed = 0; seed < CASES; seed++) {
      Case test = Case.of(seed);
      Random random = new Random(seed);
      PatternMatcher whole = matcher(test.settings, test.patterns);
      PatternMatcher singly = matcher(test.settings, test.patterns);
      for (Entry entry : test.log) {
        List<Row> rows = new ArrayList<>();
        for (Row row : entry.rows) {
          for (int i = 0; i < 3; i++) {
            rows.add(new Row(row.time() - random.nextInt(3), "idle", "Z", 0, 0, row.site(), -1));
          }
          rows.add(row);
        }
        List<Batch> found = List.of(tick(whole, entry.clock), push(whole, rows, entry.clock));
        List<Batch> expected = new ArrayList<>(List.of(tick(singly, entry.clock)));
        rows.forEach(row -> expected.add(push(singly, List.of(row), entry.clock)));
        for (int i = 0; i < PATTERNS; i++) {
          assertThat(of(found, i)).as("seed %d, pattern %d", seed, i).isEqualTo(of(expected, i));
          total += of(found, i).size();
        }
      }
    }
    assertThat(total).isGreaterThan(5_000);
  }

  @Test
  void sharingNodes() {
    assertSameAsAlone(test -> play(matcher(test.settings, test.patterns), test.log));
  }

  @Test
  void doingWithoutTheMappingTable() {
    assertSameAsAlone(
        test -> {
          PatternDefinition[] scanned =
              Arrays.stream(test.patterns)
                  .map(p -> with(p, Fixture.steps(false), p.leastProbability()))
                  .toArray(PatternDefinition[]::new);
          return play(matcher(test.settings, scanned), test.log);
        });
  }

  private static PatternDefinition with(
      PatternDefinition p, List<StepDefinition> steps, double least) {
    return new PatternDefinition(
        p.name(), p.expression(), p.withinMillis(), steps, p.period(), p.selection(), least);
  }

  @Test
  void restoringAfterEveryRow() {
    assertSameAsAlone(
        test -> {
          List<Batch> output = new ArrayList<>();
          Map<byte[], byte[]> saved = new TreeMap<>(Arrays::compare);
          for (Entry entry : test.log) {
            for (int row = -1; row < entry.rows.size(); row++) {
              PatternMatcher matcher = matcher(test.settings, test.patterns);
              saved.forEach((key, state) -> matcher.state().restore(key, state, SavedBytes.FORMAT));
              output.add(
                  row < 0
                      ? tick(matcher, entry.clock)
                      : push(matcher, entry.rows.subList(row, row + 1), entry.clock));
              matcher.state().drainChanges((key, state) -> saved.compute(key, (k, old) -> state));
            }
          }
          return output;
        });
  }

  @Test
  void joiningLateWhileAnotherPatternComesAndGoes() {
    assertSameAsAlone(
        test -> {
          List<Batch> output = new ArrayList<>();
          PatternMatcher group = matcher(test.settings, test.patterns[0]);
          group.add(PATTERNS, test.patterns[3]);
          int position = 0;
          for (int i = 1; i < PATTERNS; i++) {
            output.addAll(play(group, test.log.subList(position, position + 2)));
            position += 2;
            PatternMatcher backtest = new PatternMatcher(test.settings);
            backtest.add(i, test.patterns[i]);
            output.addAll(play(backtest, test.log.subList(0, position)));
            group.add(i, test.patterns[i]);
            group.absorb(backtest);
            if (i == 4) {
              group.remove(PATTERNS);
            }
          }
          output.addAll(play(group, test.log.subList(position, test.log.size())));
          return output;
        });
  }

  @Test
  void pruningLosesNoMatch() {
    int pruned = 0;
    for (int seed = 0; seed < CASES; seed++) {
      Case test = Case.of(seed);
      for (PatternDefinition pattern : test.patterns) {
        List<Found> all = test.alone(with(pattern, pattern.steps(), 0));
        List<Found> likely = all.stream().filter(match -> match.probability() >= 0.1).toList();
        assertThat(test.alone(with(pattern, pattern.steps(), 0.1)))
            .as("seed %d: %s", seed, pattern.expression())
            .isEqualTo(likely);
        pruned += all.size() - likely.size();
      }
    }
    assertThat(pruned).isGreaterThan(1_000);
  }
}
