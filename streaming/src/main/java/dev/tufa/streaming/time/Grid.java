package dev.tufa.streaming.time;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/**
 * Time cut into numbered steps. Step 0 starts at the origin.
 *
 * @param origin milliseconds since 1970, UTC
 * @param zone the clock and calendar that steps follow. A step with a change of the clocks in it is
 *     longer or shorter than the others
 */
public record Grid(Span step, long origin, ZoneId zone) {
  private static final long HOUR = 3_600_000;

  /** Some zones were a fraction of an hour away from today's clocks in 1970. */
  private static final Instant WINTER = Instant.parse("2024-01-01T00:00:00Z");

  private static final Instant SUMMER = Instant.parse("2024-07-01T00:00:00Z");

  /** The grid through an instant. Short steps need no zone: the clocks change by whole steps. */
  public static Grid through(long origin, Span step, ZoneId zone) {
    return new Grid(step, origin, followsClock(step, zone) ? zone : ZoneOffset.UTC);
  }

  /** The grid that starts {@code months} and {@code millis} after 1970 began in the zone. */
  public static Grid shifted(long months, long millis, Span step, ZoneId zone) {
    LocalDateTime start =
        LocalDate.EPOCH.atStartOfDay().plusMonths(months).plus(millis, ChronoUnit.MILLIS);
    ZoneId at = followsClock(step, zone) ? zone : zone.getRules().getOffset(WINTER);
    return through(start.atZone(at).toInstant().toEpochMilli(), step, zone);
  }

  /** Up to an hour, steps keep their length, and the repeated hour has steps of its own. */
  private static boolean followsClock(Span step, ZoneId zone) {
    if (step.unit() != Span.Unit.MILLIS || step.amount() > HOUR) {
      return true;
    }
    ZoneRules rules = zone.getRules();
    int saving =
        rules.getOffset(SUMMER).getTotalSeconds() - rules.getOffset(WINTER).getTotalSeconds();
    return step.amount() == HOUR && saving * 1000L % HOUR != 0;
  }

  public static Grid ofMillis(long stepMillis, long origin) {
    return new Grid(Span.ofMillis(stepMillis), origin, ZoneOffset.UTC);
  }

  /** The step that holds a time. Per-row code remembers a step's bounds instead of asking again. */
  public long stepOf(long time) {
    if (isEven()) {
      return Math.floorDiv(time - origin, step.amount());
    }
    long guess = Math.floorDiv(unit().between(local(origin), local(time)), step.amount());
    while (startOf(guess) > time) {
      guess--;
    }
    while (startOf(guess + 1) <= time) {
      guess++;
    }
    return guess;
  }

  public long startOf(long number) {
    if (isEven()) {
      return origin + number * step.amount();
    }
    LocalDateTime start = local(origin).plus(number * step.amount(), unit());
    // A step whose start the clocks skip begins when they do.
    ZoneOffsetTransition change = zone.getRules().getTransition(start);
    return (change != null && change.isGap() ? change.getInstant() : start.atZone(zone).toInstant())
        .toEpochMilli();
  }

  private boolean isEven() {
    return step.unit() == Span.Unit.MILLIS && zone instanceof ZoneOffset;
  }

  private ChronoUnit unit() {
    return switch (step.unit()) {
      case MILLIS -> ChronoUnit.MILLIS;
      case DAYS -> ChronoUnit.DAYS;
      case MONTHS -> ChronoUnit.MONTHS;
    };
  }

  private LocalDateTime local(long time) {
    return LocalDateTime.ofInstant(Instant.ofEpochMilli(time), zone);
  }
}
