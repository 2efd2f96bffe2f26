package dev.tufa.udf.score;

import java.io.IOException;

/**
 * The habit of repeating a shape: a vibration, a machine's cycle, an hourly job. The shape is a
 * ring of knots with straight lines between them, and the residual is the value less the shape.
 *
 * <p>A job keeps to the clock. Any other cycle is followed by a phase-locked loop, which moves the
 * phase and the frequency towards what would have made the error smaller. Where the shape is less
 * sure, as at the edge of a job whose start varies, an error counts for less.
 */
final class Cycle extends Habit {
  private static final int MOST_KNOTS = 120;
  private static final int FEWEST_KNOTS = 24;
  private static final double LEAST_SHAPE_GAIN = 0.06;
  private static final double MISS_GAIN = 0.5;
  private static final double LEVEL_GAIN = 0.05;
  private static final double LARGEST_LOCK_GAIN = 0.08;
  private static final double TAUGHT_SPREADS = 4;
  private static final double UNSURE_SPREADS = 2;
  private static final double GRAIN = 1e-3;

  // A trial is judged from its third turn, and lasts at least so many turns and rows.
  private static final int SETTLING_TURNS = 2;
  private static final int TRIAL_TURNS = 4;
  private static final int TRIAL_ROWS = 200;
  private static final double ERROR_TO_BEGIN = 0.7;
  private static final double UNEXPLAINED_TO_BEGIN = 0.5;

  private double[] shape = Numbers.EMPTY;

  /** The mean absolute error at each knot, packed. */
  private int[] spreads = Numbers.NONE_PACKED;

  private boolean keepsToClock;
  private double rowsPerTurn;

  /** In knots, and knots per unit of the clock. */
  private double phase;

  private double speed;
  private long lastClock;
  private double turns;
  private long rows;
  private double level;
  private double previous;
  private double spread;

  /** The range of the shape. Squares are taken in this unit, so that they cannot overflow. */
  private double range;

  // Mean squares: of the shape's slope, of the shape, of the error, of a rival's error, and of
  // the move from row to row.
  private double slopePower;
  private double shapePower;
  private double errorPower;
  private double rivalPower;
  private double movePower;

  // Set by locate, for the row at hand.
  private int knot;
  private int nextKnot;
  private double share;
  private double here;
  private double unit = 1;
  private double center;

  /** For {@link #sync} to fill. */
  Cycle() {}

  Cycle(double period, double gap, boolean keepsToClock, double value, long clock) {
    this.keepsToClock = keepsToClock;
    rowsPerTurn = Math.max(2, period / gap);
    int rowCount = (int) Math.min(MOST_KNOTS, Math.round(rowsPerTurn));
    int knots = keepsToClock ? rowCount : rowCount * (1 + (FEWEST_KNOTS - 1) / rowCount);
    shape = new double[knots];
    spreads = new int[knots];
    speed = knots / period;
    level = value;
    previous = value;
    lastClock = clock;
  }

  private double travel(long clock) {
    return ((double) clock - lastClock) * speed;
  }

  private double locate(long clock) {
    double at = phase + travel(clock);
    at -= Math.floor(at / shape.length) * shape.length;
    knot = Math.max(0, Math.min(shape.length - 1, (int) at));
    nextKnot = knot + 1 == shape.length ? 0 : knot + 1;
    share = Math.max(0, Math.min(1, at - knot));
    here = shape[knot] + (shape[nextKnot] - shape[knot]) * share;
    return knot + share;
  }

  private double spreadHere() {
    return Numbers.unpack(spreads[knot]) * (1 - share) + Numbers.unpack(spreads[nextKnot]) * share;
  }

  @Override
  double residual(double value, long clock) {
    locate(clock);
    unit = Math.max(1, spreadHere() / (UNSURE_SPREADS * spread + grain()));
    unit = unit * Math.min(unit, UNSURE_SPREADS);
    center = here + level * (1 - unit);
    return level + (value - here - level) / unit;
  }

  /**
   * Takes a row.
   *
   * @param rivalError what a forecast without this cycle missed it by
   */
  void learn(double value, long clock, double rivalError) {
    double travelled = travel(clock);
    rows++;
    if (turns < 1) {
      trace(value, travelled);
    } else {
      phase = locate(clock);
      turns += Math.max(0, Math.min(1, travelled / shape.length));
      refine(value - level - here, rivalError, value - previous);
    }
    lastClock = clock;
    previous = value;
  }

  /** Draws the first turn through the rows as they come. */
  private void trace(double value, double travelled) {
    double to = phase + Math.max(0, travelled);
    for (int i = (int) phase + 1; i <= to + 1e-6 && i < shape.length; i++) {
      shape[i] = previous + (value - previous) * Math.min(1, (i - phase) / (to - phase)) - level;
    }
    phase = to;
    if (to + 1e-6 < shape.length) {
      return;
    }
    turns = 1;
    double mean = 0;
    for (double height : shape) {
      mean += height / shape.length;
    }
    level += mean;
    for (int i = 0; i < shape.length; i++) {
      shape[i] -= mean;
      range = Math.max(range, 2 * Math.abs(shape[i]));
    }
    range += Numbers.resolution(Math.abs(level));
    for (int i = 0; i < shape.length; i++) {
      slopePower += square(shape[(i + 1) % shape.length] - shape[i]) / shape.length;
    }
    rows = 0;
  }

  private void refine(double error, double rivalError, double move) {
    double usual = Math.max(spread, spreadHere());
    double limit = turns < SETTLING_TURNS + 1 ? 2 * range : TAUGHT_SPREADS * usual + grain();
    double taught = Numbers.clamp(error, limit);
    double slope = shape[nextKnot] - shape[knot];
    double slowGain = Numbers.gain(rows, Math.max(TRIAL_ROWS, TRIAL_TURNS * rowsPerTurn));
    if (!keepsToClock) {
      double gain = Math.min(LARGEST_LOCK_GAIN, 1.5 / rowsPerTurn);
      slopePower += (square(slope) - slopePower) * Math.min(slowGain, 1 / rowsPerTurn / 2);
      double lag = taught / range * (slope / range) / (slopePower + 1e-12);
      double step = Numbers.clamp(lag * gain, shape.length / 16.0);
      phase += step;
      speed *= 1 + Numbers.clamp(step * gain / 6 * rowsPerTurn / shape.length, 0.01);
    }
    // Steady errors elsewhere in the turn must not be blamed on the level, nor the reverse.
    double plain =
        turns < SETTLING_TURNS ? taught : Numbers.clamp(taught, TAUGHT_SPREADS * spread + grain());
    level += plain * LEVEL_GAIN;
    spread += (Math.abs(plain) + Numbers.TINY - spread) * slowGain;
    double gain = Math.min(0.5, Math.max(LEAST_SHAPE_GAIN, 1 / turns) * shape.length / rowsPerTurn);
    // A knot that misses widely soon becomes unsure, so a changed job is reported only a few times.
    double spreadGain =
        taught == error ? gain : Math.min(0.5, MISS_GAIN * shape.length / rowsPerTurn);
    teach(knot, taught, gain * (1 - share), spreadGain * (1 - share));
    teach(nextKnot, taught, gain * share, spreadGain * share);
    if (turns >= SETTLING_TURNS) {
      errorPower += (square(error) - errorPower) * slowGain;
      rivalPower += (square(rivalError) - rivalPower) * slowGain;
      movePower += (square(move) - movePower) * slowGain;
      shapePower += (square(here) - shapePower) * slowGain;
    }
  }

  private void teach(int at, double error, double gain, double spreadGain) {
    shape[at] = Numbers.tame(shape[at] + error * gain);
    double before = Numbers.unpack(spreads[at]);
    spreads[at] = Numbers.pack(before + (Math.abs(error) + Numbers.TINY - before) * spreadGain);
  }

  private double square(double value) {
    double part = Numbers.clamp(value / range, 2);
    return part * part + 1e-30;
  }

  boolean hasHadItsTrial() {
    return turns >= TRIAL_TURNS && rows >= TRIAL_ROWS;
  }

  /** Whether it has had long enough, whatever the clock has done. */
  boolean isOverdue() {
    return rows > 3 * Math.max(TRIAL_ROWS, TRIAL_TURNS * rowsPerTurn);
  }

  /** Whether it forecasts clearly better than what it was tried against. */
  boolean beatsItsRival() {
    return fits() && errorPower < ERROR_TO_BEGIN * rivalPower;
  }

  /** Whether the shape is most of what the series does. */
  boolean fits() {
    return errorPower < UNEXPLAINED_TO_BEGIN * shapePower;
  }

  /** Whether the last value would be a far better forecast. */
  boolean misleads() {
    return !fits() && errorPower > 2 * movePower;
  }

  boolean keepsToClock() {
    return keepsToClock;
  }

  @Override
  double unit() {
    return unit;
  }

  @Override
  double grain() {
    return GRAIN * range;
  }

  @Override
  double value(double residual) {
    return Numbers.tame(center + residual * unit);
  }

  @Override
  boolean isBeyondDoubt() {
    return false;
  }

  long sizeBytes() {
    return 208 + 12L * shape.length;
  }

  void sync(StateIo io) throws IOException {
    shape = io.sync(shape);
    spreads = io.sync(spreads);
    keepsToClock = io.sync(keepsToClock);
    rowsPerTurn = io.sync(rowsPerTurn);
    phase = io.sync(phase);
    speed = io.sync(speed);
    lastClock = io.sync(lastClock);
    turns = io.sync(turns);
    rows = io.sync(rows);
    level = io.sync(level);
    previous = io.sync(previous);
    spread = io.sync(spread);
    range = io.sync(range);
    slopePower = io.sync(slopePower);
    shapePower = io.sync(shapePower);
    errorPower = io.sync(errorPower);
    rivalPower = io.sync(rivalPower);
    movePower = io.sync(movePower);
  }
}
