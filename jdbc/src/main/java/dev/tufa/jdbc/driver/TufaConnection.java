package dev.tufa.jdbc.driver;

import dev.tufa.jdbc.backend.Backend;
import dev.tufa.jdbc.backend.Errors;
import dev.tufa.jdbc.value.JdbcValues;
import dev.tufa.jdbc.value.SqlArray;
import dev.tufa.jdbc.value.Unwrapping;
import dev.tufa.streaming.error.ErrorCode;
import java.sql.Array;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A connection to an engine, here or remote. Tufa has no transactions: each statement takes effect
 * when it returns, and the calls that tools make to manage transactions do no harm.
 */
public final class TufaConnection extends ConnectionSettings {
  private final Backend backend;
  private final String url;
  private final String user;
  private final JdbcValues values;
  private final Set<TufaStatement> statements = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile boolean wroteSinceCommit;
  private volatile @Nullable SQLWarning warnings;

  public TufaConnection(Backend backend, String url, String user, ZoneId timestampZone) {
    this.backend = backend;
    this.url = url;
    this.user = user;
    this.values = new JdbcValues(timestampZone);
  }

  Backend backend() throws SQLException {
    if (closed.get()) {
      throw Errors.toSql(ErrorCode.CONNECTION, "The connection is closed.");
    }
    return backend;
  }

  String url() {
    return url;
  }

  String user() {
    return user;
  }

  JdbcValues values() {
    return values;
  }

  void forget(TufaStatement statement) {
    statements.remove(statement);
  }

  void noteWrite() {
    wroteSinceCommit = !getAutoCommit();
  }

  static SQLWarning chain(@Nullable SQLWarning first, String text) {
    SQLWarning added = new SQLWarning(text, "01000");
    if (first == null) {
      return added;
    }
    first.setNextWarning(added);
    return first;
  }

  /** Each text is kept once, since a pool may hold a connection for ever and never clear them. */
  @Override
  synchronized void warn(String text) {
    for (SQLWarning kept = warnings; kept != null; kept = kept.getNextWarning()) {
      if (text.equals(kept.getMessage())) {
        return;
      }
    }
    warnings = chain(warnings, text);
  }

  @Override
  public Statement createStatement() throws SQLException {
    backend();
    return remember(new TufaStatement(this));
  }

  @Override
  public PreparedStatement prepareStatement(String sql) throws SQLException {
    try {
      return remember(new TufaPreparedStatement(this, sql, backend().describe(sql)));
    } catch (RuntimeException e) {
      throw Errors.toSql(e);
    }
  }

  private <T extends TufaStatement> T remember(T statement) {
    statements.add(statement);
    return statement;
  }

  @Override
  public DatabaseMetaData getMetaData() throws SQLException {
    backend();
    return new MetaDataHandler(this).newProxy();
  }

  @Override
  public void commit() {
    wroteSinceCommit = false;
  }

  @Override
  public void rollback() {
    if (wroteSinceCommit) {
      warn("Nothing was rolled back: each statement took effect when it returned.");
    }
    wroteSinceCommit = false;
  }

  @Override
  public @Nullable SQLWarning getWarnings() {
    return warnings;
  }

  @Override
  public void clearWarnings() {
    warnings = null;
  }

  @Override
  public Array createArrayOf(String typeName, Object[] items) {
    return SqlArray.of(items, values);
  }

  @Override
  public boolean isValid(int timeoutSeconds) {
    return !closed.get() && backend.isAlive(timeoutSeconds);
  }

  @Override
  public boolean isClosed() {
    return closed.get();
  }

  @Override
  public void abort(Executor executor) {
    executor.execute(this::close);
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      statements.forEach(TufaStatement::close);
      backend.close();
    }
  }

  private Optional<Object> wrapped(Class<?> type) {
    return Stream.of(this, backend, backend.wrapped()).filter(type::isInstance).findFirst();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    return Unwrapping.cast(wrapped(type).orElse(this), type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return wrapped(type).isPresent();
  }
}
