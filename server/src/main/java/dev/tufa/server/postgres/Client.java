package dev.tufa.server.postgres;

import dev.tufa.adapter.jdbc.LocalBackend;
import dev.tufa.adapter.jdbc.LocalExecution;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Role;
import dev.tufa.jdbc.backend.Alarms;
import dev.tufa.jdbc.backend.Errors;
import dev.tufa.server.http.Site;
import dev.tufa.server.postgres.sql.SessionValues;
import dev.tufa.server.postgres.wire.Inbox;
import dev.tufa.server.postgres.wire.Link;
import dev.tufa.server.postgres.wire.Outbox;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.server.security.Logins;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A client that has logged in, with all that its connection holds. It has one thread. */
final class Client implements SessionValues, AutoCloseable {
  private static final int MAX_NAMED = 10_000;

  final Site site;
  final Inbox in;
  final Outbox out;
  final Settings settings;
  final Transaction transaction = new Transaction();
  final Named<Prepared> statements;
  final Named<Portal> portals;

  /** The queries whose rows are not all taken. */
  final Set<LocalExecution> results = ConcurrentHashMap.newKeySet();

  private final Link link;
  private final Logins.Login login;
  private final int processId;
  private final LocalBackend backend;
  private volatile @Nullable LocalExecution running;
  private volatile boolean cancelled;
  private volatile boolean busy;
  private volatile @Nullable Instant idleSince;
  private @Nullable Future<?> deadline;

  /** A statement with the text that its errors point into. */
  record Prepared(String text, Action action, List<Integer> parameterTypes) {}

  Client(
      Site site,
      Link link,
      Inbox in,
      Outbox out,
      Logins.Login login,
      Settings settings,
      int processId) {
    this.site = site;
    this.link = link;
    this.in = in;
    this.out = out;
    this.login = login;
    this.settings = settings;
    this.processId = processId;
    backend = new LocalBackend(site.engine(), login.access(), link.client());
    statements = new Named<>(site, "prepared statement", "26000", "42P05", MAX_NAMED, unused -> {});
    portals = new Named<>(site, "cursor", "34000", "42P03", MAX_NAMED, Portal::close);
  }

  @Override
  public @Nullable String setting(String name) {
    return settings.get(name);
  }

  @Override
  public int processId() {
    return processId;
  }

  @Override
  public boolean mayWrite() {
    return login.access().role() != Role.READ;
  }

  LocalBackend backend() {
    return backend;
  }

  void requireWritable(String statement) {
    if (settings.isOn(
        transaction.isOpen() ? "transaction_read_only" : "default_transaction_read_only")) {
      throw new PgError("25006", statement + " cannot run in a read-only transaction.");
    }
  }

  Access access() {
    return login.access();
  }

  /** Refuses a message if the server is stopping, or the user has been changed or removed. */
  void requireWelcome() {
    if (site.isStopping()) {
      throw new PgError("57P01", "The server is stopping.");
    } else if (!site.logins().isCurrent(login)) {
      throw new PgError("28000", "The users have changed. Log in again.");
    }
  }

  /** Until {@link #unwatch}, a cancel, a timeout or the client's going stops this. */
  void watch(LocalExecution execution) {
    running = execution;
    long millis = settings.timeoutMillis();
    if (cancelled) {
      execution.cancel();
    } else if (millis > 0) {
      deadline =
          Alarms.after(
              TimeUnit.MILLISECONDS.toNanos(millis),
              () -> execution.stop("The statement was stopped by statement_timeout."));
    }
  }

  void unwatch() {
    running = null;
    if (deadline != null) {
      deadline.cancel(false);
      deadline = null;
    }
  }

  /** From any thread. It also reaches a statement that is still being planned. */
  void cancel() {
    cancelled = true;
    LocalExecution execution = running;
    if (execution != null) {
      execution.cancel();
    }
  }

  void requireNotCancelled() {
    if (cancelled) {
      throw Errors.cancelled();
    }
  }

  /** A cancel that came while the client was idle is forgotten. */
  void setBusy(boolean now) {
    if (now && !busy) {
      cancelled = false;
    }
    busy = now;
    link.allowSilence(!now);
    idleSince = null;
  }

  boolean isBusy() {
    return busy;
  }

  /** From any thread: ends the work of a client that has gone, is idle or may no longer log in. */
  void probe(Instant now) {
    Instant since = idleSince;
    if (busy) {
      if ((running != null && link.hasGone()) || !site.logins().isCurrent(login)) {
        cancel();
      }
    } else if (since == null) {
      idleSince = now;
    } else if (since.plus(site.limits().idleTime()).isBefore(now)) {
      results.forEach(
          result -> result.stop("The result was freed, since it went unread for too long."));
    }
  }

  void warn(String message) {
    if (!"error".equalsIgnoreCase(setting("client_min_messages"))) {
      out.notice("WARNING", "01000", message);
    }
  }

  /** An empty tag is that of an empty statement. */
  void complete(String tag) {
    if (tag.isEmpty()) {
      out.send('I');
    } else {
      out.send('C', tag);
    }
  }

  /** Gives the number of statements in it that wrote. */
  long endTransaction() {
    portals.removeIf(portal -> !portal.held);
    settings.endTransaction();
    return transaction.end();
  }

  @Override
  public void close() {
    portals.removeIf(portal -> true);
    statements.removeIf(statement -> true);
  }
}
