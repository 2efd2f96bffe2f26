package dev.tufa.formats.text;

import dev.tufa.formats.text.Dialect.DateOrder;
import dev.tufa.streaming.batch.DataType;
import java.math.BigInteger;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the values of one field have shown of its type, its decimal mark and its date order. */
final class ColumnProfile {
  private static final Pattern WHOLE = Pattern.compile("-?\\d+");
  private static final Pattern TIME_OF_DAY =
      Pattern.compile("([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d{1,9})?)?");
  private static final Pattern CLOCK_START = Pattern.compile("\\d?\\d:\\d\\d");
  private static final Pattern TIME_NAME =
      Pattern.compile("(?i)t|ts|time|date|date.?time|event.?time|.*(timestamp|epoch).*|.*_at");

  /** What a value looks like. */
  enum Look {
    NOTHING,
    INTEGER,
    DECIMAL,
    /** Such as 1,234: whole or not, depending on the decimal mark. */
    OPEN_NUMBER,
    BOOLEAN,
    DATE,
    TIMESTAMP,
    TIME,
    TEXT;

    /** Enough to tell a row from a note: DECIMAL stands for any number, and TIME for any date. */
    static Look roughly(String text) {
      if (text.isEmpty() || NumberText.isMissing(text)) {
        return NOTHING;
      } else if (NumberText.isNumber(text)) {
        return DECIMAL;
      }
      return Booleans.isPlain(text) ? BOOLEAN : TimeText.resemblesTime(text) ? TIME : TEXT;
    }

    boolean isValue() {
      return this != NOTHING && this != TEXT;
    }
  }

  private final Set<Look> looks = EnumSet.noneOf(Look.class);
  private final TimeText times = new TimeText();

  private boolean allEpochs = true;

  private boolean allSpellDates = true;
  private boolean clocks;
  private boolean openDates;
  private @Nullable Character mark;
  private @Nullable DateOrder order;
  private @Nullable Sighting openNumber;

  /** A value and where it stands. */
  record Sighting(long line, String text) {}

  /** Takes note of a field's value, and says what it looks like. */
  Look observe(Cells cells, int field, LongSupplier line) {
    Look look = lookOf(cells, field, line);
    looks.add(look);
    return look;
  }

  private Look lookOf(Cells cells, int field, LongSupplier line) {
    if (cells.form(field) == Cells.Form.QUOTED) {
      cells.trim(field);
    }
    if (cells.isEmpty(field)) {
      return Look.NOTHING;
    }
    char[] text = cells.text;
    int from = cells.start(field);
    int to = cells.end(field);
    if (cells.form(field) == Cells.Form.STRING) {
      return times.iso(text, from, to) != TimeText.NONE
          ? Look.TIMESTAMP
          : lookOfString(cells.string(field));
    }
    // A code such as 007 would lose its zeros as a number.
    boolean padded = to - from > 1 && text[from] == '0' && Character.isDigit(text[from + 1]);
    long whole = NumberText.plainInteger(text, from, to);
    if (whole != NumberText.NOT_PLAIN) {
      noteSize(whole);
      return padded ? Look.TEXT : Look.INTEGER;
    }
    if (mark != null
        ? looks.contains(Look.DECIMAL)
        : openNumber != null && isOpen(text, from, to)) {
      double value = NumberText.plainDecimal(text, from, to, Objects.requireNonNullElse(mark, '.'));
      if (!Double.isNaN(value)) {
        noteSize((long) value);
        return mark != null ? Look.DECIMAL : Look.OPEN_NUMBER;
      }
    }
    if (times.iso(text, from, to) != TimeText.NONE) {
      return Look.TIMESTAMP;
    }
    String value = cells.string(field);
    Look number = lookOfNumber(value, line);
    return number != null ? number : lookOfWords(value);
  }

  /** Whether a number has the shape of 12.345, which says nothing new of the decimal mark. */
  private static boolean isOpen(char[] text, int from, int to) {
    int first = text[from] == '-' ? from + 1 : from;
    return to - first >= 5 && to - first <= 7 && text[to - 4] == '.' && text[first] != '0';
  }

  private void noteSize(long value) {
    allEpochs = allEpochs && TimeNumbers.plausibleUnit(value) != null;
    allSpellDates = allSpellDates && TimeNumbers.spelledBy(value) != null;
  }

  private @Nullable Look lookOfNumber(String value, LongSupplier line) {
    String withPoint = NumberText.normalise(value, '.');
    String withComma = NumberText.normalise(value, ',');
    if (withPoint == null && withComma == null) {
      return null;
    }
    if (mark == null && !Objects.equals(withPoint, withComma)) {
      if (withPoint != null && withComma != null) {
        openNumber = openNumber != null ? openNumber : new Sighting(line.getAsLong(), value);
        allEpochs = false;
        return Look.OPEN_NUMBER;
      }
      mark = withPoint == null ? ',' : '.';
    }
    String number = Objects.equals(mark, ',') ? withComma : withPoint;
    if (number == null) {
      // It contradicts the mark, which reading it will report.
      return Look.DECIMAL;
    }
    noteSize((long) Double.parseDouble(number));
    if (!WHOLE.matcher(number).matches()) {
      return Look.DECIMAL;
    }
    // An identifier too long for a BIGINT would lose digits as a DOUBLE.
    return new BigInteger(number).bitLength() < Long.SIZE ? Look.INTEGER : Look.TEXT;
  }

  /** A JSON string is text, unless it holds what JSON has no other way to say. */
  private Look lookOfString(String value) {
    if (value.equals("NaN") || value.equals("Infinity") || value.equals("-Infinity")) {
      return Look.DECIMAL;
    }
    Look look = lookOfWords(value);
    return look == Look.BOOLEAN ? Look.TEXT : look;
  }

  private Look lookOfWords(String value) {
    if (NumberText.isMissing(value)) {
      return Look.NOTHING;
    } else if (Booleans.isPlain(value)) {
      return Look.BOOLEAN;
    }
    clocks = clocks || CLOCK_START.matcher(value).lookingAt();
    if (TIME_OF_DAY.matcher(value).matches()) {
      return Look.TIME;
    }
    boolean dayFirst = times.spelled(value, DateOrder.DMY) != TimeText.NONE;
    if (!dayFirst || (order == null && TimeText.dependsOnOrder(value))) {
      boolean monthFirst = times.spelled(value, DateOrder.MDY) != TimeText.NONE;
      if (!dayFirst && !monthFirst) {
        return Look.TEXT;
      }
      openDates = true;
      if (order == null && dayFirst != monthFirst && !TimeText.hasShortYear(value)) {
        order = dayFirst ? DateOrder.DMY : DateOrder.MDY;
      }
    }
    return TimeText.hasClock(value) ? Look.TIMESTAMP : Look.DATE;
  }

  boolean isText() {
    return looks.contains(Look.TEXT);
  }

  boolean isEmpty() {
    return holdsOnly();
  }

  /** The decimal mark that some value has proved. */
  @Nullable Character mark() {
    return mark;
  }

  /** The date order that some value has proved. */
  @Nullable DateOrder order() {
    return order;
  }

  /** The first number such as 1,234, whose mark may be decimal or may set thousands apart. */
  @Nullable Sighting openNumber() {
    return openNumber;
  }

  /** Whether every value is like 202401311305, which counts since 1970 do not keep up. */
  boolean spellsDates() {
    return allSpellDates && !isEmpty() && holdsOnly(Look.INTEGER);
  }

  boolean holdsDays() {
    return !isEmpty() && holdsOnly(Look.DATE);
  }

  /** Whether it has shown a time of day with no date. */
  boolean holdsClocks() {
    return clocks;
  }

  boolean hasOpenDates() {
    return openDates && order == null;
  }

  /** The narrowest type that holds every value seen in a field of this name. */
  DataType type(String name, @Nullable Character decimalMark, boolean epochUnitGiven) {
    if (isEmpty()) {
      return DataType.VARCHAR;
    } else if (holdsOnly(Look.INTEGER, Look.DECIMAL, Look.OPEN_NUMBER)) {
      if ((allEpochs || spellsDates() || epochUnitGiven) && namesATime(name)) {
        return DataType.TIMESTAMP;
      }
      boolean openFractions =
          openNumber != null
              && (decimalMark == null || openNumber.text().indexOf(decimalMark) >= 0);
      return looks.contains(Look.DECIMAL) || openFractions ? DataType.DOUBLE : DataType.BIGINT;
    } else if (holdsOnly(Look.DATE, Look.TIMESTAMP)) {
      return looks.contains(Look.TIMESTAMP) ? DataType.TIMESTAMP : DataType.DATE;
    } else if (holdsOnly(Look.TIME)) {
      return DataType.of(DataType.Kind.TIME, 3, 0);
    }
    return holdsOnly(Look.BOOLEAN) ? DataType.BOOLEAN : DataType.VARCHAR;
  }

  private static boolean namesATime(String name) {
    return TIME_NAME.matcher(name).matches();
  }

  private boolean holdsOnly(Look... allowed) {
    return EnumSet.of(Look.NOTHING, allowed).containsAll(looks);
  }
}
