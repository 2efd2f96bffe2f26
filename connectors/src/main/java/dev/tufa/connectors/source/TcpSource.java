package dev.tufa.connectors.source;

import dev.tufa.formats.text.Settings;
import java.io.IOException;

/** Takes lines from any number of TCP connections. */
public final class TcpSource implements Source {
  private static final int DEFAULT_MAX_CONNECTIONS = 10_000;

  private final Endpoint endpoint;
  private final Messages messages;
  private final int maxConnections;

  public TcpSource(Settings options, Messages messages) {
    endpoint = new Endpoint(options);
    this.messages = messages;
    maxConnections = (int) options.number("max_connections", DEFAULT_MAX_CONNECTIONS, 1, 1_000_000);
  }

  @Override
  public String address() {
    return endpoint.toString();
  }

  @Override
  public boolean mustOpenAtOnce() {
    return true;
  }

  @Override
  public Receiver open(Intake intake) throws IOException {
    TcpReceiver receiver = new TcpReceiver(messages, maxConnections, intake);
    try {
      receiver.listen(endpoint);
      return receiver;
    } catch (IOException | RuntimeException e) {
      receiver.close();
      throw e;
    }
  }
}
