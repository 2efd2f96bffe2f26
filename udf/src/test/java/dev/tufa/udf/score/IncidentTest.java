package dev.tufa.udf.score;

import static dev.tufa.udf.score.Series.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.udf.score.Verdicts.Span;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IncidentTest {
  private static void assertLasts(Span incident, int from, int to, int slack) {
    assertThat(incident.from()).as("%s", incident).isBetween(from, from + slack);
    assertThat(incident.to()).as("%s", incident).isBetween(to, to + 2 * slack + 4);
  }

  private static double[] latency(int rows, long seed, int... outages) {
    Random random = new Random(seed);
    double[] values = new double[rows];
    Arrays.setAll(values, i -> 153 * Math.exp(0.15 * random.nextGaussian()));
    for (int k = 0; k < outages.length; k += 2) {
      for (int i = outages[k]; i < outages[k + 1]; i++) {
        values[i] = 394 + 616 * random.nextDouble();
      }
    }
    return values;
  }

  @ParameterizedTest
  @ValueSource(strings = {"up", "both"})
  void eachOutageIsOneIncidentFromItsStartToItsEnd(String direction) {
    int[] outages = {1000, 1240, 1300, 1540, 1560, 1660, 3000, 3060};
    for (int seed = 0; seed < 10; seed++) {
      var options = new AnomalyOptions(1, direction, 0);
      Verdicts verdicts = Verdicts.of(latency(4000, seed, outages), 10_000, options, 0);
      for (int k = 0; k < outages.length; k += 2) {
        assertLasts(verdicts.at(outages[k] + 20), outages[k], outages[k + 1], 2);
      }
      assertThat(verdicts.alarms()).allMatch(row -> verdicts.at(row).from() <= row);
      assertThat(verdicts.incidents()).allMatch(span -> verdicts.alarms().contains(span.from()));
    }
  }

  @Test
  void homeMovesWithTheSeasonAndTheTrend() {
    List<IntToDoubleFunction> shapes =
        List.of(
            i -> 50 * Series.wave(i, 288),
            i -> 0.3 * i,
            i -> -0.3 * i,
            i -> 0,
            i -> 6 * Math.sin(i * i / 9e4));
    for (IntToDoubleFunction shape : shapes) {
      for (int size : new int[] {40, -40}) {
        double[] values =
            Series.noisy(3400, 1, i -> shape.applyAsDouble(i) + (i >= 2900 && i < 2960 ? size : 0));
        Verdicts verdicts = Verdicts.of(values, 5 * MINUTE);
        assertLasts(verdicts.at(2930), 2900, 2960, 0);
        assertThat(verdicts.alarmsIn(2960, 3000)).as("the way home").isEmpty();
      }
    }
  }

  @Test
  void aShiftForGoodIsTheNewNormalAfterTwelveHours() {
    double[] values = Series.noisy(4000, 2, i -> (i >= 2000 ? 12 : 0) + (i == 3500 ? 12 : 0));
    assertThat(Verdicts.of(values, MINUTE).incidents())
        .containsExactly(
            new Span(2000, 2720, AnomalyKind.SHIFT), new Span(3500, 3501, AnomalyKind.SPIKE));
  }

  @Test
  void orOnceItHasOutlastedWhatCameBefore() {
    double[] values = Series.noisy(2000, 2, i -> i >= 300 ? 12 : 0);
    assertLasts(Verdicts.of(values, 1000).at(400), 300, 601, 0);
  }

  @Test
  void theWayBackFromAnUnreportedExcursionDoesNotHold() {
    for (int seed = 0; seed < 3; seed++) {
      double[] values = Series.noisy(60_000, seed, i -> i % 449 == 448 || i % 2003 > 1970 ? 7 : 0);
      assertThat(Verdicts.of(values, 1).incidents())
          .allMatch(span -> span.to() - span.from() < 100);
    }
  }

  @Test
  void aBacklogThatKeepsGrowingIsNotTakenForACounter() {
    double[] backlog = new double[2000];
    Arrays.setAll(backlog, i -> i >= 1000 && i < 1400 ? 50.0 * (i - 999) + i % 7 : 0);
    assertLasts(Verdicts.of(backlog, MINUTE).at(1010), 1000, 1400, 2);
  }

  @Test
  void aNoisyOutageHoldsEvenIfItsSecondRowIsGood() {
    for (int seed = 0; seed < 10; seed++) {
      double[] noise = Series.noise(2400, seed);
      double[] values = new double[noise.length];
      Arrays.setAll(
          values, i -> 150 * Math.exp(0.25 * noise[i]) * (i / 200 == 10 && i != 2001 ? 5 : 1));
      assertLasts(Verdicts.of(values, 10_000).at(2100), 2000, 2200, 10);
    }
  }

  @Test
  void aShiftWithinTheBandHoldsToo() {
    for (int seed = 0; seed < 5; seed++) {
      double[] values = Series.noisy(3000, seed, i -> i >= 2000 && i < 2200 ? 4 : 0);
      assertLasts(Verdicts.of(values, MINUTE).at(2100), 2000, 2198, 10);
    }
  }

  @Test
  void eachFaultGetsItsWord() {
    double[] drift = Series.noisy(3000, 3, i -> i >= 2000 && i < 2200 ? (i - 2000) / 20.0 : 0);
    assertThat(Verdicts.of(drift, MINUTE).at(2150).kind()).isEqualTo(AnomalyKind.DRIFT);

    double[] burst = Series.noise(3000, 3);
    Arrays.setAll(burst, i -> burst[i] * (i >= 2000 && i < 2200 ? 6 : 1));
    assertThat(Verdicts.of(burst, MINUTE).at(2150).kind()).isEqualTo(AnomalyKind.BURST);

    double[] stuck = Series.noise(3000, 3);
    Arrays.fill(stuck, 2000, 2200, 0.3);
    assertThat(Verdicts.of(stuck, MINUTE).at(2150))
        .isEqualTo(new Span(2011, 2200, AnomalyKind.STUCK));

    double[] skipped = Series.noisy(96 * 20, 3, i -> i % 96 / 4 == 2 && i / 96 != 18 ? 40 : 0);
    assertThat(Verdicts.of(skipped, 15 * MINUTE).at(18 * 96 + 9).kind())
        .isEqualTo(AnomalyKind.MISSED_PEAK);
  }

  @Test
  void aFrozenValueIsNeitherUpNorDown() {
    double[] stuck = Series.noise(3000, 3);
    Arrays.fill(stuck, 2000, 2200, 0.3);
    assertThat(Verdicts.of(stuck, MINUTE, new AnomalyOptions(1, "up", 0), 0).alarms()).isEmpty();
    assertThat(Verdicts.of(stuck, MINUTE, new AnomalyOptions(1, "both", 5), 0).alarms()).isEmpty();
  }

  @Test
  void aWorseRowScoresHigher() {
    int[] sizes = {9, 200, 14, 1000, 30, 60};
    double[] values = Series.noisy(7000, 4, i -> i % 1000 == 0 && i > 0 ? sizes[i / 1000 - 1] : 0);
    List<Double> scores = Verdicts.of(values, MINUTE).scores();
    assertThat(List.of(1000, 3000, 5000, 6000, 2000, 4000).stream().map(scores::get))
        .isSorted()
        .doesNotHaveDuplicates()
        .allMatch(score -> score >= Detector.THRESHOLD);
  }

  @Test
  void theFirstMoveOfAFlatSeriesDoesNotOutrankAGrossSpike() {
    double[] flat = new double[300];
    flat[200] = 1e-9;
    double gross =
        Verdicts.of(Series.noisy(300, 1, i -> i == 200 ? 100 : 0), MINUTE).scores().get(200);
    assertThat(Verdicts.of(flat, MINUTE).scores().get(200)).isBetween(Detector.THRESHOLD, gross);
  }

  @Test
  void restoringChangesNoIncident() {
    double[] values = latency(1500, 1, 300, 400, 420, 500, 900, 1500);
    Arrays.fill(values, 700, 760, 150);
    assertThat(Verdicts.of(values, MINUTE, AnomalyOptions.DEFAULT, 1))
        .isEqualTo(Verdicts.of(values, MINUTE));
  }
}
