package dev.tufa.streaming.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Script;
import dev.tufa.streaming.operator.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TimeGateTest {
  private static final long MINUTE = 60_000;
  private static final long HOUR = 60 * MINUTE;
  private static final long NOW = 1000 * HOUR;
  private static final long IDLE = 20;
  private static final Schema SCHEMA =
      Schema.of(
          new Column("key", DataType.VARCHAR),
          new Column("time", DataType.TIMESTAMP),
          new Column("id", DataType.BIGINT));

  private static Supplier<Operator> gate(long lateness) {
    return () -> new TimeGate(SCHEMA, List.of(0), 1, new Timing(lateness, false, IDLE), true);
  }

  /** Rows of one key that arrive now, dated so many minutes ahead. */
  private static Script ahead(long... minutes) {
    Script script = new Script(SCHEMA).tick(NOW);
    Arrays.stream(minutes).forEach(m -> script.row("a", NOW + m * MINUTE, m));
    return script;
  }

  private static List<String> idsAndCauses(Script.Outcome outcome) {
    return outcome.outputs().stream().map(o -> o.values().get(2) + " by " + o.cause()).toList();
  }

  @Test
  void aRowFromTomorrowIsSetAsideWhenTheNextGoesBack() {
    Script.Outcome outcome = ahead(0, 1440, 1, 2).live(gate(0));
    assertThat(idsAndCauses(outcome)).containsExactly("0 by 1", "1 by 3", "2 by 4");
    assertThat(outcome.problems()).containsExactly("stray 3 [a] " + (NOW + 24 * HOUR));
    assertThat(idsAndCauses(ahead(12, 3).live(gate(0)))).containsExactly("3 by 2");
  }

  @Test
  void aFeedThatIsSteadilyAheadWaitsOnlyForItsSecondRow() {
    Script.Outcome outcome = ahead(480, 479, 481, 490).live(gate(0));
    assertThat(idsAndCauses(outcome))
        .containsExactly("480 by 2", "479 by 2", "481 by 3", "490 by 4");
    assertThat(outcome.problems()).isEmpty();
  }

  @Test
  void rowsInOrderPassAsTheVeryBatchThatCame() {
    BatchBuilder rows = new BatchBuilder(SCHEMA);
    LongStream.range(0, 50).forEach(i -> rows.addRow("k" + i % 3, NOW - 50 + i, i));
    Batch batch = rows.build();
    assertThat(learning().process(batch, new Step(Step.Kind.ROWS, NOW, RowProblems.STRICT)))
        .isSameAs(batch);
  }

  private static TimeGate learning() {
    return new TimeGate(SCHEMA, List.of(0), 1, new Timing(0, true, IDLE), true);
  }

  @Test
  void aRowWaitsForTheGreatestDisorderThatItsKeyHasShown() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      Script script = new Script(SCHEMA).tick(NOW);
      long[] newest = new long[2];
      long[] wait = new long[2];
      long[] passed = new long[2];
      List<List<Object>> waiting = new ArrayList<>();
      List<Script.Output> expected = new ArrayList<>();
      for (int cause = 1; cause < 400; cause++) {
        int key = random.nextInt(2);
        long time = NOW - 1000 + cause - random.nextInt(1 + (key == 0 ? 9 : cause));
        script.row("k" + key, time, (long) cause);
        waiting.add(List.of("k" + key, time, (long) cause));
        waiting.sort(Comparator.comparing(row -> (Long) row.get(1)));
        newest[key] = Math.max(newest[key], time);
        wait[key] = Math.max(wait[key], newest[key] - time);
        passed[key] = Math.max(passed[key], newest[key] - wait[key]);
        for (List<Object> row : List.copyOf(waiting)) {
          if (row.get(0).equals("k" + key) && (Long) row.get(1) <= passed[key]) {
            waiting.remove(row);
            expected.add(new Script.Output(cause, row));
          }
        }
      }
      assertThat(script.live(TimeGateTest::learning).outputs())
          .as("seed %d", seed)
          .isEqualTo(expected);
    }
  }

  /** However wild the dates, batches and restores change nothing. */
  @Test
  void everyRowLeavesOrIsListedWhateverItsDate() {
    long[] errors = {0, 0, 0, -3000, -5 * MINUTE, HOUR, -HOUR, 30 * HOUR, -400 * NOW, 400 * NOW};
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      long clock = 500 * NOW;
      long age = seed % 2 * NOW;
      long error = 0;
      Script script = new Script(SCHEMA).tick(clock);
      for (long id = 0; id < 150; id++) {
        error = random.nextInt(4) == 0 ? errors[random.nextInt(errors.length)] : error;
        if (random.nextInt(6) == 0) {
          clock += random.nextLong(3 * MINUTE);
          script.tick(clock);
        }
        script.row("k" + random.nextInt(2), clock - age + error + id, id);
      }
      script.live(TimeGateTest::learning);
      Script.Outcome outcome = script.bounded(TimeGateTest::learning);
      long left = outcome.rows().stream().map(row -> row.get(2)).distinct().count();
      assertThat(left + outcome.problems().size()).as("seed %d", seed).isGreaterThanOrEqualTo(150);
    }
  }

  @Test
  void theEndFreesEveryRow() {
    assertThat(idsAndCauses(ahead(-1, -2, 600).bounded(gate(HOUR))))
        .containsExactly("-2 by 4", "-1 by 4", "600 by 4");
  }

  @Test
  void rowsWaitUntilTheirKeyIsFarEnoughPastThemOrIdle() {
    for (int seed = 0; seed < 50; seed++) {
      Random random = new Random(seed);
      long lateness = random.nextInt(1, 15);
      Script script = new Script(SCHEMA).tick(NOW);
      Map<String, Long> newest = new HashMap<>();
      Map<String, Long> arrival = new HashMap<>();
      List<List<Object>> waiting = new ArrayList<>();
      List<Script.Output> expected = new ArrayList<>();
      long clock = NOW;
      for (int cause = 1; cause < 80; cause++) {
        if (random.nextInt(4) == 0) {
          clock += random.nextInt(1, 15);
          script.tick(clock);
        } else {
          String key = "k" + random.nextInt(3);
          long time = NOW + cause - random.nextInt(12);
          script.row(key, time, (long) cause);
          waiting.add(List.of(key, time, (long) cause));
          newest.merge(key, time, Math::max);
          arrival.put(key, clock);
        }
        waiting.sort(
            Comparator.<List<Object>, Long>comparing(row -> (Long) row.get(1))
                .thenComparing(row -> (String) row.get(0)));
        for (List<Object> row : List.copyOf(waiting)) {
          String key = (String) row.get(0);
          if (newest.get(key) >= (Long) row.get(1) + lateness || clock >= arrival.get(key) + IDLE) {
            waiting.remove(row);
            expected.add(new Script.Output(cause, row));
          }
        }
      }
      assertThat(script.live(gate(lateness)).outputs()).as("seed %d", seed).isEqualTo(expected);
    }
  }
}
