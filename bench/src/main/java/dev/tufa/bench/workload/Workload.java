package dev.tufa.bench.workload;

/** The rules, each applied per key. A result is the time and key at which a rule fires. */
@SuppressWarnings("ImmutableEnumChecker") // The array never leaves it.
public enum Workload {
  W1("threshold", Double.NaN, 1, 3, 2),
  W2("hopping mean", 2, 2, 12, 5),
  W3("3 sigma", 2, 12, 15, 25),
  W4("median", 2, 4, 8, 8),
  W5("count in 60 s", 2, 5, 10, 10),
  W6("pattern", 2, 1.5, 8, 2),
  W7("ChangeFinder", Double.NaN, 13, 15, 25);

  private final String label;
  private final double[] targets;

  Workload(String label, double... targets) {
    this.label = label;
    this.targets = targets;
  }

  public String label() {
    return name() + " " + label;
  }

  /** How many times the fastest peer Tufa means to be. */
  public double target(Setting setting) {
    return targets[setting.ordinal()];
  }
}
