package dev.tufa.server.http;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.client.wire.Wire;
import dev.tufa.jdbc.backend.Errors;
import dev.tufa.server.security.Logins;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryBudget;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all the requests to one server share. */
public final class Site {
  private static final Logger LOG = LoggerFactory.getLogger(Site.class);

  private final Engine engine;
  private final Logins logins;
  private final Limits limits;

  /** Bytes of requests that may be in memory at once. Decoded, they take several times as much. */
  final Semaphore requestBytes;

  final Set<Exchange> inFlight = ConcurrentHashMap.newKeySet();
  private volatile boolean stopping;

  public Site(Engine engine, Logins logins, Limits limits) {
    this.engine = engine;
    this.logins = logins;
    this.limits = limits;
    long budget = Math.max(MemoryBudget.REQUESTS.bytes(), limits.requestBytes() + 1L);
    this.requestBytes = new Semaphore((int) Math.min(budget, Integer.MAX_VALUE));
  }

  public Engine engine() {
    return engine;
  }

  public Logins logins() {
    return logins;
  }

  public Limits limits() {
    return limits;
  }

  /** Takes from the budget for requests, or throws. */
  public void reserveRequestBytes(int bytes) {
    if (!requestBytes.tryAcquire(bytes)) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "The server holds too many large requests. Nothing was run; try again.");
    }
  }

  public void releaseRequestBytes(int bytes) {
    requestBytes.release(bytes);
  }

  public int requestsInFlight() {
    return inFlight.size();
  }

  public boolean isStopping() {
    return stopping;
  }

  public void beginStop() {
    stopping = true;
  }

  /** Frees the work of clients that have gone, or may no longer log in. */
  public void findDisconnects() {
    inFlight.forEach(Exchange::probe);
    inFlight.forEach(Exchange::checkLogin);
  }

  /** What a client may see of a failure. A fault of ours is told to the log alone. */
  public TufaException shown(Throwable failure) {
    TufaException error = Errors.forUser(failure);
    if (error.code() == ErrorCode.INTERNAL) {
      LOG.error("A request failed", failure);
      return new TufaException(
          ErrorCode.INTERNAL, "Internal error. The server's log has the details.");
    }
    return stopping && error.code() == ErrorCode.CANCELLED ? stopped() : error;
  }

  static TufaException stopped() {
    return new TufaException(ErrorCode.CONNECTION, Wire.STOPPING);
  }
}
