package dev.tufa.formats.metrics;

import java.time.Instant;

/** The times that a TIMESTAMP column can show. */
final class Times {
  private static final long FIRST_MILLIS = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();
  private static final long LAST_MILLIS = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

  private Times() {}

  static long checked(long millis) throws Malformed {
    if (millis < FIRST_MILLIS || millis > LAST_MILLIS) {
      throw new Malformed("The time is outside the years 1 to 9999. Check its unit.");
    }
    return millis;
  }
}
