package dev.tufa.udf.score;

import java.io.IOException;

/** The step of a series that moves in whole units, such as a count or a rounded reading. */
final class Quantum {
  private static final int SIGHTINGS = 6;

  private double previous = Double.NaN;
  private double smallest = Double.MAX_VALUE;
  private int sightings;

  void observe(double x, double resolution) {
    double move = Math.abs(x - previous);
    previous = x;
    if (move <= smallest * 1.01 && move > resolution) {
      if (move < smallest * 0.99) {
        smallest = move;
        sightings = 0;
      }
      sightings = Math.min(SIGHTINGS, sightings + 1);
    }
  }

  /** The smallest move, once it has been seen several times, and otherwise 0. */
  double step() {
    return sightings == SIGHTINGS ? smallest : 0;
  }

  /** The smallest move so far, or 0 if there has been none. */
  double least() {
    return sightings > 0 ? smallest : 0;
  }

  void sync(StateIo io) throws IOException {
    previous = io.sync(previous);
    smallest = io.sync(smallest);
    sightings = io.sync(sightings);
  }
}
