package dev.tufa.adapter.expression;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlTypeFamily;

/** The functions between UTC, in which times are kept, and the clocks of a zone. */
public final class LocalTimes extends Scalar {
  /** {@code t AT TIME ZONE zone}. */
  public static final LocalTimes FROM_UTC =
      new LocalTimes(
          "AT TIME ZONE",
          (time, zone) -> millis(time.atZone(zone).withZoneSameLocal(ZoneOffset.UTC)));

  /** A local time that occurs twice is the first. One that is skipped moves on by the gap. */
  public static final LocalTimes TO_UTC =
      new LocalTimes(
          "to_utc", (time, zone) -> millis(time.atZone(ZoneOffset.UTC).withZoneSameLocal(zone)));

  private final Conversion conversion;

  private interface Conversion {
    long apply(Instant time, ZoneId zone);
  }

  private LocalTimes(String name, Conversion conversion) {
    super(
        name,
        nullable(DataType.TIMESTAMP),
        OperandTypes.family(SqlTypeFamily.TIMESTAMP, SqlTypeFamily.CHARACTER));
    this.conversion = conversion;
  }

  /** {@code date_trunc(unit, t, zone)}: the instant at which the zone's hour, day or such began. */
  public static LocalTimes truncatingTo(TimeUnit unit) {
    return new LocalTimes(
        "date_trunc_" + unit, (time, zone) -> millis(truncate(time.atZone(zone), unit)));
  }

  private static ZonedDateTime truncate(ZonedDateTime time, TimeUnit unit) {
    LocalDate day = time.toLocalDate();
    return switch (unit) {
      case MILLISECOND -> time;
      // These keep the offset, so each pass of a repeated hour is an hour of its own.
      case SECOND -> time.truncatedTo(ChronoUnit.SECONDS);
      case MINUTE -> time.truncatedTo(ChronoUnit.MINUTES);
      case HOUR -> time.truncatedTo(ChronoUnit.HOURS);
      case DAY -> day.atStartOfDay(time.getZone());
      case WEEK -> day.with(DayOfWeek.MONDAY).atStartOfDay(time.getZone());
      case MONTH -> day.withDayOfMonth(1).atStartOfDay(time.getZone());
      case QUARTER -> day.with(IsoFields.DAY_OF_QUARTER, 1).atStartOfDay(time.getZone());
      case YEAR -> day.withDayOfYear(1).atStartOfDay(time.getZone());
      default -> throw new IllegalArgumentException("A zone does not go with " + unit);
    };
  }

  private static long millis(ZonedDateTime time) {
    return time.toInstant().toEpochMilli();
  }

  /** The zone of a name that the user wrote at {@code position}. */
  public static ZoneId zone(String name, SourceLocation position) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER,
          "There is no time zone '%.80s'. Use a name such as 'Asia/Shanghai'.".formatted(name));
    }
  }

  @Override
  public BoxedCall bind(RexCall call) {
    SourceLocation position = SourceLocation.of(call.getParserPosition());
    ZoneId fixed =
        call.getOperands().get(1) instanceof RexLiteral literal
                && SqlTypes.valueOf(literal) instanceof String name
            ? zone(name, position)
            : null;
    return strict(
        call,
        values ->
            conversion.apply(
                Instant.ofEpochMilli((Long) values[0]),
                fixed != null ? fixed : zone((String) values[1], position)));
  }
}
