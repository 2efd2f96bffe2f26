package dev.tufa.adapter.session;

import dev.tufa.streaming.batch.Schema;
import java.util.List;

/**
 * One user's way into an engine. It is cheap, and safe across threads. Every failure that a user
 * can cause is a {@link dev.tufa.streaming.error.TufaException}.
 */
public interface Session extends AutoCloseable {
  /** Parses and plans one statement, and runs nothing. Repeated statements reuse their plan. */
  Prepared prepare(String sql);

  default Result execute(String sql) {
    return prepare(sql).execute(List.of());
  }

  /** What can be selected from, for metadata. */
  List<TableInfo> tables();

  /** Cancels and closes the session's cursors. */
  @Override
  void close();

  /**
   * A stream, view, table or rule output.
   *
   * @param schema {@code public} or {@code sys}
   * @param kind as in DDL: {@code STREAM}, {@code VIEW}, {@code DETECTOR} and so on
   * @param key the columns of the primary key, if there is one
   */
  record TableInfo(String schema, String name, String kind, Schema columns, List<String> key) {}
}
