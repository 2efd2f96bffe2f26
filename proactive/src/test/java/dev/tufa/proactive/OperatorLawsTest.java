package dev.tufa.proactive;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.tufa.proactive.controller.ControllerOperator;
import dev.tufa.proactive.controller.ControllerSettings;
import dev.tufa.proactive.decision.Policy;
import dev.tufa.proactive.forecast.ForecastOperator;
import dev.tufa.proactive.forecast.ForecastSettings;
import dev.tufa.proactive.model.Forecaster;
import dev.tufa.proactive.network.Graph;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.SavedBytes;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.Grid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The forecast and the controller give the same rows however they are batched or restored. */
class OperatorLawsTest {
  private static final Step ROWS = new Step(Step.Kind.ROWS, Step.NO_CLOCK, RowProblems.STRICT);
  private static final Schema READINGS =
      Schema.of(
          new Column("time", DataType.TIMESTAMP),
          new Column("node", DataType.VARCHAR),
          new Column("load", DataType.DOUBLE));
  private static final Graph GRAPH =
      new Graph(
          Stream.of("ab", "ac", "bd", "cd", "da")
              .map(link -> new Graph.Link(link.substring(0, 1), link.substring(1)))
              .toList());
  private static final ForecastSettings FORECAST =
      new ForecastSettings(
          READINGS,
          GRAPH,
          Grid.ofMillis(1000, 0),
          500,
          30_000,
          false,
          new Forecaster.Plan(2, 130, true),
          25,
          10,
          50);
  private static final ControllerSettings CONTROLLER =
      new ControllerSettings(
          READINGS.column(0),
          READINGS.column(1),
          2,
          GRAPH,
          Map.of("a", 99.0, "b", 60.0, "c", 200.0, "d", 99.0),
          0.7,
          Policy.DEFAULT);

  @Test
  void restoringAfterAnyBatchChangesNoRow() {
    List<Object[]> readings = readings();
    List<Object[]> forecasts = run(() -> new ForecastOperator(FORECAST), READINGS, readings, 0);
    List<Object[]> advice =
        run(() -> new ControllerOperator(CONTROLLER, null), FORECAST.output(), forecasts, 0);
    assertThat(forecasts).hasSizeGreaterThan(400);
    assertThat(advice).anyMatch(row -> (Double) row[3] > 0);

    for (int batchRows : new int[] {1, 7}) {
      assertThat(run(() -> new ForecastOperator(FORECAST), READINGS, readings, batchRows))
          .containsExactlyElementsOf(forecasts);
      assertThat(
              run(
                  () -> new ControllerOperator(CONTROLLER, null),
                  FORECAST.output(),
                  forecasts,
                  batchRows))
          .containsExactlyElementsOf(advice);
    }
  }

  /** With gaps, rows out of order and an outage. */
  private static List<Object[]> readings() {
    Random random = new Random(5);
    List<Object[]> rows = new ArrayList<>();
    for (long step = 0; step < 200; step++) {
      long start = 1000 * (step < 180 ? step : step + 700);
      for (String node : List.of("a", "b", "c", "d")) {
        if (random.nextInt(10) > 0) {
          rows.add(
              new Object[] {
                start + random.nextInt(1300),
                node,
                30 + 20 * Math.sin(step / 5.0) + random.nextGaussian()
              });
        }
      }
    }
    return rows;
  }

  /** With 0 for {@code batchRows}, one batch and no restore. */
  private static List<Object[]> run(
      Supplier<Operator> factory, Schema schema, List<Object[]> input, int batchRows) {
    List<Object[]> output = new ArrayList<>();
    Operator operator = factory.get();
    for (List<Object[]> rows : Lists.partition(input, batchRows == 0 ? input.size() : batchRows)) {
      BatchBuilder builder = new BatchBuilder(schema);
      rows.forEach(builder::addRow);
      Batch result = operator.process(builder.build(), ROWS);
      IntStream.range(0, result.size()).mapToObj(result::row).forEach(output::add);
      Operator restored = factory.get();
      operator
          .state()
          .drainChanges((key, state) -> restored.state().restore(key, state, SavedBytes.FORMAT));
      operator = restored;
    }
    return output;
  }
}
