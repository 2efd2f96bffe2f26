package dev.tufa.udf.score;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a user may ask of {@link AnomalyDetector}. Immutable. */
public final class AnomalyOptions {
  public static final AnomalyOptions DEFAULT = new AnomalyOptions(1, "both", 0);

  private final double limitFactor;
  private final boolean up;
  private final boolean down;
  private final double minDeviation;
  private final ZoneId zone;

  /**
   * Checks the options.
   *
   * @param sensitivity 4 halves every limit and 0.25 doubles it
   * @param direction both, up or down
   * @param minDeviation the least distance from the expected value that is worth reporting
   * @throws IllegalArgumentException naming the option that is wrong
   */
  public AnomalyOptions(double sensitivity, String direction, double minDeviation) {
    if (!(sensitivity >= 0.01 && sensitivity <= 100)) {
      throw new IllegalArgumentException(
          "sensitivity must be between 0.01 and 100 (the default is 1), not " + sensitivity);
    }
    if (!(minDeviation >= 0 && Double.isFinite(minDeviation))) {
      throw new IllegalArgumentException(
          "min_deviation must be finite and 0 or more, not " + minDeviation);
    }
    boolean both = direction.equalsIgnoreCase("both");
    this.up = both || direction.equalsIgnoreCase("up");
    this.down = both || direction.equalsIgnoreCase("down");
    if (!up && !down) {
      throw new IllegalArgumentException(
          "direction must be 'both', 'up' or 'down', not '" + direction + "'");
    }
    this.limitFactor = 1 / Math.sqrt(sensitivity);
    this.minDeviation = minDeviation;
    this.zone = ZoneOffset.UTC;
  }

  private AnomalyOptions(AnomalyOptions others, double minDeviation, ZoneId zone) {
    this.limitFactor = others.limitFactor;
    this.up = others.up;
    this.down = others.down;
    this.minDeviation = minDeviation;
    this.zone = zone;
  }

  /** The same options, with seasons that follow this zone's clock and not UTC. */
  public AnomalyOptions inZone(ZoneId zone) {
    return new AnomalyOptions(this, minDeviation, zone.normalized());
  }

  AnomalyOptions withAnyDeviation() {
    return new AnomalyOptions(this, 0, zone);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof AnomalyOptions && fields().equals(((AnomalyOptions) other).fields());
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }

  private List<Object> fields() {
    return Arrays.asList(limitFactor, up, down, minDeviation, zone);
  }

  double limitFactor() {
    return limitFactor;
  }

  double minDeviation() {
    return minDeviation;
  }

  boolean watches(double deviation) {
    return deviation < 0 ? down : up;
  }

  /** Whether a deviation is worth reporting. One of 0 has no side, so both must be watched. */
  boolean wants(double deviation) {
    return (deviation == 0 ? up && down : watches(deviation))
        && Math.abs(deviation) >= minDeviation;
  }

  ZoneId zone() {
    return zone;
  }
}
