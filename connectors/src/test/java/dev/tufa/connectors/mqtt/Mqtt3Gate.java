package dev.tufa.connectors.mqtt;

import dev.tufa.testing.servers.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Makes a broker look like one that knows only MQTT 3.1.1, and answers as that standard says. */
final class Mqtt3Gate implements AutoCloseable {
  /** In a CONNECT of under 128 bytes, the protocol's level is the last of these. */
  private static final int HEAD_BYTES = 9;

  private static final byte[] UNACCEPTABLE_VERSION = {0x20, 2, 0, 1};

  private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Mqtt3Gate(int brokerPort) throws IOException {
    var unused =
        threads.submit(
            () -> {
              while (true) {
                Socket client = server.accept();
                var unusedToo = threads.submit(() -> serve(client, brokerPort));
              }
            });
  }

  private long serve(Socket client, int brokerPort) throws IOException {
    try (client;
        Socket broker = Loopback.connect(brokerPort)) {
      byte[] head = client.getInputStream().readNBytes(HEAD_BYTES);
      if (head[HEAD_BYTES - 1] == 4) {
        broker.getOutputStream().write(head);
        var unused =
            threads.submit(() -> broker.getInputStream().transferTo(client.getOutputStream()));
        return client.getInputStream().transferTo(broker.getOutputStream());
      }
      client.getOutputStream().write(UNACCEPTABLE_VERSION);
      return client.getInputStream().readAllBytes().length;
    }
  }

  int port() {
    return server.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    threads.shutdownNow();
    server.close();
  }
}
