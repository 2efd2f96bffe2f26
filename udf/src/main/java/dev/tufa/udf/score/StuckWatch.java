package dev.tufa.udf.score;

import java.io.IOException;

/** Finds a value that repeats for far longer than it ever has, as a frozen sensor's does. */
final class StuckWatch {
  private static final int LEAST_MOVES = 24;
  private static final double MARGIN = 3;
  private static final double SPARE_ROWS = 10;
  private static final double FADE_PER_ROW = 1 - 1 / 16_000.0;

  private double previous = Double.NaN;
  private int moves;
  private long repeats;
  private double mostRepeats;

  /** Takes a value, and gives the length of its run as a share of the limit. */
  double add(double value) {
    double limit = MARGIN * mostRepeats + SPARE_ROWS;
    if (value == previous) {
      repeats++;
      return moves < LEAST_MOVES ? 0 : repeats / limit;
    }
    // A run that was an anomaly teaches only the limit, so it takes a few to make a habit.
    double taught = moves < LEAST_MOVES ? repeats : Math.min((double) repeats, limit);
    mostRepeats = Math.max(mostRepeats * FADE_PER_ROW, taught + Numbers.TINY);
    moves = Math.min(LEAST_MOVES, moves + 1);
    previous = value;
    repeats = 0;
    return 0;
  }

  void sync(StateIo io) throws IOException {
    previous = io.sync(previous);
    moves = io.sync(moves);
    repeats = io.sync(repeats);
    mostRepeats = io.sync(mostRepeats);
  }
}
