package dev.tufa.udf.score;

/** The worst of a row's faults that are no matter of its residual, such as a stay too long. */
final class Strain {
  private final AnomalyOptions options;
  private double ratio;
  private AnomalyKind kind = AnomalyKind.STUCK;

  Strain(AnomalyOptions options) {
    this.options = options;
  }

  void clear() {
    ratio = 0;
  }

  /**
   * Offers a fault.
   *
   * @param ratio its size, where 1 is the limit
   * @param deviation how far it keeps the series from where it should be, or 0 if it has no side
   */
  void offer(AnomalyKind kind, double ratio, double deviation) {
    double scaled = ratio / options.limitFactor();
    if (scaled > this.ratio && options.wants(deviation)) {
      this.ratio = scaled;
      this.kind = kind;
    }
  }

  double ratio() {
    return ratio;
  }

  AnomalyKind kind() {
    return kind;
  }
}
