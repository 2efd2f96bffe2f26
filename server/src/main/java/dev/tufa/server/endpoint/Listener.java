package dev.tufa.server.endpoint;

import com.google.common.net.InetAddresses;
import dev.tufa.server.http.Router;
import dev.tufa.server.postgres.PostgresProtocol;
import dev.tufa.server.security.Logins;
import dev.tufa.server.security.TlsFiles;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.DetectorConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** The server's socket. It leaves loopback only with users and TLS. */
final class Listener implements AutoCloseable {
  private static final Duration KEEP_ALIVE = Duration.ofMinutes(1);
  private static final int SPARE = 64;

  private final Server jetty;
  private final URI address;

  Listener(ServerConfig config, Logins logins, Router router, PostgresProtocol postgres) {
    InetAddress host = resolve(config.host());
    TlsFiles tls = config.data() == null ? null : new TlsFiles(config.data());
    boolean secure = tls != null && tls.exist();
    requireSafe(host, secure, logins.hasUsers());
    // A request keeps its thread while it waits for rows.
    QueuedThreadPool threads = new QueuedThreadPool(config.limits().connections() + 2 * SPARE, 4);
    threads.setName("tufa-http");
    jetty = new Server(threads);
    jetty.setHandler(router);
    ErrorHandler errors = new ErrorHandler();
    errors.setShowStacks(false);
    errors.setShowCauses(false);
    jetty.setErrorHandler(errors);
    // Sockets beyond the router's limit get a refusal in words; this is for a flood.
    jetty.addBean(new NetworkConnectionLimit(config.limits().connections() + SPARE, jetty));
    ServerConnector connector = connector(config, router, postgres, secure ? tls : null);
    connector.setHost(host.getHostAddress());
    jetty.addConnector(connector);
    start(config);
    String name =
        host.isAnyLocalAddress()
            ? "localhost"
            : secure && !config.host().contains(":")
                ? config.host()
                : InetAddresses.toUriString(host);
    address = URI.create((secure ? "https://" : "http://") + name + ":" + connector.getLocalPort());
  }

  static void requireSafe(InetAddress host, boolean hasTls, boolean hasUsers) {
    if (!host.isLoopbackAddress() && !(hasTls && hasUsers)) {
      throw new TufaException(
          ErrorCode.ACCESS_DENIED,
          "Listening on %s needs users and TLS. Set up both with: tufa secure HOST_NAME"
              .formatted(host.getHostAddress()));
    }
  }

  private static InetAddress resolve(String host) {
    try {
      return InetAddress.getAllByName(host)[0];
    } catch (UnknownHostException e) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER, "The host '%s' is unknown.".formatted(host), e);
    }
  }

  private ServerConnector connector(
      ServerConfig config, Router router, PostgresProtocol postgres, @Nullable TlsFiles tls) {
    HttpConfiguration settings = new HttpConfiguration();
    settings.setSendServerVersion(false);
    settings.setIdleTimeout(config.limits().idleTime().toMillis());
    settings.addCustomizer(new SecureRequestCustomizer(false));
    HttpConnectionFactory http = new HttpConnectionFactory(settings);
    http.addEventListener(router);
    SslContextFactory.Server context = null;
    if (tls != null) {
      context = new SslContextFactory.Server();
      context.setSslContext(tls.load());
      postgres.requireTls(context);
    }
    // What is not PostgreSQL's goes to the factory that follows the detector.
    List<ConnectionFactory> protocols = new ArrayList<>();
    protocols.add(new DetectorConnectionFactory(postgres));
    protocols.addAll(List.of(AbstractConnectionFactory.getFactories(context, http)));
    protocols.add(postgres);
    ServerConnector connector =
        new ServerConnector(jetty, protocols.toArray(ConnectionFactory[]::new));
    connector.setPort(config.port());
    connector.setIdleTimeout(KEEP_ALIVE.toMillis());
    connector.setAcceptQueueSize(config.limits().connections());
    return connector;
  }

  private void start(ServerConfig config) {
    try {
      jetty.start();
    } catch (Exception e) {
      close();
      throw new TufaException(
          ErrorCode.CONNECTION,
          "Cannot listen on %s port %d: %s. Choose another with --port."
              .formatted(
                  config.host(),
                  config.port(),
                  com.google.common.base.Throwables.getRootCause(e).getMessage()),
          e);
    }
  }

  URI address() {
    return address;
  }

  @Override
  public void close() {
    org.eclipse.jetty.util.component.LifeCycle.stop(jetty);
  }
}
