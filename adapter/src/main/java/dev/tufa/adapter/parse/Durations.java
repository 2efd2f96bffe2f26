package dev.tufa.adapter.parse;

import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.time.Span;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.parser.SqlParserUtil;
import org.apache.calcite.sql.type.SqlTypeName;

/** Turns the ways of writing a duration into a {@link Span}. */
public final class Durations {
  private static final long MAX_AMOUNT_MILLIS = 1000 * 366 * Values.MILLIS_PER_DAY;

  private static final int MAX_STEPS_PER_WINDOW = 100_000;

  private static final Pattern AMOUNT_AND_UNIT =
      Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) *([A-Za-z]+) *");
  private static final Map<String, String> SHORT_UNITS =
      Stream.of(
              "millisecond ms",
              "second s sec secs",
              "minute m min mins",
              "hour h hr hrs",
              "day d",
              "week w",
              "month mon mons",
              "year y yr")
          .map(names -> List.of(names.split(" ", -1)))
          .flatMap(names -> names.stream().map(name -> Map.entry(name, names.get(0))))
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  private Durations() {}

  static Span of(BigDecimal amount, String unit, SourceLocation position) {
    Span one =
        switch (unit.toUpperCase(Locale.ROOT).replaceFirst("S$", "")) {
          case "MILLISECOND" -> Span.ofMillis(1);
          case "SECOND" -> Span.ofMillis(1000);
          case "MINUTE" -> Span.ofMillis(60_000);
          case "HOUR" -> Span.ofMillis(3_600_000);
          case "DAY" -> new Span(1, Span.Unit.DAYS);
          case "WEEK" -> new Span(7, Span.Unit.DAYS);
          case "MONTH" -> new Span(1, Span.Unit.MONTHS);
          case "YEAR" -> new Span(12, Span.Unit.MONTHS);
          default ->
              throw position.error(
                  ErrorCode.SYNTAX,
                  "A duration needs a unit: MILLISECONDS, SECONDS, MINUTES, HOURS, DAYS, WEEKS or MONTHS.");
        };
    return checked(amount.multiply(BigDecimal.valueOf(one.amount())), one.unit(), position);
  }

  /** A duration in words, as PostgreSQL takes it: '5 minutes', '30s' or '1 hour 30 min'. */
  public static Span ofText(String text, SourceLocation position) {
    Matcher part = AMOUNT_AND_UNIT.matcher(text.strip());
    Span total = null;
    while (part.lookingAt()) {
      String unit = part.group(2).toLowerCase(Locale.ROOT);
      Span span = of(new BigDecimal(part.group(1)), SHORT_UNITS.getOrDefault(unit, unit), position);
      total =
          total == null
              ? span
              : total.unit() == span.unit()
                  ? new Span(total.amount() + span.amount(), span.unit())
                  : Span.ofMillis(total.millis() + span.millis());
      part.region(part.end(), part.regionEnd());
    }
    if (total == null || part.regionStart() < part.regionEnd()) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER,
          "'%.80s' is no duration. Write one such as '5 minutes'.".formatted(text));
    }
    return total;
  }

  public static Span of(SqlLiteral literal, SourceLocation position) {
    SqlIntervalLiteral.IntervalValue value =
        literal.getValueAs(SqlIntervalLiteral.IntervalValue.class);
    SqlIntervalQualifier written = value.getIntervalQualifier();
    // Any number of digits may lead, whatever precision was written.
    SqlIntervalQualifier wide =
        new SqlIntervalQualifier(
            written.getStartUnit(), 10, written.getEndUnit(), 3, written.getParserPosition());
    try {
      long amount =
          value.getSign()
              * (wide.isYearMonth()
                  ? SqlParserUtil.intervalToMonths(value.getIntervalLiteral(), wide)
                  : SqlParserUtil.intervalToMillis(value.getIntervalLiteral(), wide));
      return of(amount, wide.typeName(), position);
    } catch (RuntimeException e) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER,
          "'" + value.getIntervalLiteral() + "' is not a valid duration of that unit.");
    }
  }

  /** The span of an interval's stored value. Whole days follow the calendar if written as days. */
  public static Span of(long stored, SqlTypeName type, SourceLocation position) {
    if (type.isYearMonth()) {
      return checked(BigDecimal.valueOf(stored), Span.Unit.MONTHS, position);
    }
    return type == SqlTypeName.INTERVAL_DAY
        ? checked(BigDecimal.valueOf(stored / Values.MILLIS_PER_DAY), Span.Unit.DAYS, position)
        : checked(BigDecimal.valueOf(stored), Span.Unit.MILLIS, position);
  }

  /**
   * How many steps make a window.
   *
   * @throws TufaException unless that is a whole number, at least 1
   */
  public static int stepsPerWindow(Span window, Span step, SourceLocation position) {
    boolean comparable = (window.unit() == Span.Unit.MONTHS) == (step.unit() == Span.Unit.MONTHS);
    boolean alike = window.unit() == step.unit();
    if (window.amount() == 0 || step.amount() == 0) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER, "A window and its step must be longer than zero.");
    }
    if (comparable) {
      long length = alike ? window.amount() : window.millis();
      long each = alike ? step.amount() : step.millis();
      if (length % each == 0) {
        if (length / each > MAX_STEPS_PER_WINDOW) {
          throw position.error(
              ErrorCode.LIMIT_EXCEEDED,
              "A window may span at most " + MAX_STEPS_PER_WINDOW + " steps. Use a longer step.");
        }
        return (int) (length / each);
      }
    }
    throw position.error(
        ErrorCode.INVALID_PARAMETER,
        "The window must be a whole multiple of its step. Change one of them.");
  }

  private static Span checked(BigDecimal amount, Span.Unit unit, SourceLocation position) {
    long limit =
        unit == Span.Unit.MILLIS ? MAX_AMOUNT_MILLIS : MAX_AMOUNT_MILLIS / Values.MILLIS_PER_DAY;
    if (amount.signum() < 0 || amount.compareTo(BigDecimal.valueOf(limit)) > 0) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER, "A duration must lie between zero and 1,000 years.");
    }
    if (amount.stripTrailingZeros().scale() > 0) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER,
          "A duration must be a whole number of milliseconds, days or months. Use a smaller unit.");
    }
    return new Span(amount.longValue(), unit);
  }
}
