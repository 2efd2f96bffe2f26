package dev.tufa.server.postgres;

import static java.util.Objects.requireNonNull;

import dev.tufa.jdbc.backend.Alarms;
import dev.tufa.server.http.Router;
import dev.tufa.server.http.Site;
import dev.tufa.server.postgres.wire.Inbox;
import dev.tufa.server.postgres.wire.Link;
import dev.tufa.server.postgres.wire.Message;
import dev.tufa.server.postgres.wire.Outbox;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.server.security.Logins;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Version 3 of PostgreSQL's protocol, on the port that also serves HTTP. A client has a thread. */
public final class PostgresProtocol extends AbstractConnectionFactory
    implements ConnectionFactory.Detecting {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresProtocol.class);
  private static final int CANCEL_REQUEST = 80877102;
  private static final int TLS_REQUEST = 80877103;
  private static final int GSS_REQUEST = 80877104;
  private static final Duration LOGIN_TIME = Duration.ofMinutes(1);
  private static final Duration FAREWELL_TIME = Duration.ofSeconds(10);

  private final Site site;
  private final Router router;
  private final InstantSource clock;
  private final SecureRandom random = new SecureRandom();
  private final AtomicInteger processIds = new AtomicInteger();

  /** By the key that cancels their work: a process id, and a secret. */
  private final Map<Long, Client> clients = new ConcurrentHashMap<>();

  private @Nullable SslConnectionFactory tls;

  public PostgresProtocol(Site site, Router router, InstantSource clock) {
    super("postgresql");
    this.site = site;
    this.router = router;
    this.clock = clock;
    addEventListener(router);
  }

  /** Before it starts: from now on, only a request to cancel may come in the clear. */
  public void requireTls(SslContextFactory.Server context) {
    tls = new SslConnectionFactory(context, getProtocol());
    addBean(tls);
  }

  /** The first byte is the highest of a small length. Neither HTTP nor TLS starts with a zero. */
  @Override
  public Detection detect(ByteBuffer start) {
    return !start.hasRemaining()
        ? Detection.NEED_MORE_BYTES
        : start.get(start.position()) == 0 ? Detection.RECOGNIZED : Detection.NOT_RECOGNIZED;
  }

  @Override
  public Connection newConnection(Connector connector, EndPoint socket) {
    return configure(
        new Link(socket, connector.getExecutor(), link -> serve(link, connector)),
        connector,
        socket);
  }

  /** Frees the work of clients that have gone, are idle or may no longer log in. */
  public void maintain() {
    clients.values().forEach(client -> client.probe(clock.instant()));
  }

  /** How many clients await an answer. */
  public int busyCount() {
    return (int) clients.values().stream().filter(Client::isBusy).count();
  }

  private void serve(Link link, Connector connector) {
    Outbox out = new Outbox(link);
    Future<?> deadline = Alarms.after(LOGIN_TIME.toNanos(), link::close);
    boolean handedOn = false;
    try (Inbox in = new Inbox(link, site)) {
      try {
        handedOn = open(link, in, out, connector, deadline);
      } catch (RuntimeException e) {
        out.error("FATAL", PgError.of(e, site), List.of());
        out.flush();
        deadline.cancel(false);
        deadline = Alarms.after(FAREWELL_TIME.toNanos(), link::close);
        link.drain();
      }
    } catch (IOException e) {
      LOG.debug("The client {} has gone", link.client(), e);
    } finally {
      deadline.cancel(false);
      if (!handedOn) {
        link.close();
      }
    }
  }

  /** Gives true if the socket goes on under TLS, as a new link. */
  private boolean open(Link link, Inbox in, Outbox out, Connector connector, Future<?> deadline)
      throws IOException {
    boolean needsTls = tls != null && !link.getEndPoint().isSecure();
    Message first = in.readFirst();
    int code = first.int32();
    for (; code == TLS_REQUEST || code == GSS_REQUEST; code = first.int32()) {
      boolean agreed = needsTls && code == TLS_REQUEST;
      if (agreed && link.hasUnreadBytes()) {
        throw PgError.violation("There is data in the clear after the request for TLS.");
      }
      out.int8(agreed ? 'S' : 'N');
      out.flush();
      if (agreed) {
        link.getEndPoint()
            .upgrade(requireNonNull(tls).newConnection(connector, link.getEndPoint()));
        return true;
      }
      first = in.readFirst();
    }
    if (code == CANCEL_REQUEST) {
      Optional.ofNullable(clients.get(first.body().getLong())).ifPresent(Client::cancel);
      return false;
    } else if (needsTls) {
      throw new PgError(
          "28000", "This server needs TLS. Connect with sslmode=require or stricter.");
    } else if (!router.hasRoomFor(link)) {
      throw new PgError(
          "53300",
          "The server has %d connections, which is the limit."
              .formatted(site.limits().connections()));
    }
    Handshake handshake = new Handshake(in, out);
    Map<String, String> parameters = handshake.parameters(code, first);
    Logins.Login login = handshake.logIn(site.logins(), parameters, link.client());
    deadline.cancel(false);
    in.raiseLimitAfterLogin();
    link.getEndPoint().setIdleTimeout(site.limits().idleTime().toMillis());
    int processId = processIds.incrementAndGet() & Integer.MAX_VALUE;
    int secret = random.nextInt();
    long key = (long) processId << 32 | Integer.toUnsignedLong(secret);
    try (Client client =
        new Client(site, link, in, out, login, new Settings(parameters), processId)) {
      client.requireWelcome();
      clients.put(key, client);
      handshake.welcome(processId, secret);
      new Conversation(client).run();
    } finally {
      clients.remove(key);
    }
    return false;
  }
}
