package dev.tufa.adapter.rule;

import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.parse.Durations;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.plan.Plan;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.Span;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A rule's {@code WINDOW w [STEP s]} and the options that place its steps; or its {@code WINDOW
 * SESSION gap}, in which the gap is the step.
 *
 * @param fixedOrigin absent if the origin depends on the rule's first row
 * @param alignment what that row's time is rounded down to, if the step is in milliseconds
 */
public record Windowing(
    Span step, int stepsPerWindow, ZoneId zone, OptionalLong fixedOrigin, long alignment) {
  public static final List<String> OPTIONS =
      List.of("origin", "offset", Seasons.OPTION, "round_time");

  /**
   * A rule has this property unless it was stored when only days and months followed its zone. The
   * windows in such a rule's snapshot lie on the grid that it had then, so it keeps that.
   */
  private static final String HOURS_IN_ZONE = "hours_in_zone";

  private static final long MINUTE = 60_000;
  private static final long[] MILLISECOND_ALIGNMENTS = {
    2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000
  };
  private static final long[] SECOND_ALIGNMENTS = {2, 3, 5, 10, 15, 20, 30, 60};
  private static final long[] MINUTE_ALIGNMENTS = {2, 5, 10, 15, 20, 30, 60};

  /** The clause as written, before the options that follow it are known. */
  public record Clause(Span step, int stepsPerWindow) {
    public static Optional<Clause> read(SqlReader reader) {
      SourceLocation position = reader.position();
      if (reader.accept("WINDOW", "SESSION") || reader.accept("SESSION")) {
        Span gap = Span.ofMillis(reader.duration().millis());
        Durations.stepsPerWindow(gap, gap, position);
        return Optional.of(new Clause(gap, Plan.Hop.SESSIONS));
      } else if (!reader.accept("WINDOW")) {
        return Optional.empty();
      }
      Span window = reader.duration();
      Span step = reader.accept("STEP") ? reader.duration() : window;
      return Optional.of(new Clause(step, Durations.stepsPerWindow(window, step, position)));
    }

    private Windowing with(Creation creation, WithClause options, DataType time) {
      if (stepsPerWindow == Plan.Hop.SESSIONS) {
        for (String option : OPTIONS) {
          if (!option.equals(Seasons.OPTION) && options.asMap().containsKey(option)) {
            throw options.invalid(option, "does not go with sessions, which start at a row");
          }
        }
        return new Windowing(step, stepsPerWindow, ZoneOffset.UTC, OptionalLong.of(0), 1);
      }
      ZoneId named =
          Seasons.zoneOf(options)
              // A DATE is a day of the calendar already; read as an instant, it would change days.
              .filter(zone -> time.kind() != DataType.Kind.DATE)
              .map(ZoneId::normalized)
              .orElse(ZoneOffset.UTC);
      boolean inMillis = step.unit() == Span.Unit.MILLIS;
      if (inMillis && !named.equals(ZoneOffset.UTC) && !creation.restoring()) {
        creation.properties().put(HOURS_IN_ZONE, "true");
      }
      boolean hoursInZone = creation.properties().containsKey(HOURS_IN_ZONE);
      ZoneId zone = inMillis && !hoursInZone ? ZoneOffset.UTC : named;
      Optional<Long> origin = options.timestamp("origin");
      Optional<Span> offset = options.duration("offset");
      if (origin.isPresent() && offset.isPresent()) {
        throw options.invalid("offset", "cannot be given with origin");
      } else if (origin.isEmpty() && (offset.isPresent() || hoursInZone)) {
        origin = Optional.of(originAfter(offset.orElse(Span.ofMillis(0)), zone));
      }
      creation
          .reader()
          .refuseIf(
              origin.isPresent() && options.text("round_time").isPresent(),
              () -> options.invalid("round_time", "is for windows that start at the first row"));
      long alignment = alignment(step, time, options.bool("round_time").orElse(true));
      Windowing floating =
          new Windowing(step, stepsPerWindow, zone, OptionalLong.empty(), alignment);
      // Where the step divides the alignment, every first row gives the same grid.
      if (origin.isEmpty() && alignment % step.amount() == 0) {
        long epoch = -named.getRules().getOffset(Instant.EPOCH).getTotalSeconds() * 1000L;
        origin = Optional.of(floating.originFor(epoch));
      }
      return origin
          .map(at -> new Windowing(step, stepsPerWindow, zone, OptionalLong.of(at), alignment))
          .orElse(floating);
    }

    private long originAfter(Span offset, ZoneId zone) {
      boolean inMonths = offset.unit() == Span.Unit.MONTHS;
      return Grid.shifted(
              inMonths ? offset.amount() : 0, inMonths ? 0 : offset.millis(), step, zone)
          .origin();
    }
  }

  /**
   * Null for a rule without a window, which of these options takes only the zone of {@link
   * Seasons}.
   */
  public static @Nullable Windowing of(
      Creation creation, Optional<Clause> clause, WithClause options, DataType time) {
    for (String option : OPTIONS) {
      if (clause.isEmpty()
          && !option.equals(Seasons.OPTION)
          && options.asMap().containsKey(option)) {
        throw options.invalid(option, "needs a WINDOW");
      }
    }
    return clause.map(window -> window.with(creation, options, time)).orElse(null);
  }

  /** In the step's own unit. */
  private static long alignment(Span step, DataType time, boolean roundTime) {
    if (step.unit() != Span.Unit.MILLIS) {
      return step.unit() == Span.Unit.DAYS ? 1 : 12;
    }
    boolean inSeconds = time.precision() == 0;
    LongStream minutes =
        LongStream.concat(
            Arrays.stream(MINUTE_ALIGNMENTS), inSeconds ? LongStream.of(3) : LongStream.empty());
    long[] all =
        Stream.of(
                inSeconds ? LongStream.empty() : Arrays.stream(MILLISECOND_ALIGNMENTS),
                Arrays.stream(SECOND_ALIGNMENTS).map(seconds -> seconds * 1000),
                roundTime ? minutes.map(count -> count * MINUTE) : LongStream.empty())
            .flatMapToLong(values -> values)
            .sorted()
            .toArray();
    return Arrays.stream(all)
        .filter(value -> value >= step.amount())
        .findFirst()
        .orElse(all[all.length - 1]);
  }

  /** The origin, given the time of the rule's first row. */
  public long originFor(long firstTime) {
    if (step.unit() == Span.Unit.MILLIS) {
      return firstTime - Math.floorMod(firstTime, alignment);
    }
    LocalDate day = LocalDate.ofInstant(Instant.ofEpochMilli(firstTime), zone);
    return (step.unit() == Span.Unit.DAYS ? day : day.withDayOfYear(1))
        .atStartOfDay(zone)
        .toInstant()
        .toEpochMilli();
  }

  /** The arguments that place the grid, as HOP and step_number take them. */
  String placing(long origin) {
    return SqlText.timestamp(origin)
        + (zone.equals(ZoneOffset.UTC) ? "" : ", " + SqlText.string(zone.getId()));
  }

  boolean ofSessions() {
    return stepsPerWindow == Plan.Hop.SESSIONS;
  }

  Span window() {
    return new Span(step.amount() * stepsPerWindow, step.unit());
  }
}
