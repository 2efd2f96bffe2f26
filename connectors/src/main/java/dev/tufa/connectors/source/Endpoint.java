package dev.tufa.connectors.source;

import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.NetworkChannel;
import java.nio.channels.ServerSocketChannel;

/** The address on which a source listens: loopback, unless the user names another. */
final class Endpoint {
  private static final int WAITING_CONNECTIONS = 4096;

  private final String host;
  private final int port;
  private volatile int boundPort;

  Endpoint(Settings options) {
    host = options.text("host", "127.0.0.1");
    options.required("port");
    port = (int) options.number("port", 0, 0, 65_535);
    boundPort = port;
  }

  void bind(NetworkChannel channel) throws IOException {
    try {
      InetSocketAddress address = new InetSocketAddress(host, port);
      if (address.isUnresolved()) {
        throw new IOException("the host is unknown");
      }
      if (channel instanceof ServerSocketChannel server) {
        // Many sensors connect at once after a restart.
        server.bind(address, WAITING_CONNECTIONS);
      } else {
        channel.bind(address);
      }
      boundPort = ((InetSocketAddress) channel.getLocalAddress()).getPort();
    } catch (IOException e) {
      throw new TufaException(
          ErrorCode.CONNECTION,
          "Cannot listen on %s:%d: %s.".formatted(host, port, e.getMessage()),
          e);
    }
  }

  @Override
  public String toString() {
    return host + ":" + boundPort;
  }
}
