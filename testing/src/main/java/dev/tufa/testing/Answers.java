package dev.tufa.testing;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Results as lines that are equal between engines, whatever types and last bits they choose. */
public final class Answers {
  private Answers() {}

  /** An empty DuckDB that divides and sorts as Tufa does. */
  public static Sql duckDb() throws SQLException {
    Sql duckDb = Sql.open("jdbc:duckdb:");
    duckDb.run(
        "SET autoinstall_known_extensions = false",
        "SET integer_division = true",
        "SET default_null_order = 'nulls_last_on_asc_first_on_desc'");
    return duckDb;
  }

  public static List<String> of(Sql engine, String query, boolean isOrdered) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (Statement statement = engine.connection().createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        List<@Nullable Object> row = new ArrayList<>();
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          Object value = rows.getObject(i);
          row.add(
              value instanceof Timestamp
                  ? rows.getObject(i, LocalDateTime.class)
                  : value instanceof java.sql.Date ? rows.getObject(i, LocalDate.class) : value);
        }
        lines.add(line(row));
      }
    }
    return isOrdered ? lines : lines.stream().sorted().toList();
  }

  public static String line(List<@Nullable Object> row) {
    return row.stream().map(Answers::text).collect(joining(", "));
  }

  private static String text(@Nullable Object value) {
    if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      // The nudge keeps exact binary fractions off the border between two roundings.
      return new BigDecimal(number.toString())
          .add(new BigDecimal("1.234e-10"))
          .setScale(7, RoundingMode.HALF_UP)
          .round(new MathContext(14))
          .stripTrailingZeros()
          .toPlainString();
    }
    return String.valueOf(value);
  }
}
