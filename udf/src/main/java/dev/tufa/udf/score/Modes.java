package dev.tufa.udf.score;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The habit of switching between a few {@link Levels} at times that no forecast foresees: on and
 * off, or fast and slow. The residual is the distance from the nearest mode, in that mode's
 * spreads. A switch is no news, but a stay too long is, and so is a burst of switches.
 */
final class Modes extends Habit {
  private static final double FIT_MEMORY = 500;
  private static final double FIT_TO_BEGIN = 0.95;
  private static final double FIT_TO_GO_ON = 0.5;
  private static final double SWITCH_GAIN = 0.15;
  private static final double UNFORESEEN_TO_BEGIN = 0.7;
  private static final double LEAST_UNIT_SHARE = 0.01;
  private static final double STAYS_TO_GIVE_UP = 4;
  private static final int MOST_STRAYS = 1000;

  // A cumulative sum tests the usual rate of switches against one so many times higher.
  private static final double BURST_RATE = 4;
  private static final double BURST_EVIDENCE = StrictMath.log(BURST_RATE);
  private static final double BURST_LIMIT = 20;
  private static final double BURST_CEILING = 1.25 * BURST_LIMIT;
  private static final double RATE_MEMORY = 4000;

  private final Levels levels = new Levels();

  /** The level that the series was last seen to settle at. */
  private @Nullable Level mode;

  private long rows;
  private long stay;
  private double lastSwitch;

  /** The share of rows that lie in a mode. */
  private double fit;

  /** The share of switches that the forecast missed. */
  private double unforeseen;

  /** Rows since the last that lay in a mode, and how many such a switch usually takes. */
  private int strays;

  private double usualStrays;

  /** The largest miss of the forecast since the last row that lay in a mode. */
  private double largestError;

  private double switchRate;
  private double burst;

  // Set by residual, for the row at hand.
  private final Span before = new Span();
  private final Span lowest = new Span();
  private final Span highest = new Span();
  private final Span nearest = new Span();

  /** Where a mode lay before the row was learnt. */
  private static final class Span {
    double mean;
    double unit = 1;

    void set(double mean, double unit) {
      this.mean = mean;
      this.unit = unit;
    }

    double value(double residual) {
      return mean + Numbers.tame(residual * unit);
    }
  }

  @Override
  double residual(double value, long clock) {
    double widest = 0;
    for (Level level : levels.all()) {
      widest = Math.max(widest, level.isMode ? level.spread : 0);
    }
    double distance = Double.POSITIVE_INFINITY;
    boolean isExact = false;
    int modes = 0;
    for (Level level : levels.all()) {
      if (!level.isMode) {
        continue;
      }
      double unit =
          (level.isExact() ? widest : Math.max(level.spread, LEAST_UNIT_SHARE * widest))
              + Numbers.resolution(Math.abs(level.mean));
      if (modes == 0 || level.mean < lowest.mean) {
        lowest.set(level.mean, unit);
      }
      if (modes == 0 || level.mean > highest.mean) {
        highest.set(level.mean, unit);
      }
      if (modes == 0 || level == mode) {
        before.set(level.mean, unit);
      }
      if (modes++ == 0 || Math.abs(value - level.mean) / unit < distance) {
        distance = Math.abs(value - level.mean) / unit;
        isExact = level.isExact() && value == level.mean;
        nearest.set(level.mean, unit);
      }
    }
    if (modes == 0) {
      before.set(value, 1);
      lowest.set(value, 1);
      highest.set(value, 1);
      return Double.NaN;
    }
    boolean isOnItsWay =
        distance > Level.REACH / 2
            && value > lowest.mean
            && value < highest.mean
            && mayBeSwitching();
    return isExact || isOnItsWay ? Double.NaN : Numbers.tame((value - nearest.mean) / nearest.unit);
  }

  /**
   * Takes a row.
   *
   * @param error what the forecast missed it by, beyond one step of a series that moves in steps
   */
  void learn(double value, double error) {
    Level level = levels.add(value);
    rows++;
    stay++;
    boolean fits = (level != null && (level.isMode || level.visits > 2)) || mayBeSwitching();
    fit += ((fits ? 1 : Numbers.TINY) - fit) * Numbers.gain(rows, FIT_MEMORY);
    largestError = Math.max(strays == 0 ? 0 : largestError, error);
    boolean switches = false;
    if (level != null && level == mode) {
      strays = 0;
    } else if (level != null && (level.isMode || (level.rows > 2 && levels.modeCount() < 2))) {
      switches = mode != null && !mode.isDropped;
      switchTo(level);
    } else {
      strays = Math.min(strays + 1, MOST_STRAYS);
    }
    mode = mode != null && mode.isDropped ? null : mode;
    burst += (switches ? BURST_EVIDENCE : 0) - (BURST_RATE - 1) * switchRate;
    burst = Math.max(0, Math.min(BURST_CEILING, burst));
    switchRate += ((switches ? 1 : Numbers.TINY) - switchRate) * Numbers.gain(rows, RATE_MEMORY);
  }

  /** Whether the series has not yet been between modes for longer than a switch may take. */
  private boolean mayBeSwitching() {
    return strays + 0.4 < 2 * usualStrays;
  }

  private void switchTo(Level level) {
    if (mode != null && !mode.isDropped) {
      mode.endStay(stay);
      lastSwitch = level.mean - mode.mean;
      boolean missed = largestError > Math.abs(lastSwitch) / (2 + strays);
      // Any forecast expects the return from a brief mode.
      unforeseen += ((missed ? 1 : Numbers.TINY) - unforeseen) * (mode.isBrief() ? 0 : SWITCH_GAIN);
      double taught = Math.min(strays, 2 * usualStrays + 2) + Numbers.TINY;
      usualStrays += (taught - usualStrays) * SWITCH_GAIN;
    }
    mode = level;
    stay = 0;
    strays = 0;
  }

  /** Whether the series has modes. It takes more to begin than to go on. */
  boolean holds(boolean heldSoFar) {
    if (heldSoFar ? fit < FIT_TO_GO_ON : fit < FIT_TO_BEGIN || unforeseen < UNFORESEEN_TO_BEGIN) {
      return false;
    }
    if (mode != null && stay > STAYS_TO_GIVE_UP * mode.stayLimit() + FIT_MEMORY) {
      return false;
    }
    boolean anyExact = false;
    boolean anyBrief = false;
    for (Level level : levels.all()) {
      anyExact |= level.isMode && level.isExact();
      anyBrief |= level.isMode && level.isBrief();
    }
    // Zeros with a few events among them are a count, whose size matters.
    return levels.modeCount() >= 2 && (heldSoFar || (levels.areClean() && !(anyExact && anyBrief)));
  }

  @Override
  void check(Strain strain) {
    if (mode != null && mode.isMode && nearest.mean == mode.mean) {
      AnomalyKind kind = mode.isBrief() ? AnomalyKind.SHIFT : AnomalyKind.STUCK;
      strain.offer(kind, stay / mode.stayLimit(), lastSwitch);
    }
    double width = highest.mean - lowest.mean;
    strain.offer(AnomalyKind.BURST, burst / BURST_LIMIT, rareSide() * width);
  }

  /** The side on which the mode with the fewest rows lies. */
  private double rareSide() {
    double sum = 0;
    for (Level level : levels.all()) {
      sum +=
          level.isMode
              ? Math.signum(lowest.mean / 2 + highest.mean / 2 - level.mean) * level.rows
              : 0;
    }
    return sum < 0 ? -1 : 1;
  }

  @Override
  double unit() {
    return nearest.unit;
  }

  @Override
  double grain() {
    return 1e-3;
  }

  @Override
  double value(double residual) {
    return before.value(residual);
  }

  @Override
  double lowestValue(double residual) {
    return Math.min(lowest.value(residual), before.value(residual));
  }

  @Override
  double highestValue(double residual) {
    return Math.max(highest.value(residual), before.value(residual));
  }

  @Override
  boolean keepsTime() {
    return false;
  }

  @Override
  boolean isBeyondDoubt() {
    return false;
  }

  long sizeBytes() {
    return 240 + levels.sizeBytes();
  }

  void sync(StateIo io) throws IOException {
    levels.sync(io);
    int place = io.sync(Arrays.asList(levels.all()).indexOf(mode));
    mode = place < 0 ? null : levels.all()[place];
    rows = io.sync(rows);
    stay = io.sync(stay);
    lastSwitch = io.sync(lastSwitch);
    fit = io.sync(fit);
    unforeseen = io.sync(unforeseen);
    strays = io.sync(strays);
    usualStrays = io.sync(usualStrays);
    largestError = io.sync(largestError);
    switchRate = io.sync(switchRate);
    burst = io.sync(burst);
  }
}
