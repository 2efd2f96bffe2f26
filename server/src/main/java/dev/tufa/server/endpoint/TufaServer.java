package dev.tufa.server.endpoint;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.jdbc.Activity;
import dev.tufa.jdbc.driver.BaseDriver;
import dev.tufa.server.avatica.AvaticaConnections;
import dev.tufa.server.avatica.AvaticaRoute;
import dev.tufa.server.console.Console;
import dev.tufa.server.http.Route;
import dev.tufa.server.http.Router;
import dev.tufa.server.http.Site;
import dev.tufa.server.ingest.Ingest;
import dev.tufa.server.ingest.Received;
import dev.tufa.server.json.InsertRoute;
import dev.tufa.server.json.SqlRoute;
import dev.tufa.server.postgres.PostgresProtocol;
import dev.tufa.server.security.Logins;
import dev.tufa.server.thin.ThinRoute;
import dev.tufa.storage.log.Interruption;
import dev.tufa.streaming.work.Daemons;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One port for both JDBC drivers, PostgreSQL's clients, JSON, health and metrics, over an engine
 * that the caller closes.
 */
public final class TufaServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TufaServer.class);
  private static final long UPKEEP_MILLIS = 250;
  private static final Duration WRITES_GRACE = Duration.ofSeconds(20);
  private static final Duration RESPONSES_GRACE = Duration.ofSeconds(2);

  private final Site site;
  private final Activity activity;
  private final AvaticaConnections avatica;
  private final Router router;
  private final PostgresProtocol postgres;
  private final Listener listener;
  private final ScheduledExecutorService upkeep =
      Executors.newSingleThreadScheduledExecutor(Daemons.named("tufa-upkeep"));

  private TufaServer(Engine engine, ServerConfig config) {
    site = new Site(engine, new Logins(config.data()), config.limits());
    activity = Activity.of(engine);
    activity.limitRunning(config.limits().statements());
    avatica = new AvaticaConnections(site, config.clock());
    router = new Router(site);
    addRoutes(config);
    postgres = new PostgresProtocol(site, router, config.clock());
    listener = new Listener(config, site.logins(), router, postgres);
  }

  /** Returns once the server is listening. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failures.
  public static TufaServer start(Engine engine, ServerConfig config) {
    TufaServer server;
    try (Interruption unused = engine.catalog().store().interrupt()) {
      server = new TufaServer(engine, config);
    }
    server.upkeep.scheduleWithFixedDelay(
        server::maintain, UPKEEP_MILLIS, UPKEEP_MILLIS, TimeUnit.MILLISECONDS);
    return server;
  }

  /** The first route that matches serves a request. */
  private void addRoutes(ServerConfig config) {
    Received received = Ingest.addRoutes(router, site.engine());
    Supplier<Route> metrics = Suppliers.memoize(() -> new MetricsRoute(activity, router, received));
    router.add("GET", "/health", new HealthRoute());
    router.add("GET", "/metrics", exchange -> metrics.get().handle(exchange));
    router.add("POST", ThinRoute::wants, new ThinRoute(config.data()));
    router.add("POST", "/api/sql", new SqlRoute());
    router.add("POST", InsertRoute.PATH + "*", new InsertRoute());
    Console.addRoutes(router);
    // Tools put paths of their own after the address, so any other POST may be Avatica's.
    router.add("POST", "/*", new AvaticaRoute(avatica));
  }

  /** Frees the work of clients that have gone or are idle. The server does this by itself. */
  public void maintain() {
    try {
      site.findDisconnects();
      postgres.maintain();
      avatica.expire();
    } catch (RuntimeException e) {
      LOG.error("Freeing idle statements failed", e);
    }
  }

  /** Such as {@code http://127.0.0.1:8765}. */
  public URI address() {
    return listener.address();
  }

  public String jdbcUrl() {
    return BaseDriver.PREFIX + address();
  }

  /** Refuses new requests and ends queries, but lets writes finish and be answered. */
  @Override
  public void close() {
    try (Interruption unused = site.engine().catalog().store().interrupt()) {
      stop();
    }
  }

  private void stop() {
    site.beginStop();
    awaitZero(
        () -> {
          activity.cancelQueries();
          return activity.runningCount();
        },
        WRITES_GRACE);
    activity.cancelAll();
    awaitZero(
        () -> {
          activity.cancelQueries();
          return site.requestsInFlight() + postgres.busyCount();
        },
        RESPONSES_GRACE);
    listener.close();
    upkeep.shutdownNow();
  }

  private static void awaitZero(IntSupplier count, Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    while (count.getAsInt() > 0 && System.nanoTime() - deadline < 0) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
    }
  }
}
