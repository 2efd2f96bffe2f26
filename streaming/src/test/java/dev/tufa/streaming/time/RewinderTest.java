package dev.tufa.streaming.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RewinderTest {
  private static final long HOUR = 3_600_000;
  private static final long THEN = 1000 * HOUR;
  private static final Step STEP = new Step(Step.Kind.ROWS, 5000 * HOUR, RowProblems.STRICT);
  private static final Schema SCHEMA =
      Schema.of(new Column("key", DataType.VARCHAR), new Column("time", DataType.TIMESTAMP));

  private static final class Count implements KeyState {
    long rows;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(rows);
    }

    @Override
    public void read(DataInput in) throws IOException {
      rows = in.readLong();
    }

    @Override
    public long memoryBytes() {
      return 24;
    }
  }

  /** Numbers each key's rows. The keys of every third result have a dictionary of their own. */
  private static final class Numberer implements Operator {
    final KeyedState<Count> state = new KeyedState<>(SCHEMA, List.of(0), Count::new);
    int calls;

    @Override
    public Batch process(Batch rows, Step step) {
      long[] numbers = new long[rows.size()];
      for (int row = 0; row < numbers.length; row++) {
        numbers[row] = ++state.get(state.slotOf(rows, row)).rows;
      }
      Vector keys = (++calls % 3 == 0 ? rows.copy() : rows).column(0);
      return rows.withColumns(new Vector[] {keys, new LongVector(numbers)});
    }

    @Override
    public KeyedState<?> state() {
      return state;
    }
  }

  private static List<String> run(Batch rows, int batchSize, Numberer numberer) {
    TimeGate gate = new TimeGate(SCHEMA, List.of(0), 1, new Timing(0, true, HOUR), true);
    Rewinder rewinder = new Rewinder(gate, numberer, List.of(0), any -> true, any -> true);
    List<String> results = new ArrayList<>();
    for (int from = 0; from < rows.size(); from += batchSize) {
      Batch part = rows.copy(from, Math.min(rows.size(), from + batchSize));
      Batch result = rewinder.process(gate.process(part, STEP), STEP);
      for (int row = 0; row < result.size(); row++) {
        results.add(Arrays.toString(result.row(row)) + " by " + (from + result.cause(row)));
      }
    }
    return results;
  }

  @Test
  void keysThatLeapOneAfterAnotherAreSavedAtOneCut() {
    BatchBuilder rows = new BatchBuilder(SCHEMA);
    for (long time : new long[] {THEN, THEN + 1, THEN + 5 * HOUR}) {
      for (int key = 0; key < 100; key++) {
        rows.addRow("k" + key, time);
      }
    }
    Numberer numberer = new Numberer();
    assertThat(run(rows.build(), 300, numberer)).hasSize(300);
    assertThat(numberer.calls).isEqualTo(2);
  }

  @Test
  void keysGoBackToTheSameStatesHoweverTheRowsAreBatched() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      BatchBuilder builder = new BatchBuilder(SCHEMA);
      for (int row = 0; row < 1000; row++) {
        long error = random.nextInt(12) == 0 ? (1 + random.nextInt(50)) * HOUR : 0;
        builder.addRow("k" + random.nextInt(30), THEN + row + error);
      }
      Batch rows = builder.build();
      List<String> expected = run(rows, 1, new Numberer());
      assertThat(expected).as("rows leave again after a rewind").hasSizeGreaterThan(1000);
      for (int size : new int[] {17, 1000}) {
        assertThat(run(rows, size, new Numberer())).as("seed %d", seed).isEqualTo(expected);
      }
    }
  }
}
