package dev.tufa.connectors.jdbc;

import dev.tufa.formats.text.JsonValues;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.Locale;
import java.util.Set;
import java.util.TimeZone;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How one database spells names, types and values. Names are always quoted. */
final class SqlDialect {
  /** A bad value, a constraint, a view's check, a trigger's error, or a row too large to index. */
  private static final Pattern ROW_STATES = Pattern.compile("(22|23)...|44000|45000|P0001|54000");

  /** A value that is not in an ENUM, a character that is not in the set, and no partition. */
  private static final Set<Integer> MYSQL_ROW_CODES = Set.of(1265, 1366, 1526);

  /** TOOBIG, CONSTRAINT and MISMATCH. SQLite has no SQLSTATE. */
  private static final Set<Integer> SQLITE_ROW_CODES = Set.of(18, 19, 20);

  private final String quote;
  private final boolean lowerCase;
  private final boolean upperCase;
  private final String product;
  private final boolean mysql;
  private final boolean sqlServer;
  private final Calendar utc =
      Calendar.getInstance(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);

  SqlDialect(DatabaseMetaData database) throws SQLException {
    quote =
        database.getIdentifierQuoteString().isBlank() ? "\"" : database.getIdentifierQuoteString();
    lowerCase = database.storesLowerCaseIdentifiers();
    upperCase = database.storesUpperCaseIdentifiers();
    product = database.getDatabaseProductName().toLowerCase(Locale.ROOT);
    mysql = product.matches("mysql|mariadb");
    sqlServer = product.contains("sql server");
  }

  /** MySQL's TIMESTAMP columns read what they are given in the session's zone. */
  void useUtc(Connection connection) throws SQLException {
    runIf(mysql, connection, "SET time_zone = '+00:00'");
  }

  /** Has this transaction check each row at once, and not only when it commits. */
  void checkAtOnce(Connection connection) throws SQLException {
    runIf(product.equals("postgresql"), connection, "SET CONSTRAINTS ALL IMMEDIATE");
  }

  private static void runIf(boolean needed, Connection connection, String sql) throws SQLException {
    if (needed) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(sql);
      }
    }
  }

  /** Whether a failure lies in what a row holds, so that another row may still be taken. */
  boolean blamesRow(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    int code = failure.getErrorCode();
    return ROW_STATES.matcher(state).matches()
        || (mysql && MYSQL_ROW_CODES.contains(code))
        || (product.equals("sqlite") && SQLITE_ROW_CODES.contains(code));
  }

  /** What follows the columns in CREATE TABLE. MySQL's default may be Latin-1. */
  String tableOptions() {
    return mysql ? " CHARACTER SET utf8mb4" : "";
  }

  /** A name exactly as the database has it. */
  String exact(String name) {
    return quote + name.replace(quote, quote + quote) + quote;
  }

  /** A name in the letter case that the database gives to names written without quotes. */
  String folded(String name) {
    if (!name.matches("\\w+")) {
      return exact(name);
    }
    return exact(
        lowerCase
            ? name.toLowerCase(Locale.ROOT)
            : upperCase ? name.toUpperCase(Locale.ROOT) : name);
  }

  String typeName(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> sqlServer ? "BIT" : "BOOLEAN";
      case TINYINT, SMALLINT -> "SMALLINT";
      case INTEGER, DECIMAL, DATE -> type.toString();
      case BIGINT, INTERVAL_MILLIS, INTERVAL_MONTHS -> "BIGINT";
      case REAL, DOUBLE -> "DOUBLE PRECISION";
      case TIME -> "TIME(3)";
      case TIMESTAMP -> mysql ? "DATETIME(3)" : sqlServer ? "DATETIME2(3)" : "TIMESTAMP(3)";
      case VARBINARY ->
          product.equals("postgresql") ? "BYTEA" : sqlServer ? "VARBINARY(MAX)" : "BLOB";
      default ->
          mysql || product.matches("postgresql|sqlite")
              ? "TEXT"
              : sqlServer ? "NVARCHAR(MAX)" : "VARCHAR(4000)";
    };
  }

  /** Binds a stored value. Times go in as UTC, whatever the zones of the two machines. */
  void bind(
      PreparedStatement statement,
      int position,
      DataType type,
      int targetType,
      @Nullable Object stored)
      throws SQLException {
    if (stored == null) {
      statement.setNull(position, targetType);
      return;
    }
    switch (type.kind()) {
      case TIMESTAMP, DATE, TIME -> bindTime(statement, position, type, (Long) stored);
      case ARRAY, ROW -> statement.setString(position, JsonValues.text(type, stored));
      case ANY -> statement.setString(position, Values.format(type, stored));
      case REAL, DOUBLE -> bindDouble(statement, position, (Double) stored);
      default -> statement.setObject(position, Values.toJava(type, stored));
    }
  }

  private void bindDouble(PreparedStatement statement, int position, double value)
      throws SQLException {
    // Their drivers would send the word NaN, and be told that there is no such column.
    if ((mysql || sqlServer) && !Double.isFinite(value)) {
      throw new SQLDataException("The database cannot store " + value + ".", "22003");
    }
    statement.setDouble(position, value);
  }

  private void bindTime(PreparedStatement statement, int position, DataType type, long stored)
      throws SQLException {
    if (product.equals("sqlite")) {
      statement.setString(position, Values.format(type, stored));
    } else if (type.kind() == DataType.Kind.TIMESTAMP) {
      statement.setTimestamp(position, new java.sql.Timestamp(stored), utc);
    } else {
      statement.setObject(position, Values.toJava(type, stored));
    }
  }
}
