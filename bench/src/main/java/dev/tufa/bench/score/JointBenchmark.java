package dev.tufa.bench.score;

import static java.util.stream.Collectors.joining;

import com.amazon.randomcutforest.config.TransformMethod;
import com.amazon.randomcutforest.parkservices.ThresholdedRandomCutForest;
import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Queries;
import dev.tufa.udf.score.AnomalyOptions;
import dev.tufa.udf.score.JointDetector;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * The speed of {@code is_anomaly} on 20 columns through JDBC, checked against the detector called
 * directly, beside Random Cut Forest called directly. Each has one key, and so one thread.
 */
public final class JointBenchmark implements Benchmark {
  private static final int COLUMNS = 20;
  private static final int ROWS = 200_000;
  private static final int FOREST_ROWS = 20_000;
  private static final int SPIKE_EVERY = 5000;
  private static final int SHINGLE = 4;
  private static final long STEP_MILLIS = 60_000;
  private static final double TARGET = 10;

  @Override
  public String name() {
    return "joint";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    double[][] rows = generate();
    report.rates(
        "`is_anomaly` on " + COLUMNS + " columns, M rows/s",
        tufa(rows),
        Map.of("Random Cut Forest", Rounds.bestRateOrNaN(FOREST_ROWS, () -> forest(rows))),
        TARGET);
  }

  /** Noisy columns that follow one daily load, with a spike in one of them now and then. */
  private static double[][] generate() {
    Random random = new Random(1);
    double[][] rows = new double[ROWS][COLUMNS];
    for (int i = 0; i < ROWS; i++) {
      double load = Math.sin(2 * Math.PI * i / 1440);
      Arrays.setAll(rows[i], column -> 100 + column * load + random.nextGaussian());
      rows[i][i % COLUMNS] += i % SPIKE_EVERY == SPIKE_EVERY - 1 ? 200 : 0;
    }
    return rows;
  }

  private static double tufa(double[][] rows) throws Exception {
    List<String> names = IntStream.range(0, COLUMNS).mapToObj(i -> "c" + i).toList();
    String query =
        "SELECT t, k FROM wide QUALIFY is_anomaly(ARRAY[%s], t) OVER (ORDER BY t)"
            .formatted(String.join(", ", names));
    Answer expected = new Answer(Long.MAX_VALUE);
    JointDetector detector = new JointDetector(AnomalyOptions.DEFAULT);
    try (Engine engine = Engine.open(EngineConfig.inMemory());
        Connection connection = EmbeddedDriver.connect(engine);
        Statement statement = connection.createStatement()) {
      statement.execute(
          names.stream()
              .map(name -> name + " DOUBLE")
              .collect(joining(", ", "CREATE STREAM wide (t TIMESTAMP, k VARCHAR, ", ")")));
      try (Appender appender = engine.appender("wide")) {
        for (int i = 0; i < ROWS; i++) {
          long time = i * STEP_MILLIS;
          double[] values = rows[i];
          Object[] row = new Object[2 + COLUMNS];
          Arrays.setAll(row, at -> at == 0 ? (Object) time : at == 1 ? "a" : values[at - 2]);
          appender.appendRow(row);
          if (detector.add(values, time) && detector.isAnomaly()) {
            expected.add(time, "a");
          }
        }
      }
      return Rounds.bestRate(
          ROWS,
          () -> {
            Answer found = expected.blank();
            long nanos = Queries.time(connection, query, found);
            expected.check(found, "is_anomaly on an array");
            return nanos;
          });
    }
  }

  /** With settings that are quieter than its defaults, and have its usual 30 trees of 256. */
  private static long forest(double[][] rows) {
    ThresholdedRandomCutForest forest =
        ThresholdedRandomCutForest.builder()
            .dimensions(COLUMNS * SHINGLE)
            .shingleSize(SHINGLE)
            .internalShinglingEnabled(true)
            .numberOfTrees(30)
            .sampleSize(256)
            .transformMethod(TransformMethod.NORMALIZE)
            .autoAdjust(true)
            .alertOnce(true)
            .randomSeed(1)
            .build();
    int anomalies = 0;
    long began = System.nanoTime();
    for (int i = 0; i < FOREST_ROWS; i++) {
      anomalies += forest.process(rows[i], i * STEP_MILLIS).getAnomalyGrade() > 0 ? 1 : 0;
    }
    long nanos = System.nanoTime() - began;
    if (anomalies == 0) {
      throw new IllegalStateException("Random Cut Forest found none of the spikes");
    }
    return nanos;
  }
}
