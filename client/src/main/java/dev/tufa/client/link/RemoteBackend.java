package dev.tufa.client.link;

import dev.tufa.client.wire.Wire;
import dev.tufa.jdbc.backend.Backend;
import dev.tufa.jdbc.backend.CatalogListing;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.jdbc.backend.Execution;
import dev.tufa.jdbc.backend.Signature;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.Map;

/** A server, as the thin driver sees it. */
public final class RemoteBackend implements Backend {
  private static final int LOGIN_SECONDS = 30;
  private static final int PLANNING_SECONDS = 300;

  private final HttpLink link;
  private final Duration reconnectTime;

  private RemoteBackend(HttpLink link, Duration reconnectTime) {
    this.link = link;
    this.reconnectTime = reconnectTime;
  }

  /** Logs in, so that a wrong address or password shows at once. */
  public static Backend connect(String address, Map<String, String> properties) {
    String seconds = properties.getOrDefault("reconnectSeconds", "300");
    if (!seconds.matches("\\d{1,9}")) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "reconnectSeconds is a whole number, not '%s'.".formatted(seconds));
    }
    RemoteBackend backend =
        new RemoteBackend(
            new HttpLink(address, properties), Duration.ofSeconds(Long.parseLong(seconds)));
    backend.ping(DriverManager.getLoginTimeout());
    return backend;
  }

  private void ping(int timeoutSeconds) {
    ask(
        Wire.request(Wire.Operation.PING, out -> {}),
        timeoutSeconds > 0 ? timeoutSeconds : LOGIN_SECONDS,
        in -> true);
  }

  /** These requests change nothing, so one that met a stale socket is simply sent again. */
  private <T> T ask(byte[] request, int timeoutSeconds, Wire.Reader<T> reader) {
    for (int attempt = 1; ; attempt++) {
      try (Call call = new Call(link, request)) {
        DataInputStream in = call.send(Duration.ofSeconds(timeoutSeconds));
        Wire.readFrame(in);
        T answer = reader.read(in);
        call.finish();
        return answer;
      } catch (IOException e) {
        if (attempt > 1 || e instanceof SocketTimeoutException) {
          throw link.unreachable(e);
        }
      }
    }
  }

  @Override
  public Signature describe(String sql) {
    return ask(
        Wire.request(Wire.Operation.DESCRIBE, out -> Wire.writeText(out, sql)),
        PLANNING_SECONDS,
        Wire::readSignature);
  }

  @Override
  public CatalogListing catalog() {
    return ask(
        Wire.request(Wire.Operation.CATALOG, out -> {}), PLANNING_SECONDS, Wire::readCatalog);
  }

  @Override
  public Execution newExecution(Command command) {
    return new RemoteExecution(link, command, reconnectTime);
  }

  @Override
  public boolean isAlive(int timeoutSeconds) {
    try {
      ping(timeoutSeconds);
      return true;
    } catch (TufaException e) {
      return false;
    }
  }

  @Override
  public void close() {
    link.close();
  }
}
