package dev.tufa.udf.score;

import java.io.IOException;

/**
 * Remembers for a while where the forecast stood before an excursion drew it away, so that the
 * series' return is no second surprise.
 */
final class Detour {
  private static final int MEMORY_ROWS = 32;
  private static final double DEPARTURE_NOISES = 6;
  private static final double HOME_NOISES = 2;

  private double home;
  private double farthest;
  private int rowsLeft;

  /** How far the excursion has drawn this forecast from home, with its sign. */
  double drift(double forecast) {
    return rowsLeft == 0 ? 0 : Numbers.lesser(forecast - home, farthest);
  }

  /** Takes a row's value, its forecast, and the part of its error that was no return. */
  void observe(double x, double forecast, double surprise, double noise) {
    boolean atHome = Math.abs(drift(forecast)) <= HOME_NOISES * noise;
    rowsLeft = Math.max(0, rowsLeft - 1);
    if (Math.abs(surprise) <= DEPARTURE_NOISES * noise) {
      return;
    }
    if (atHome && (rowsLeft == 0 || Math.abs(surprise) > Math.abs(farthest))) {
      home = forecast;
      farthest = surprise;
      rowsLeft = MEMORY_ROWS;
    } else if ((surprise < 0) == (farthest < 0) && Math.abs(x - home) > Math.abs(farthest)) {
      farthest = Math.copySign(x - home, farthest);
    }
  }

  /** Keeps the way home open for as long as an incident lasts. */
  void extend(double home, double deviation) {
    this.home = home;
    farthest =
        Numbers.lesser(farthest, deviation) == 0
            ? deviation
            : Math.copySign(Math.max(Math.abs(farthest), Math.abs(deviation)), deviation);
    rowsLeft = MEMORY_ROWS;
  }

  void sync(StateIo io) throws IOException {
    home = io.sync(home);
    farthest = io.sync(farthest);
    rowsLeft = io.sync(rowsLeft);
  }
}
