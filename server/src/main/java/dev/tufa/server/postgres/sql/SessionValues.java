package dev.tufa.server.postgres.sql;

import org.jspecify.annotations.Nullable;

/** What a statement can ask about its own connection. */
public interface SessionValues {
  /** Null if there is no such setting. */
  @Nullable String setting(String name);

  int processId();

  boolean mayWrite();
}
