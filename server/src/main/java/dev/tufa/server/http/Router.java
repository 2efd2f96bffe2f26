package dev.tufa.server.http;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Applies the guards that every request passes, and hands it to the first route that wants it. */
public final class Router extends Handler.Abstract implements Connection.Listener {
  private static final Route NOT_FOUND =
      exchange -> {
        throw notFound(exchange);
      };

  private record Rule(String method, Predicate<Exchange> wants, Route route) {}

  private final Site site;
  private final List<Rule> rules = new CopyOnWriteArrayList<>();
  private final Set<Connection> admitted = ConcurrentHashMap.newKeySet();

  public Router(Site site) {
    this.site = site;
  }

  public static TufaException notFound(Exchange exchange) {
    return exchange.refusal(404, ErrorCode.UNKNOWN_OBJECT, "There is nothing at this path.");
  }

  /** Adds a route for one path, or with a trailing {@code *}, for all that start so. */
  public void add(String method, String path, Route route) {
    String start = path.substring(0, path.length() - 1);
    add(
        method,
        exchange ->
            path.endsWith("*") ? exchange.path().startsWith(start) : exchange.path().equals(path),
        route);
  }

  public void add(String method, Predicate<Exchange> wants, Route route) {
    rules.add(new Rule(method, wants, route));
  }

  /** False for a connection, of any protocol, that came when the server had its limit of them. */
  public boolean hasRoomFor(Connection connection) {
    return admitted.contains(connection);
  }

  public int connectionCount() {
    return admitted.size();
  }

  @Override
  public synchronized void onOpened(Connection connection) {
    if (admitted.size() < site.limits().connections()) {
      admitted.add(connection);
    }
  }

  @Override
  public void onClosed(Connection connection) {
    admitted.remove(connection);
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    Exchange exchange = new Exchange(site, request, response);
    exchange.setHeader("X-Content-Type-Options", "nosniff");
    exchange.setHeader("X-Frame-Options", "DENY");
    exchange.setHeader("Cache-Control", "no-store");
    // A statement may work in silence for any time. A read or write that stalls still times out.
    request.addIdleTimeoutListener(timeout -> false);
    site.inFlight.add(exchange);
    Throwable failure = null;
    try {
      serve(request, exchange);
      exchange.finish();
    } catch (IOException | RuntimeException e) {
      failure = new org.eclipse.jetty.io.QuietException.Exception(e);
    } finally {
      exchange.release();
      site.inFlight.remove(exchange);
    }
    if (failure == null) {
      callback.succeeded();
    } else {
      callback.failed(failure);
    }
    return true;
  }

  private void serve(Request request, Exchange exchange) throws IOException {
    String method = request.getMethod().equals("HEAD") ? "GET" : request.getMethod();
    Route route =
        rules.stream()
            .filter(rule -> rule.method.equals(method) && rule.wants.test(exchange))
            .map(Rule::route)
            .findFirst()
            .orElse(NOT_FOUND);
    try {
      BrowserGuard.check(request, site.logins().isRequired());
      requireRoom(request, exchange);
      route.handle(exchange);
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError e) {
      TufaException error = site.shown(e);
      if (exchange.hasBegunResponse()) {
        throw error;
      }
      exchange.discardBody();
      route.refuse(exchange, error);
    }
  }

  private void requireRoom(Request request, Exchange exchange) {
    if (site.isStopping()) {
      exchange.setHeader("Connection", "close");
      throw Site.stopped();
    } else if (!hasRoomFor(request.getConnectionMetaData().getConnection())) {
      exchange.setHeader("Connection", "close");
      throw exchange.refusal(
          429,
          ErrorCode.LIMIT_EXCEEDED,
          "The server has %d connections, which is the limit."
              .formatted(site.limits().connections()));
    }
  }
}
