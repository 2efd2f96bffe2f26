package dev.tufa.jdbc.driver;

import dev.tufa.jdbc.backend.Errors;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Struct;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A connection's settings, which are hints, and the parts of JDBC that Tufa does not have. */
abstract class ConnectionSettings implements Connection {
  private final Properties clientInfo = new Properties();
  private volatile boolean autoCommit = true;
  private volatile boolean readOnly;
  private volatile int networkTimeoutMillis;

  abstract void warn(String text);

  @Override
  public void setAutoCommit(boolean autoCommit) {
    this.autoCommit = autoCommit;
  }

  @Override
  public boolean getAutoCommit() {
    return autoCommit;
  }

  @Override
  public void setReadOnly(boolean readOnly) {
    this.readOnly = readOnly;
  }

  @Override
  public boolean isReadOnly() {
    return readOnly;
  }

  @Override
  public void setNetworkTimeout(Executor executor, int millis) {
    networkTimeoutMillis = millis;
  }

  @Override
  public int getNetworkTimeout() {
    return networkTimeoutMillis;
  }

  @Override
  public void setTransactionIsolation(int level) {}

  @Override
  public int getTransactionIsolation() {
    return TRANSACTION_NONE;
  }

  @Override
  public void setCatalog(String catalog) {}

  @Override
  public @Nullable String getCatalog() {
    return null;
  }

  @Override
  public void setSchema(@Nullable String schema) {
    if (schema != null && !schema.equalsIgnoreCase(getSchema())) {
      warn("The schema stays public. Write another before the table's name, as in sys.queries.");
    }
  }

  @Override
  public String getSchema() {
    return "public";
  }

  @Override
  public void setHoldability(int holdability) {}

  @Override
  public int getHoldability() {
    return ResultSet.HOLD_CURSORS_OVER_COMMIT;
  }

  @Override
  public void setClientInfo(String name, @Nullable String value) {
    clientInfo.compute(name, (key, old) -> value);
  }

  @Override
  public void setClientInfo(Properties properties) {
    clientInfo.clear();
    clientInfo.putAll(properties);
  }

  @Override
  public @Nullable String getClientInfo(String name) {
    return clientInfo.getProperty(name);
  }

  @Override
  public Properties getClientInfo() {
    return (Properties) clientInfo.clone();
  }

  @Override
  public String nativeSQL(String sql) {
    return sql;
  }

  @Override
  public Map<String, Class<?>> getTypeMap() {
    return new HashMap<>();
  }

  /** A tool that asks for a scrollable or updatable result gets the only kind there is. */
  private void askFor(int type, int concurrency) {
    if (type != ResultSet.TYPE_FORWARD_ONLY || concurrency != ResultSet.CONCUR_READ_ONLY) {
      warn("Results are forward-only and read-only, not scrollable or updatable.");
    }
  }

  @Override
  public Statement createStatement(int type, int concurrency) throws SQLException {
    askFor(type, concurrency);
    return createStatement();
  }

  @Override
  public Statement createStatement(int type, int concurrency, int holdability) throws SQLException {
    return createStatement(type, concurrency);
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int type, int concurrency)
      throws SQLException {
    askFor(type, concurrency);
    return prepareStatement(sql);
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability)
      throws SQLException {
    return prepareStatement(sql, type, concurrency);
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int generatedKeys) throws SQLException {
    return prepareStatement(sql);
  }

  @Override
  public PreparedStatement prepareStatement(String sql, int[] keyColumns) throws SQLException {
    return prepareStatement(sql);
  }

  @Override
  public PreparedStatement prepareStatement(String sql, String[] keyColumns) throws SQLException {
    return prepareStatement(sql);
  }

  @Override
  public CallableStatement prepareCall(String sql) throws SQLException {
    throw Errors.unsupported("stored procedures");
  }

  @Override
  public CallableStatement prepareCall(String sql, int type, int concurrency) throws SQLException {
    return prepareCall(sql);
  }

  @Override
  public CallableStatement prepareCall(String sql, int type, int concurrency, int holdability)
      throws SQLException {
    return prepareCall(sql);
  }

  @Override
  public Savepoint setSavepoint() throws SQLException {
    throw Errors.unsupported("savepoints");
  }

  @Override
  public Savepoint setSavepoint(String name) throws SQLException {
    return setSavepoint();
  }

  @Override
  public void rollback(Savepoint savepoint) throws SQLException {
    throw Errors.unsupported("savepoints");
  }

  @Override
  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    throw Errors.unsupported("savepoints");
  }

  @Override
  public void setTypeMap(Map<String, Class<?>> map) throws SQLException {
    throw Errors.unsupported("type maps");
  }

  @Override
  public Clob createClob() throws SQLException {
    throw Errors.unsupported("CLOB");
  }

  @Override
  public Blob createBlob() throws SQLException {
    throw Errors.unsupported("BLOB");
  }

  @Override
  public NClob createNClob() throws SQLException {
    throw Errors.unsupported("NCLOB");
  }

  @Override
  public SQLXML createSQLXML() throws SQLException {
    throw Errors.unsupported("SQLXML");
  }

  @Override
  public Struct createStruct(String typeName, Object[] attributes) throws SQLException {
    throw Errors.unsupported("STRUCT parameters");
  }
}
