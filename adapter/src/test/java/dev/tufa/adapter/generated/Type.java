package dev.tufa.adapter.generated;

import com.google.common.collect.ImmutableList;
import java.util.List;

/**
 * The types that are generated, with a few values of each, so that ties are common. Doubles are
 * multiples of a quarter, whose sums and products are exact in any order.
 */
enum Type {
  INTEGER("INTEGER", "1", "0", "2", "3", "7", "-1", "-4", "50"),
  DOUBLE(
      "DOUBLE",
      "1e0",
      "0e0",
      "2.5e0",
      "-0.75e0",
      "3e0",
      "50e0",
      "CAST('NaN' AS DOUBLE)",
      "CAST('-0.0' AS DOUBLE)",
      "CAST('Infinity' AS DOUBLE)"),
  NUMERIC("DECIMAL(10, 2)", "1.0", "0.00", "2.50", "-0.75", "3.25", "50.5"),
  VARCHAR("VARCHAR", "'a'", "'b'", "''", "'ab'", "'a '", "'B'", "'Zoë'", "'10'"),
  BOOLEAN("BOOLEAN", "TRUE", "FALSE"),
  TIMESTAMP(
      "TIMESTAMP",
      "TIMESTAMP '2024-02-29 23:59:50'",
      "TIMESTAMP '2024-03-01 00:00:00'",
      "TIMESTAMP '2024-03-01 00:00:07.25'",
      "TIMESTAMP '1969-12-31 23:59:59.5'"),
  CALENDAR_DATE(
      "DATE", "DATE '2024-02-29'", "DATE '2024-03-01'", "DATE '2023-12-31'", "DATE '1969-07-20'"),
  /** A double whose last bits depend on the engine. It is shown, and never computed with. */
  ROUNDED("DOUBLE", "0.1e0");

  static final List<Type> EXACT = List.of(values()).subList(0, ROUNDED.ordinal());

  final String sql;
  final ImmutableList<String> literals;

  Type(String sql, String... literals) {
    this.sql = sql;
    this.literals = ImmutableList.copyOf(literals);
  }

  static Type ofInitial(char initial) {
    return List.of(values()).stream()
        .filter(type -> type.name().charAt(0) == initial)
        .findFirst()
        .orElseThrow();
  }
}
