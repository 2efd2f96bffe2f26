package dev.tufa.udf.score;

import java.io.IOException;

/**
 * The distance at which a row of several columns is rare. Distances of many columns lie closer
 * together than those of few, and real ones have long tails, so it is learnt: it lies beyond both
 * their spread and their usual block peaks.
 */
final class JointLimit {
  private static final double SPREADS = 7;
  private static final double PEAK_MARGIN = 1.2;
  private static final double LARGEST_PEAK = 2;
  private static final double MEMORY_BLOCKS = 800;

  private final BlockPeaks peaks = new BlockPeaks();
  private double peak;
  private double spread = 0.5;
  private double rows = 32;
  private double blocks;
  private double high;

  double limit() {
    return Math.max(1 + SPREADS * spread, high);
  }

  /** Takes a distance. One that is part of an incident can raise the limit only a little. */
  void observe(double distance, boolean inIncident) {
    peak = Math.max(peak, Math.min(distance, LARGEST_PEAK * limit()));
    if (!inIncident) {
      double size = Math.min(Math.abs(distance - 1), 1) + Numbers.TINY;
      spread += (size - spread) * Numbers.fadingGain(++rows, Relations.MEMORY);
    }
  }

  void endBlock() {
    peaks.add(peak);
    peaks.separate(Double.MAX_VALUE);
    high +=
        (PEAK_MARGIN * peaks.high(Pace.MEDIUM) - high)
            * Numbers.fadingGain(blocks++, MEMORY_BLOCKS);
    peak = 0;
  }

  long sizeBytes() {
    return 56 + peaks.sizeBytes();
  }

  void sync(StateIo io) throws IOException {
    peaks.sync(io);
    peak = io.sync(peak);
    spread = io.sync(spread);
    rows = io.sync(rows);
    blocks = io.sync(blocks);
    high = io.sync(high);
  }
}
