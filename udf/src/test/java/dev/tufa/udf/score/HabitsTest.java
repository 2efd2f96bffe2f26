package dev.tufa.udf.score;

import static dev.tufa.udf.score.Series.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HabitsTest {
  private static final int ROWS = 10_000;
  private static final int FAULT = 5010;

  /** Healthy series, each with the time between its rows and its noise. */
  @SuppressWarnings("ImmutableEnumChecker")
  enum Machine {
    ON_AND_OFF(10_000, 1, r -> onOff(r, 1, () -> 20 + (int) (-130 * Math.log(r.nextDouble())))),
    REGULAR_CYCLE(10_000, 1, r -> onOff(r, 1, () -> 85 + r.nextInt(11))),
    WITH_RAMPS(10_000, 1, r -> onOff(r, 0.6, () -> 80 + r.nextInt(40))),
    FAST_AND_SLOW(1000, 1, each((r, i) -> r.nextInt(50) == 0 ? 120 + 19 * r.nextGaussian() : 10)),
    HOURLY_JOB(MINUTE, 1, each((r, i) -> i % 60 < 3 ? 40.0 : 0)),
    JOB_ON_A_WAVE(MINUTE, 1, each((r, i) -> 10 * Series.wave(i, 1440) + (i % 60 == 7 ? 40 : 0))),
    VIBRATION(10, 1, each((r, i) -> 30 * Math.sin(i / 6.92))),
    WANDERING_VIBRATION(10, 1, each((r, i) -> 30 * Math.sin(0.15 * i + 2 * Math.cos(i / 900.0)))),
    COUNTER(MINUTE, 4, r -> counter(r, ROWS)),
    COUNTER_THAT_RESTARTS(MINUTE, 4, r -> counter(r, 700));

    final long stepMillis;
    final double noise;
    private final Function<Random, double[]> maker;

    Machine(long stepMillis, double noise, Function<Random, double[]> maker) {
      this.stepMillis = stepMillis;
      this.noise = noise;
      this.maker = maker;
    }

    double[] values(int seed) {
      return maker.apply(new Random(31L * seed + ordinal()));
    }
  }

  private static Function<Random, double[]> each(BiFunction<Random, Integer, Double> shape) {
    return r ->
        IntStream.range(0, ROWS).mapToDouble(i -> shape.apply(r, i) + r.nextGaussian()).toArray();
  }

  private static double[] onOff(Random random, double speed, IntSupplier stay) {
    double[] values = new double[ROWS];
    double level = 0;
    for (int i = 0, target = 0; i < ROWS; target = 50 - target) {
      for (int end = Math.min(ROWS, i + stay.getAsInt()); i < end; i++) {
        level += (target - level) * speed;
        values[i] = level + random.nextGaussian();
      }
    }
    return values;
  }

  private static double[] counter(Random random, int restartEvery) {
    double[] values = new double[ROWS];
    for (int i = 1; i < ROWS; i++) {
      values[i] =
          i % restartEvery == 0 ? 0 : values[i - 1] + Math.round(20 + 4 * random.nextGaussian());
    }
    return values;
  }

  @ParameterizedTest
  @EnumSource
  void aHealthyMachineRaisesUnderOneAlarmIn1000RowsOnceLearnt(Machine machine) {
    int alarms = 0;
    for (int seed = 0; seed < 4; seed++) {
      alarms += Verdicts.of(machine.values(seed), machine.stepMillis).alarmsIn(5000, ROWS).size();
    }
    assertThat(alarms).isLessThan(4 * 5000 / 1000);
  }

  @ParameterizedTest
  @EnumSource
  void itsFaultsAreFound(Machine machine) {
    for (int seed = 0; seed < 2; seed++) {
      double[] shifted = Arrays.copyOf(machine.values(seed), FAULT + 300);
      IntStream.range(FAULT, shifted.length).forEach(i -> shifted[i] += 12 * machine.noise);
      assertThat(Verdicts.of(shifted, machine.stepMillis).alarmsIn(FAULT, FAULT + 100))
          .isNotEmpty();

      double[] frozen = Arrays.copyOf(machine.values(seed), FAULT + 300);
      Arrays.fill(frozen, FAULT, frozen.length, frozen[FAULT]);
      assertThat(Verdicts.of(frozen, machine.stepMillis).at(FAULT + 100).kind())
          .isEqualTo(AnomalyKind.STUCK);
    }
  }

  @ParameterizedTest
  @EnumSource
  void restoringChangesNoBit(Machine machine) {
    double[] values = Arrays.copyOf(machine.values(0), 3500);
    assertThat(Verdicts.of(values, machine.stepMillis, AnomalyOptions.DEFAULT, 3))
        .isEqualTo(Verdicts.of(values, machine.stepMillis));
  }

  @ParameterizedTest
  @EnumSource
  void theForecastAndItsBandDoNotDependOnTheRowItself(Machine machine) {
    double[] values = machine.values(0);
    var one = new AnomalyDetector(AnomalyOptions.DEFAULT);
    var other = new AnomalyDetector(AnomalyOptions.DEFAULT);
    for (int i = 0; i <= FAULT; i++) {
      one.add(values[i], i * machine.stepMillis);
      other.add(values[i] + (i == FAULT ? 500 : 0), i * machine.stepMillis);
    }
    assertThat(other.expectedValue()).isEqualTo(one.expectedValue());
    assertThat(values[FAULT]).isBetween(other.lowerBound(), other.upperBound());
    assertThat(other.isAnomaly()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void theUnitChangesNoAlarm(Machine machine) {
    double[] values = Arrays.copyOf(machine.values(0), FAULT);
    for (double unit : new double[] {0x1p-600, 0x1p600}) {
      double[] scaled = Arrays.stream(values).map(value -> value * unit).toArray();
      assertThat(Verdicts.of(scaled, machine.stepMillis).alarms())
          .isEqualTo(Verdicts.of(values, machine.stepMillis).alarms());
    }
  }

  @Test
  void aMachineThatStaysOnIsStuckThoughItsNoiseGoesOn() {
    double[] values = Machine.REGULAR_CYCLE.values(1);
    System.arraycopy(Series.noisy(400, 1, i -> 50), 0, values, FAULT, 400);
    assertThat(Verdicts.of(values, 10_000).at(FAULT + 200).kind()).isEqualTo(AnomalyKind.STUCK);
  }

  @Test
  void slowRequestsAreNewsWhenAllAreSlowOrManyMoreAre() {
    double[] values = Machine.FAST_AND_SLOW.values(1);
    for (int i = 0; i < 300; i++) {
      values[FAULT + i] = 100 + i % 40;
      values[8000 + i] = i % 4 == 0 ? 100 + i % 40 : values[8000 + i];
    }
    Verdicts verdicts = Verdicts.of(values, 1000, new AnomalyOptions(1, "up", 0), 0);
    assertThat(verdicts.at(FAULT + 20)).isEqualTo(verdicts.at(FAULT + 299));
    assertThat(verdicts.at(8200).kind()).isEqualTo(AnomalyKind.BURST);
  }

  @Test
  void aSkippedJobIsAMissedPeakWithOrWithoutTimes() {
    double[] values = Machine.HOURLY_JOB.values(1);
    Arrays.fill(values, 3000, 3003, 0);
    for (long stepMillis : new long[] {MINUTE, 0}) {
      assertThat(Verdicts.of(values, stepMillis).at(3001).kind())
          .isEqualTo(AnomalyKind.MISSED_PEAK);
    }
  }

  @Test
  void aCounterIsExpectedToCatchUpOverMissingRows() {
    double[] values = Machine.COUNTER.values(1);
    var detector = new AnomalyDetector(AnomalyOptions.DEFAULT);
    for (int i = 0; i < 3000; i += i % 500 == 499 ? 10 : 1) {
      if (detector.add(values[i], i * MINUTE) && i > 300) {
        assertThat(detector.isAnomaly()).as("row %s", i).isFalse();
        assertThat(detector.expectedValue()).isCloseTo(values[i], within(60.0));
      }
    }
  }

  @Test
  void aHabitThatEndsIsGivenUp() {
    for (Machine machine : Machine.values()) {
      double[] values = machine.values(2);
      System.arraycopy(Series.noise(7000, 2), 0, values, 3000, 7000);
      values[9800] = 14;
      assertThat(Verdicts.of(values, machine.stepMillis).alarmsIn(9000, ROWS))
          .as("%s", machine)
          .contains(9800)
          .hasSizeLessThan(3);
    }
  }

  private static double[] office(ZoneId zone, int days) {
    return Series.noisy(
        96 * days,
        5,
        i -> {
          ZonedDateTime at = Instant.ofEpochMilli(Verdicts.START + i * 15L * MINUTE).atZone(zone);
          return at.getDayOfWeek().getValue() <= 5 && at.getHour() >= 8 && at.getHour() < 18
              ? 30
              : 0;
        });
  }

  @Test
  void officeHoursAreKnownByTheFourthWeek() {
    double[] values = office(ZoneId.of("UTC"), 28);
    IntStream.range(2410, 2500).forEach(i -> values[i] += 7);
    assertThat(Verdicts.of(values, 15 * MINUTE).alarmsIn(2016, 2412)).containsExactly(2410);
  }

  @Test
  void seasonsFollowAZoneThroughItsClockChange() {
    ZoneId berlin = ZoneId.of("Europe/Berlin");
    double[] values = office(berlin, 42);
    AnomalyOptions local = AnomalyOptions.DEFAULT.inZone(berlin);
    assertThat(Verdicts.of(values, 15 * MINUTE, local, 50).alarmsIn(96 * 27, 96 * 42)).isEmpty();
    assertThat(Verdicts.of(values, 15 * MINUTE).alarmsIn(96 * 27, 96 * 42)).isNotEmpty();
  }
}
