package dev.tufa.streaming.error;

import java.util.stream.Stream;

/** The stable code of an error that a user can cause or mend, with its SQLSTATE. */
public enum ErrorCode {
  SYNTAX(1, "42601"),
  INVALID_QUERY(2, "42000"),
  UNKNOWN_OBJECT(3, "42704"),
  DUPLICATE_OBJECT(4, "42710"),
  OBJECT_IN_USE(5, "55006"),
  INVALID_PARAMETER(6, "22023"),
  INVALID_VALUE(7, "22000"),
  UNSUPPORTED(8, "0A000"),
  LIMIT_EXCEEDED(9, "54000"),
  CANCELLED(10, "57014"),
  ACCESS_DENIED(11, "42501"),
  OFFSET_GONE(12, "22003"),
  FILE(13, "58030"),
  STORAGE(14, "58000"),
  DAMAGED_DATA(15, "XX001"),
  STOPPED(16, "55000"),
  CONNECTION(17, "08006"),
  INTERNAL(18, "XX000"),
  DUPLICATE_KEY(19, "23505");

  private final int number;
  private final String sqlState;

  ErrorCode(int number, String sqlState) {
    this.number = number;
    this.sqlState = sqlState;
  }

  /** The code with this number, or INTERNAL if there is none. */
  public static ErrorCode ofNumber(int number) {
    return Stream.of(values()).filter(code -> code.number == number).findAny().orElse(INTERNAL);
  }

  public int number() {
    return number;
  }

  public String sqlState() {
    return sqlState;
  }
}
