package dev.tufa.jdbc.backend;

import org.jspecify.annotations.Nullable;

/**
 * What a JDBC connection stands on: an engine in this process, or a server. Safe across threads.
 * Every failure that a user can cause is a {@link dev.tufa.streaming.error.TufaException}.
 */
public interface Backend extends AutoCloseable {
  /** Plans a statement, and runs nothing. */
  Signature describe(String sql);

  /** A run that has not started, so that it can be cancelled from the first moment. */
  Execution newExecution(Command command);

  CatalogListing catalog();

  /** Whether the engine answers within the time, where 0 means no limit. */
  boolean isAlive(int timeoutSeconds);

  /** What {@link java.sql.Connection#unwrap} offers besides the connection and this. */
  default @Nullable Object wrapped() {
    return null;
  }

  @Override
  void close();
}
