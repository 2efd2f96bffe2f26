package dev.tufa.connectors.jdbc;

import dev.tufa.connectors.sink.Progress;
import dev.tufa.connectors.sink.Sink;
import dev.tufa.connectors.sink.SinkSetup;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;

/** Inserts into a table of any database that has a JDBC driver and transactions. */
public final class JdbcSink implements Sink {
  private static final String SQLITE = "jdbc:sqlite:";
  private static final String POSTGRES = "jdbc:postgresql:";
  private static final int TIMEOUT_SECONDS = 60;

  /** These log a malformed URL, with its password. A logger keeps its level only while held. */
  private static final List<Logger> URL_LOGGERS =
      List.of(
          Logger.getLogger("org.postgresql.Driver"),
          Logger.getLogger("org.postgresql.util.PGPropertyUtil"));

  static {
    URL_LOGGERS.forEach(logger -> logger.setLevel(Level.OFF));
  }

  private final String id;
  private final String url;
  private final Driver driver;
  private final Properties properties = new Properties();
  private final String table;
  private final Schema schema;
  private final List<Integer> columns;

  public JdbcSink(SinkSetup setup) {
    Settings options = setup.options();
    id = setup.id();
    schema = setup.schema();
    columns = setup.columns("columns", IntStream.range(0, schema.size()).boxed().toList());
    table = options.text("table", setup.origin());
    String given = options.required("url");
    url =
        given.regionMatches(true, 0, SQLITE, 0, SQLITE.length())
            ? SQLITE + setup.files().resolve(given.substring(SQLITE.length()))
            : given;
    driver = driverFor(url, setup.libraries());
    if (url.startsWith(POSTGRES)) {
      properties.setProperty("reWriteBatchedInserts", "true");
      // Lets text go into a column of type jsonb, uuid or an enum.
      properties.setProperty("stringtype", "unspecified");
    }
    for (String name : List.of("user", "password")) {
      String value = options.find(name);
      if (value != null) {
        properties.setProperty(name, value);
      }
    }
    properties.putAll(options.withPrefix("jdbc."));
  }

  private static Driver driverFor(String url, ClassLoader libraries) {
    // These run inside this process, with its rights, and have no transactions.
    if (url.matches("(?is)jdbc:(calcite|tufa|avatica).*")) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "A jdbc sink needs a database with transactions, which Tufa and Calcite are not.");
    }
    // PostgreSQL's driver would take "user:password@host" for a host's name, and look it up.
    if (url.matches("(?s)" + POSTGRES + "[^?]*@.*")) {
      throw notPostgres();
    }
    try {
      for (Driver driver : ServiceLoader.load(Driver.class, libraries)) {
        if (driver.acceptsURL(url)) {
          return driver;
        }
      }
    } catch (SQLException e) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER, "The option 'url' is not valid: " + e.getMessage(), e);
    }
    if (url.startsWith(POSTGRES)) {
      throw notPostgres();
    }
    throw new TufaException(
        ErrorCode.INVALID_PARAMETER,
        "No JDBC driver takes the URL '%s'. PostgreSQL's and SQLite's are included; put another's jar in the lib folder."
            .formatted(withoutCredentials(url)));
  }

  private static TufaException notPostgres() {
    return new TufaException(
        ErrorCode.INVALID_PARAMETER,
        "The option url must be like 'jdbc:postgresql://host:5432/database', with the login in the options user and password.");
  }

  private static String withoutCredentials(String url) {
    return url.replaceFirst("//[^/=]*@", "//")
        .replaceFirst("(?s)[?;].*", "")
        .replaceFirst("(?s)^(jdbc:\\w+:(//)?).*@", "$1");
  }

  @Override
  public String address() {
    return withoutCredentials(url) + " " + table;
  }

  @Override
  public Delivery connect(Progress progress) throws SQLException {
    Connection connection = driver.connect(url, properties);
    try {
      limitWaiting(connection);
      TargetTable target = new TargetTable(connection, table, schema.select(columns));
      return new JdbcDelivery(connection, target, columns, id, progress);
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  private static void limitWaiting(Connection connection) throws SQLException {
    try {
      connection.setNetworkTimeout(Runnable::run, TIMEOUT_SECONDS * 1000);
    } catch (SQLFeatureNotSupportedException e) {
      // The driver's own time limits, set through the URL, are then all there is.
    }
  }
}
