package dev.tufa.udf.score;

import static dev.tufa.udf.score.Series.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JointDetectorTest {
  private interface Shape {
    /** Changes a row, which comes as Gaussian noise. */
    void apply(int i, double[] row, Random random);
  }

  private static double[][] rows(int count, int width, long seed, Shape shape) {
    Random random = new Random(seed);
    double[][] rows = new double[count][width];
    for (int i = 0; i < count; i++) {
      Arrays.setAll(rows[i], j -> random.nextGaussian());
      shape.apply(i, rows[i], random);
    }
    return rows;
  }

  private static Verdicts verdicts(double[][] rows) {
    return Verdicts.of(rows, MINUTE, AnomalyOptions.DEFAULT, 0);
  }

  private static double[] causesAt(double[][] rows, int row) {
    var detector = new JointDetector(AnomalyOptions.DEFAULT);
    for (int i = 0; i <= row; i++) {
      detector.add(rows[i], Verdicts.START + i * MINUTE);
    }
    return detector.causes();
  }

  /** Columns that follow one load, of which the second follows it backwards for 100 rows. */
  private static double[][] related(int width, int seed) {
    return rows(
        4000,
        width,
        seed,
        (i, row, r) -> {
          double load = Series.wave(i, 200);
          Arrays.setAll(row, j -> (j == 1 && i / 100 == 20 ? -load : load) + 0.05 * row[j]);
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5, 20, 100})
  void atAnyWidthNoiseIsQuietAndASpikeInOneColumnIsFound(int width) {
    double[][] rows = rows(5000, width, width, (i, row, r) -> row[width / 2] += i == 4000 ? 12 : 0);
    Verdicts verdicts = verdicts(rows);
    assertThat(verdicts.at(4000).kind()).isEqualTo(AnomalyKind.SPIKE);
    assertThat(verdicts.at(4000).to()).isLessThan(4015);
    assertThat(verdicts.incidents()).hasSizeLessThan(4);
    assertThat(causesAt(rows, 4000)[width / 2]).isGreaterThan(0.5);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 8, 20})
  void aBrokenRelationIsFoundAndBlamedOnItsColumn(int width) {
    double[][] rows = related(width, width);
    Verdicts verdicts = verdicts(rows);
    assertThat(verdicts.alarmsIn(100, 2000)).isEmpty();
    assertThat(verdicts.at(2020)).isEqualTo(verdicts.at(2085));
    assertThat(verdicts.at(2020).kind()).isEqualTo(AnomalyKind.BROKEN_RELATION);
    assertThat(verdicts.at(2020).to()).isLessThan(2130);
    assertThat(verdicts.alarmsIn(2130, 4000)).as("an echo on the next day").isEmpty();
    double[] causes = causesAt(rows, 2050);
    assertThat(Causes.leading(causes)).startsWith(1);
    assertThat(Arrays.stream(causes).sum()).isCloseTo(1, within(1e-9));
  }

  private static double[][] awkward() {
    return rows(
        5000,
        7,
        1,
        (i, row, r) -> {
          row[1] = i == 4500 ? 6 : 5;
          row[2] = row[0];
          row[3] = Double.NaN;
          boolean isMissing = r.nextInt(5) == 0 || (i >= 1000 && i < 2500);
          row[4] = isMissing ? Double.NaN : row[0] + 0.1 * row[4];
          row[5] = i < 1500 ? Double.POSITIVE_INFINITY : 1000 + 50 * row[5];
          row[6] += i == 4000 ? 1e300 : i == 4100 ? 20 : 0;
        });
  }

  @Test
  void constantCopiedMissingAndLateColumnsAreFine() {
    assertThat(verdicts(awkward()).incidents().stream().map(Verdicts.Span::from))
        .containsExactly(4000, 4100, 4500);
    assertThat(causesAt(awkward(), 4500)[3]).isZero();
    assertThat(Causes.describe(causesAt(awkward(), 4500), i -> "c" + i)).isEqualTo("c1 100%");
  }

  @Test
  void restoringAfterEveryRowChangesNoBit() {
    assertThat(Verdicts.of(awkward(), MINUTE, AnomalyOptions.DEFAULT, 1))
        .isEqualTo(verdicts(awkward()));
  }

  @Test
  void outagesHoldAndAShiftForGoodBecomesNormal() {
    Verdicts verdicts =
        verdicts(
            rows(
                5000,
                5,
                2,
                (i, row, r) ->
                    row[2] += i / 40 == 15 || i / 200 == 4 || i >= 3000 ? 15 + r.nextDouble() : 0));
    assertThat(verdicts.at(605).to()).isBetween(640, 660);
    assertThat(verdicts.at(805).to()).isBetween(1000, 1020);
    assertThat(verdicts.at(3005).to()).isBetween(3720, 3725);
    assertThat(verdicts.incidents()).hasSize(3).allMatch(span -> span.kind() == AnomalyKind.SHIFT);
  }

  @Test
  void aMachineThatSwitchesOnAndOffIsLearnt() {
    double[][] rows =
        rows(8000, 4, 3, (i, row, r) -> Arrays.setAll(row, j -> row[j] + (i / 93 % 2) * 50));
    assertThat(verdicts(rows).alarmsIn(2000, 8000)).isEmpty();
  }

  @Test
  void theHourOfTheDayCounts() {
    double[][] rows =
        rows(
            1440 * 12,
            3,
            4,
            (i, row, r) -> {
              double load = i >= 16_200 ? 0 : 40 * Series.wave(i, 1440);
              Arrays.setAll(row, j -> row[j] + load);
            });
    assertThat(verdicts(rows).alarmsIn(16_200, 16_210)).isNotEmpty();
    assertThat(Verdicts.of(rows, 0, AnomalyOptions.DEFAULT, 0).alarmsIn(16_200, 16_210)).isEmpty();
  }

  @Test
  void directionIsThatOfTheLeadingColumn() {
    double[][] rows =
        rows(3000, 4, 5, (i, row, r) -> row[0] += i == 1000 ? 20 : i == 2000 ? -20 : 0);
    assertThat(Verdicts.of(rows, MINUTE, new AnomalyOptions(1, "down", 0), 0).alarms())
        .contains(2000)
        .doesNotContain(1000);
  }

  @Test
  void eachColumnsScaleAndOffsetChangeNoScore() {
    double[][] rows = related(3, 6);
    double[][] moved =
        Arrays.stream(rows)
            .map(row -> new double[] {row[0] * 1e-200, row[1] * -1e200, row[2] + 1e6})
            .toArray(double[][]::new);
    List<Double> scores = verdicts(rows).scores();
    List<Double> movedScores = verdicts(moved).scores();
    for (int i = 0; i < rows.length; i++) {
      assertThat(movedScores.get(i)).isCloseTo(scores.get(i), within(1e-4));
    }
  }

  @Test
  void readingsStayInRangeOnWildValuesAndTimes() {
    double[] wild = {0, 1, -1, Double.MAX_VALUE, -Double.MAX_VALUE, 1e-300, 1e18, Double.NaN};
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      var detector = new JointDetector(AnomalyOptions.DEFAULT);
      double[] row = new double[1 + seed % 5];
      for (int i = 0; i < 1000; i++) {
        if (random.nextInt(1 + seed) == 0) {
          row[random.nextInt(row.length)] = wild[random.nextInt(wild.length)];
        }
        if (detector.add(row, seed % 2 == 0 ? random.nextLong() : i * 60L * MINUTE)) {
          assertThat(detector.score()).isBetween(0.0, 1.0);
          assertThat(Arrays.stream(detector.causes())).allMatch(share -> share >= 0 && share <= 1);
        }
      }
    }
  }

  @Test
  void aRowOfAnotherWidthOrTooWideIsRefused() {
    var detector = new JointDetector(AnomalyOptions.DEFAULT);
    assertThatThrownBy(() -> detector.add(new double[257])).hasMessageContaining("at most 256");
    detector.add(new double[3]);
    assertThatThrownBy(() -> detector.add(new double[2])).hasMessageContaining("had 3");
  }
}
