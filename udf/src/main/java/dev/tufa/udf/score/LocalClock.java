package dev.tufa.udf.score;

import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** The time by which seasons go: that of a zone's wall clocks. */
final class LocalClock {
  /** Clocks change on a quarter of an hour. */
  private static final long QUARTER = Cadence.HOUR / 4;

  private final ZoneId zone;

  /** Keeps seasons that were learnt in UTC where they are. */
  private int shift;

  private long quarter = Long.MIN_VALUE;
  private int offset;

  LocalClock(ZoneId zone) {
    this.zone = zone;
  }

  long of(long time) {
    if (!zone.equals(ZoneOffset.UTC) && Math.floorDiv(time, QUARTER) != quarter) {
      quarter = Math.floorDiv(time, QUARTER);
      offset =
          1000
              * zone.getRules()
                  .getOffset(Instant.ofEpochMilli(quarter * QUARTER))
                  .getTotalSeconds();
    }
    return time + offset + shift;
  }

  /** Version 1 knew no zones. */
  void sync(StateIo io, long time) throws IOException {
    shift = io.version() == 1 ? (int) (time - of(time)) : io.sync(shift);
  }
}
