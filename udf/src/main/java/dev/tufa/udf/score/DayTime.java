package dev.tufa.udf.score;

/**
 * Where a time lies in a profile of the day that has a knot for each hour, and 24 more for what a
 * Saturday or Sunday adds. Straight lines join the knots.
 */
final class DayTime {
  static final int HOURS = 24;
  static final int KNOTS = 2 * HOURS;

  /** The days from a Saturday to 1 January 1970. */
  private static final int EPOCH_WEEKDAY = 5;

  private int hour;
  private int nextHour;
  private double share;
  private boolean isWeekend;

  void set(long localTime) {
    long sinceMidnight = Math.floorMod(localTime, Cadence.DAY);
    hour = (int) (sinceMidnight / Cadence.HOUR);
    nextHour = (hour + 1) % HOURS;
    share = (double) (sinceMidnight % Cadence.HOUR) / Cadence.HOUR;
    isWeekend = Math.floorMod(Math.floorDiv(localTime, Cadence.DAY) + EPOCH_WEEKDAY, 7L) < 2;
  }

  /** The last knot at or before the time, of those that it teaches. */
  int knot() {
    return hour + (isWeekend ? HOURS : 0);
  }

  double valueIn(double[] profile) {
    return between(profile, 0) + (isWeekend ? between(profile, HOURS) : 0);
  }

  private double between(double[] profile, int first) {
    return profile[first + hour] * (1 - share) + profile[first + nextHour] * share;
  }

  void move(double[] profile, double step) {
    int first = isWeekend ? HOURS : 0;
    profile[first + hour] += step * (1 - share);
    profile[first + nextHour] += step * share;
  }
}
