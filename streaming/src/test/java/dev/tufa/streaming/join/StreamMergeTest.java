package dev.tufa.streaming.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.SavedBytes;
import dev.tufa.streaming.time.Timing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StreamMergeTest {
  private static final Schema ROWS =
      Schema.of(
          new Column("t", DataType.TIMESTAMP),
          new Column("k", DataType.VARCHAR),
          new Column("n", DataType.BIGINT));
  private static final MergeInput INPUT = new MergeInput(ROWS, List.of(1), 0, Timing.DEFAULT, 0);
  private static final long NOW = 1_800_000_000_000L;

  enum Kind {
    UNION,
    ASOF,
    LEFT_INTERVAL,
    ACROSS_KEYS,
    AT_ONCE;

    Pipeline pipeline() {
      Pipeline pipeline = new Pipeline();
      operator().addTo(pipeline, List.of(pipeline.addSource(ROWS), pipeline.addSource(ROWS)));
      return pipeline;
    }

    private StreamMerge operator() {
      if (this == UNION) {
        return new StreamUnion(List.of(INPUT, INPUT));
      }
      JoinBand band =
          this == ASOF
              ? new JoinBand(false, 0, null, new JoinBand.Edge(0, 0), true)
              : new JoinBand(
                  false, 0, new JoinBand.Edge(0, -300), new JoinBand.Edge(0, 200), false);
      JoinShape shape =
          new JoinShape(
              ROWS,
              ROWS,
              this == AT_ONCE ? JoinKind.INNER : JoinKind.LEFT,
              List.of(new JoinKey(1, 1, false)),
              List.of(band),
              column -> false,
              column -> true);
      JoinOrdering ordering =
          this == AT_ONCE
              ? JoinOrdering.NONE
              : this == ACROSS_KEYS ? JoinOrdering.ACROSS_KEYS : JoinOrdering.BY_KEY;
      return new StreamJoin(shape, INPUT, INPUT, null, ordering);
    }
  }

  /** With disorder, wrong dates, NULLs, and old rows among live ones. */
  @ParameterizedTest
  @EnumSource
  void neitherBatchesNorRestoresChangeTheRowsOrTheirOrder(Kind kind) {
    for (int seed = 0; seed < 6; seed++) {
      assertThat(run(kind, seed, true)).hasSizeGreaterThan(300).isEqualTo(run(kind, seed, false));
    }
  }

  private static List<String> run(Kind kind, int seed, boolean rowByRow) {
    Random random = new Random(seed);
    Pipeline pipeline = kind.pipeline();
    List<String> lines = new ArrayList<>();
    long number = 0;
    for (long clock = NOW; clock < NOW + 20_000; clock += 500) {
      collect(pipeline.tick(clock, RowProblems.IGNORED), lines);
      int input = random.nextInt(2);
      long age = seed % 2 == 0 && clock < NOW + 15_000 ? 86_400_000 : 0;
      BatchBuilder builder = new BatchBuilder(ROWS);
      for (int row = random.nextInt(4) == 0 ? 0 : random.nextInt(200); row > 0; row--) {
        long off = random.nextInt(200) == 0 ? random.nextInt() * 1000L : random.nextInt(700);
        builder.addRow(
            random.nextInt(50) == 0 ? null : (Object) (clock - age - off),
            "k" + random.nextInt(1 + random.nextInt(6)),
            number++);
      }
      Batch rows = builder.build();
      int size = rowByRow ? 1 : Math.max(1, rows.size());
      for (int from = 0; from < rows.size(); from += size) {
        collect(
            pipeline.push(input, rows.copy(from, from + size), clock, RowProblems.IGNORED), lines);
      }
      pipeline = rowByRow ? restored(kind, pipeline) : pipeline;
    }
    return lines;
  }

  private static Pipeline restored(Kind kind, Pipeline old) {
    Pipeline fresh = kind.pipeline();
    for (int i = 0; i < old.states().size(); i++) {
      var target = fresh.states().get(i);
      old.states()
          .get(i)
          .drain(true, (key, state) -> target.restore(key, state, SavedBytes.FORMAT));
    }
    return fresh;
  }

  private static void collect(Batch rows, List<String> lines) {
    for (int row = 0; row < rows.size(); row++) {
      lines.add(Arrays.toString(rows.row(row)));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"UNION", "LEFT_INTERVAL"})
  void aLongLoadOfKeysThatOnlyOneInputHasIsNotHeldToItsEnd(Kind kind) {
    Pipeline pipeline = kind.pipeline();
    long mostBytes = 0;
    long given = 0;
    for (long first = 0; first < 1_500_000; first += 10_000) {
      for (int input = 0; input < 2; input++) {
        Batch rows = rows("only " + input, first, 10_000, n -> n);
        given += pipeline.push(input, rows, NOW, RowProblems.STRICT).size();
        mostBytes = Math.max(mostBytes, pipeline.memoryBytes());
      }
    }
    assertThat(given).isGreaterThan(1_000_000);
    assertThat(mostBytes).isLessThan(120 << 20);
  }

  @Test
  void aLoadInNoOrderIsSortedOnce() {
    int count = 400_000;
    Pipeline pipeline = Kind.ASOF.pipeline();
    pipeline.push(0, rows("k", 0, count, n -> n * 7919 % count), NOW, RowProblems.STRICT);
    Batch joined = pipeline.push(1, rows("k", count, 1, n -> n), NOW, RowProblems.STRICT);
    assertThat(joined.size()).isEqualTo(count);
    assertThat(joined.longs(0).ascends(count)).isTrue();
  }

  private static Batch rows(String key, long first, int count, LongUnaryOperator timeOf) {
    BatchBuilder rows = new BatchBuilder(ROWS);
    for (long n = first; n < first + count; n++) {
      rows.addRow(timeOf.applyAsLong(n), key, n);
    }
    return rows.build();
  }
}
