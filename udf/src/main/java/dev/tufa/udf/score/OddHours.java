package dev.tufa.udf.score;

import java.io.IOException;

/**
 * The hours that held an incident when they last came round. One incident must teach the season
 * nothing, or it would echo the next day. A second in the same hour is the season.
 */
final class OddHours {
  /** A bit for each {@link DayTime#knot}. */
  private long odd;

  private int hour;
  private boolean isOdd;

  /** Takes a row, and says whether its hour held an incident the last time. */
  boolean recurs(int knot, boolean inIncident) {
    if (knot != hour) {
      odd = isOdd ? odd | 1L << hour : odd & ~(1L << hour);
      hour = knot;
      isOdd = false;
    }
    isOdd |= inIncident;
    return (odd >> knot & 1) != 0;
  }

  void sync(StateIo io) throws IOException {
    odd = io.sync(odd);
    hour = io.sync(hour);
    isOdd = io.sync(isOdd);
  }
}
