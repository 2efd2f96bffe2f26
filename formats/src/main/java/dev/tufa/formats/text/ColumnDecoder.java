package dev.tufa.formats.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DataType.Kind;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Turns one field of each record into one column's values. The usual spellings are read from the
 * buffer with no allocation; all others take {@link #convert}. Not thread-safe.
 */
final class ColumnDecoder {
  private static final int RECENT_TEXTS = 8192;
  private static final int LONGEST_RECENT_TEXT = 64;

  private final Column column;
  private final int index;
  private final int field;
  private final int dateField;
  private final DataType type;
  private final Dialect dialect;
  private final char mark;
  private final LongUnaryOperator fromLocal;
  private final TimeText times;
  private final @Nullable String[] recentTexts;

  /** For a message, whose place among others says nothing of its time. */
  ColumnDecoder(Column column, int index, int field, Dialect dialect) {
    this(column, index, field, field, dialect, dialect::fromZone);
  }

  /**
   * @param dateField differs from {@code field} if that holds only a TIMESTAMP's time of day
   * @param fromLocal places a time that names no zone, once for each row
   */
  ColumnDecoder(
      Column column,
      int index,
      int field,
      int dateField,
      Dialect dialect,
      LongUnaryOperator fromLocal) {
    this.dateField = dateField;
    this.column = column;
    this.index = index;
    this.field = field;
    this.dialect = dialect;
    type = column.type();
    mark = Objects.requireNonNullElse(dialect.decimalMark(), '.');
    this.fromLocal = dialect.isUtc() ? LongUnaryOperator.identity() : fromLocal;
    times = new TimeText(dialect, this.fromLocal);
    recentTexts = new String[type.kind() == Kind.VARCHAR ? RECENT_TEXTS : 0];
  }

  void decode(Cells cells, BatchBuilder rows) {
    try {
      if (cells.isEmpty(field) || !decodeUsual(cells, rows)) {
        Object value = convert(cells);
        if (value == null && !column.nullable()) {
          throw new TufaException(ErrorCode.INVALID_VALUE, "A value is required.");
        }
        rows.set(index, value);
      }
    } catch (TufaException e) {
      throw new TufaException(
          e.code(), "Column '%s': %s".formatted(column.name(), e.getMessage()), e);
    } catch (ArithmeticException | NumberFormatException | JsonProcessingException e) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "Column '%s': %s".formatted(column.name(), invalid(cells).getMessage()),
          e);
    }
  }

  private boolean decodeUsual(Cells cells, BatchBuilder rows) {
    char[] text = cells.text;
    int from = cells.start(field);
    int to = cells.end(field);
    switch (type.kind()) {
      case DOUBLE -> {
        double value =
            NumberText.plainDecimal(
                text,
                from,
                to,
                mark == '.' || cells.form(field) == Cells.Form.LITERAL ? '.' : mark);
        rows.setDouble(index, value);
        return !Double.isNaN(value);
      }
      case BIGINT, INTEGER -> {
        long value = NumberText.plainInteger(text, from, to);
        rows.setLong(index, value);
        return value != NumberText.NOT_PLAIN
            && (type.kind() == Kind.BIGINT || value == (int) value);
      }
      case TIMESTAMP -> {
        long millis = times.iso(text, from, to);
        if (millis == TimeText.NONE) {
          long count = NumberText.plainInteger(text, from, to);
          if (count == NumberText.NOT_PLAIN) {
            return false;
          }
          millis = TimeNumbers.millis(count, dialect, fromLocal);
        }
        rows.setLong(index, Values.truncate(type, millis));
        return true;
      }
      case VARCHAR -> {
        int length = to - from;
        if (length > LONGEST_RECENT_TEXT
            || text[from] == '\''
            || (type.precision() >= 0 && length > type.precision())) {
          return false;
        }
        rows.setText(index, recentText(text, from, length));
        return true;
      }
      default -> {
        return false;
      }
    }
  }

  /** The same String as last time for a key that recurs, which spares making and hashing it. */
  private String recentText(char[] text, int from, int length) {
    int hash = 0;
    for (int i = 0; i < length; i++) {
      hash = hash * 31 + text[from + i];
    }
    int slot = (hash ^ (hash >>> 16)) & (RECENT_TEXTS - 1);
    String recent = recentTexts[slot];
    if (recent != null && recent.length() == length) {
      int same = 0;
      while (same < length && recent.charAt(same) == text[from + same]) {
        same++;
      }
      if (same == length) {
        return recent;
      }
    }
    String fresh = new String(text, from, length);
    recentTexts[slot] = fresh;
    return fresh;
  }

  private @Nullable Object convert(Cells cells) throws JsonProcessingException {
    if (type.kind() == Kind.VARCHAR && cells.form(field) == Cells.Form.STRING) {
      return Values.store(type, cells.string(field));
    }
    if (cells.isEmpty(field)) {
      return null;
    }
    if (type.kind() == Kind.VARCHAR) {
      return Values.store(type, Formulas.unguard(cells.string(field)));
    }
    cells.trim(field);
    String text = cells.string(field);
    if (text.isEmpty() || NumberText.isMissing(text)) {
      return null;
    }
    if (type.isNumeric()) {
      return number(cells, text);
    }
    return switch (type.kind()) {
      case TIMESTAMP -> Values.truncate(type, millis(cells, text));
      case DATE ->
          LocalDate.ofInstant(Instant.ofEpochMilli(millis(cells, text)), dialect.zone())
              .toEpochDay();
      case BOOLEAN ->
          Values.store(type, Objects.<Object>requireNonNullElse(Booleans.parse(text), text));
      case VARBINARY -> bytes(cells, text);
      case ARRAY, ROW -> JsonValues.read(type, text);
      default -> Values.store(type, text);
    };
  }

  private @Nullable String normalised(Cells cells, String text) {
    return NumberText.normalise(
        text, cells.form(field) == Cells.Form.LITERAL ? null : dialect.decimalMark());
  }

  private @Nullable Object number(Cells cells, String text) {
    String number = normalised(cells, text);
    if (number == null) {
      char other = mark == '.' ? ',' : '.';
      throw NumberText.normalise(text, other) == null
          ? invalid(cells)
          : new TufaException(
              ErrorCode.INVALID_VALUE,
              "'%s' is not a number with '%s' as the decimal mark. The option decimal = '.' or ',' says which is used."
                  .formatted(text, mark));
    }
    if (type.storage() != DataType.Storage.DOUBLE && number.equals("NaN")) {
      return null;
    }
    if (type.isInteger() && new BigDecimal(number).stripTrailingZeros().scale() > 0) {
      throw invalid(cells);
    }
    return Values.store(type, number);
  }

  private long millis(Cells cells, String text) {
    long millis = times.spelled(dateField == field ? text : cells.string(dateField) + " " + text);
    if (millis != TimeText.NONE) {
      return millis;
    }
    String count = normalised(cells, text);
    if (count == null) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "'%s' is not a valid %s. Write it like 2024-01-31 13:05:00, or as seconds since 1970."
              .formatted(
                  dateField == field
                      ? cells.excerpt(field)
                      : cells.excerpt(dateField) + " " + cells.excerpt(field),
                  type));
    }
    return TimeNumbers.millis(new BigDecimal(count), dialect, fromLocal);
  }

  private byte[] bytes(Cells cells, String text) {
    try {
      return HexFormat.of().parseHex(text);
    } catch (IllegalArgumentException e) {
      throw invalid(cells);
    }
  }

  private TufaException invalid(Cells cells) {
    return new TufaException(
        ErrorCode.INVALID_VALUE, "'%s' is not a valid %s.".formatted(cells.excerpt(field), type));
  }
}
