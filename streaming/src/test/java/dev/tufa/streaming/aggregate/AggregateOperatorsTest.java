package dev.tufa.streaming.aggregate;

import static dev.tufa.streaming.function.Oracle.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.operator.Limit;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Script;
import dev.tufa.streaming.operator.UnionAll;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.Span;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AggregateOperatorsTest {
  private static final Schema TIMES = Schema.of(new Column("time", DataType.TIMESTAMP));
  private static final long HOUR = 3_600_000;

  private static HopAggregate counts(Schema schema, Grid grid, int steps, Mode mode) {
    return new HopAggregate(
        schema, List.of(), 0, grid, steps, EmptyWindows.NONE, List.of(call("count")), mode, 30_000);
  }

  private static long millis(String instant) {
    return Instant.parse(instant).toEpochMilli();
  }

  @Test
  void noRowsAndNoKeysGiveOneRow() {
    List<Call> calls =
        List.of(call("count"), call("max", Argument.ofColumn(DataType.TIMESTAMP, 0)));
    Script none = new Script(TIMES);
    assertThat(none.bounded(() -> new GroupAggregate(TIMES, List.of(), calls)).rows())
        .containsExactly(Arrays.asList(0L, null));
    assertThat(none.bounded(() -> new GroupAggregate(TIMES, List.of(0), calls)).rows()).isEmpty();
  }

  @Test
  void anIdleKeyIsClosedOnceAndItsPanesAreFreed() {
    Script script = new Script(TIMES).tick(10_000).row(9_000L).row(10_000L).tick(89_999);
    Supplier<Operator> minutes = () -> counts(TIMES, Grid.ofMillis(60_000, 0), 1, Mode.LIVE);
    Operator waiting = minutes.get();
    assertThat(script.play(() -> waiting, 1, false, false).rows()).isEmpty();
    assertThat(waiting.state().nextDeadline()).isEqualTo(90_000);

    Operator closed = minutes.get();
    script.tick(90_000).tick(HOUR).row(11_000L).play(() -> closed, 1, false, false);
    assertThat(closed.state().memoryBytes()).isLessThan(waiting.state().memoryBytes());
    assertThat(script.live(minutes).rows()).containsExactly(List.of(0L, 60_000L, 2L));
    assertThat(script.live(minutes).problems()).containsExactly("late 6");
  }

  @Test
  void oldDataIsNeverClosedByTheClock() {
    Script script = new Script(TIMES).tick(16 * HOUR).row(0L).tick(1000 * HOUR);
    assertThat(script.live(() -> counts(TIMES, Grid.ofMillis(1000, 0), 1, Mode.LIVE)).rows())
        .isEmpty();
  }

  @Test
  void aDayFollowsItsCalendarAcrossAChangeOfClocks() {
    long midnight = millis("2024-03-30T23:00:00Z");
    Grid days = new Grid(new Span(1, Span.Unit.DAYS), midnight, ZoneId.of("Europe/Berlin"));
    Script script = new Script(TIMES);
    LongStream.range(0, 24).forEach(hour -> script.row(midnight + hour * HOUR));
    assertThat(script.live(() -> counts(TIMES, days, 1, Mode.LIVE)).rows())
        .containsExactly(List.of(midnight, midnight + 23 * HOUR, 23L));
  }

  @Test
  void datesAreWindowedAsTheirMidnights() {
    Schema dates = Schema.of(new Column("day", DataType.DATE));
    Script script = new Script(dates).row(0L).row(1L).row(2L);
    assertThat(
            script
                .bounded(() -> counts(dates, Grid.ofMillis(48 * HOUR, 0), 1, Mode.ORDERED))
                .rows())
        .containsExactly(List.of(0L, 48 * HOUR, 2L), List.of(48 * HOUR, 96 * HOUR, 1L));
  }

  @Test
  void expandingRepeatsARowForEachOfItsWindows() {
    Script script = new Script(TIMES).row(new Object[] {null}).row(-1L);
    assertThat(script.bounded(() -> new HopExpand(TIMES, 0, Grid.ofMillis(5, 0), 2)).outputs())
        .containsExactly(
            new Script.Output(1, List.of(-1L, -10L, 0L)),
            new Script.Output(1, List.of(-1L, -5L, 5L)));
  }

  @Test
  void aLimitCountsAcrossBatchesAndRestores() {
    Script script = new Script(TIMES);
    LongStream.range(0, 30).forEach(script::row);
    assertThat(script.live(() -> new Limit(11, 2)).rows())
        .containsExactly(List.of(11L), List.of(12L));
    assertThat(script.live(() -> new Limit(3, Long.MAX_VALUE)).rows()).hasSize(27);
    Limit limit = new Limit(10, 20);
    assertThat(limit.isDone()).isFalse();
    script.play(() -> limit, 4, false, false);
    assertThat(limit.isDone()).isTrue();
  }

  @Test
  void aUnionMergesByCauseThenTimeThenArm() {
    Schema schema = TIMES.plus(List.of(new Column("arm", DataType.VARCHAR)));
    Batch merged =
        new UnionAll(schema, 0)
            .merge(
                List.of(
                    arm(schema, "a", new int[] {0, 1, 2}, 9, 5, 7),
                    arm(schema, "b", new int[] {1, 2}, 4, 7)));
    assertThat(
            IntStream.range(0, merged.size())
                .mapToObj(i -> merged.cause(i) + Arrays.toString(merged.row(i))))
        .containsExactly("0[9, a]", "1[4, b]", "1[5, a]", "2[7, a]", "2[7, b]");
  }

  private static Batch arm(Schema schema, String name, int[] causes, long... times) {
    BatchBuilder builder = new BatchBuilder(schema);
    Arrays.stream(times).forEach(time -> builder.addRow(time, name));
    Batch rows = builder.build();
    return new Batch(new Vector[] {rows.column(0), rows.column(1)}, times.length, causes);
  }
}
