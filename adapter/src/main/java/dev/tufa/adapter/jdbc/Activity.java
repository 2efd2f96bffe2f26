package dev.tufa.adapter.jdbc;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Role;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The statements that are running in one engine, shown as {@code sys.queries}, and their totals.
 */
public final class Activity {
  private static final int SQL_SHOWN = 2000;
  private static final Pattern CONNECTOR_OPTIONS =
      Pattern.compile(
          "(?is)\\bCREATE\\s+(OR\\s+REPLACE\\s+)?(SINK|SOURCE)\\b.*?\\bWITH\\b|\\bAPPLY(?=[^']*+')");
  private static final Schema COLUMNS =
      Schema.of(
          new Column("id", DataType.BIGINT),
          new Column("user_name", DataType.VARCHAR),
          new Column("client", DataType.VARCHAR),
          new Column("kind", DataType.VARCHAR),
          new Column("started", DataType.TIMESTAMP),
          new Column("row_count", DataType.BIGINT),
          new Column("statement", DataType.VARCHAR));
  private static final Map<Engine, Activity> OF_ENGINE =
      Collections.synchronizedMap(new WeakHashMap<>());

  private record Entry(
      long id, String user, String client, Prepared.Kind kind, long startedMillis, String sql) {}

  final LongAdder rowsRead = new LongAdder();
  final LongAdder rowsWritten = new LongAdder();
  final LongAdder failures = new LongAdder();
  private final AtomicLong started = new AtomicLong();
  private final Map<LocalExecution, Entry> running = new ConcurrentHashMap<>();
  private volatile int maxRunning = Integer.MAX_VALUE;

  private volatile @Nullable Duration queryTime;

  private Activity(Engine engine) {
    engine.addSystemTable("queries", COLUMNS, this::rows);
    engine.onKill(this::kill);
  }

  public static Activity of(Engine engine) {
    return OF_ENGINE.computeIfAbsent(engine, Activity::new);
  }

  /** From now on, refuses a statement while this many are running. */
  public void limitRunning(int limit) {
    maxRunning = limit;
  }

  /** From now on, stops a query on history that has not ended after this long. */
  public void limitQueryTime(Duration limit) {
    queryTime = limit;
  }

  private void kill(Access user, long id) {
    Map.Entry<LocalExecution, Entry> found =
        running.entrySet().stream()
            .filter(each -> each.getValue().id() == id)
            .findAny()
            .orElseThrow(
                () ->
                    new TufaException(
                        ErrorCode.UNKNOWN_OBJECT,
                        "No statement has the id " + id + ". See sys.queries."));
    if (!found.getValue().user().equals(user.user())) {
      user.require(Role.ADMIN, "KILL of another user's statement");
    }
    found.getKey().stop("The statement was stopped by KILL.");
  }

  void add(LocalExecution execution, LocalBackend backend, Prepared.Kind kind, String sql) {
    if (running.size() >= maxRunning) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "%d statements are running, which is the limit. Close results that are not needed."
              .formatted(maxRunning));
    }
    running.put(
        execution,
        new Entry(
            started.incrementAndGet(),
            backend.access.user(),
            backend.client,
            kind,
            System.currentTimeMillis(),
            sql));
    Duration limit = queryTime;
    if (limit != null && kind == Prepared.Kind.QUERY) {
      execution.stopAfter(
          limit,
          "The query was stopped after %d ms, which is the server's --query-timeout."
              .formatted(limit.toMillis()));
    }
  }

  void remove(LocalExecution execution) {
    running.remove(execution);
  }

  public void cancelAll() {
    running.keySet().forEach(LocalExecution::cancel);
  }

  /** Cancels the queries, and lets statements that write go on. */
  public void cancelQueries() {
    running.forEach(
        (execution, entry) -> {
          if (entry.kind() == Prepared.Kind.QUERY || entry.kind() == Prepared.Kind.LIVE_QUERY) {
            execution.cancel();
          }
        });
  }

  public int runningCount() {
    return running.size();
  }

  public long startedCount() {
    return started.get();
  }

  public long failedCount() {
    return failures.sum();
  }

  public long rowsReadCount() {
    return rowsRead.sum();
  }

  public long rowsWrittenCount() {
    return rowsWritten.sum();
  }

  private Batch rows() {
    BatchBuilder rows = new BatchBuilder(COLUMNS);
    running.entrySet().stream()
        .sorted(Comparator.comparingLong(each -> each.getValue().id()))
        .forEach(
            each -> {
              Entry entry = each.getValue();
              rows.addRow(
                  entry.id(),
                  entry.user(),
                  entry.client(),
                  entry.kind().name(),
                  entry.startedMillis(),
                  each.getKey().rowCount(),
                  shown(entry));
            });
    return rows.build();
  }

  /**
   * Options may hold a password. So a command ends before its first literal, and any statement
   * before the options of a source or a sink, even one that is explained or commented out.
   */
  private static String shown(Entry entry) {
    String sql = entry.sql();
    int quote = entry.kind() == Prepared.Kind.COMMAND ? sql.indexOf('\'') : -1;
    int end = Math.min(quote < 0 ? sql.length() : quote, SQL_SHOWN);
    Matcher options = CONNECTOR_OPTIONS.matcher(sql).region(0, end);
    end = options.find() ? options.end() : end;
    return end == sql.length() ? sql : sql.substring(0, end) + "...";
  }
}
