package dev.tufa.adapter.parse;

import dev.tufa.streaming.error.ErrorCode;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/** Reads the literals of a parse tree. */
public final class Literals {
  private Literals() {}

  /** A literal's value, in a form that {@link Values#store} takes. */
  public static @Nullable Object toJava(SqlLiteral literal) {
    if (literal instanceof SqlUnknownLiteral typed) {
      return toJava(typed.resolve(SqlTypeName.lookup(typed.tag)));
    }
    if (literal instanceof SqlIntervalLiteral) {
      return literal.getValueAs(Long.class);
    }
    return switch (literal.getTypeName()) {
      case NULL -> null;
      case BOOLEAN -> literal.getValue();
      case CHAR -> literal.getValueAs(String.class);
      case BINARY -> literal.getValueAs(byte[].class);
      case DATE -> LocalDate.parse(literal.getValueAs(DateString.class).toString());
      case TIME -> LocalTime.parse(literal.getValueAs(TimeString.class).toString());
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          LocalDateTime.parse(
              literal.getValueAs(TimestampString.class).toString().replace(' ', 'T'));
      case DECIMAL, DOUBLE -> literal.getValueAs(BigDecimal.class);
      default ->
          throw SourceLocation.of(literal)
              .error(
                  ErrorCode.UNSUPPORTED,
                  "This kind of literal is not supported. Write the value as text.");
    };
  }
}
