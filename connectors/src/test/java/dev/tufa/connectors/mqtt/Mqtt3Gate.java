package dev.tufa.connectors.mqtt;

import dev.tufa.testing.servers.Loopback;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes a broker look like one that knows only MQTT 3.1.1, and answers as that standard says. It
 * can also swallow what clients send, as a network that has gone does.
 */
final class Mqtt3Gate implements AutoCloseable {
  /** In a CONNECT of under 128 bytes, the protocol's level is the last of these. */
  private static final int HEAD_BYTES = 9;

  private static final byte[] UNACCEPTABLE_VERSION = {0x20, 2, 0, 1};

  private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong allowed = new AtomicLong(Long.MAX_VALUE);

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
        return pass(client.getInputStream(), broker.getOutputStream());
      }
      client.getOutputStream().write(UNACCEPTABLE_VERSION);
      return client.getInputStream().readAllBytes().length;
    }
  }

  private long pass(InputStream in, OutputStream out) throws IOException {
    long total = 0;
    byte[] bytes = new byte[1024];
    for (int count = in.read(bytes); count > 0; count = in.read(bytes)) {
      if (allowed.addAndGet(-count) >= 0) {
        out.write(bytes, 0, count);
      }
      total += count;
    }
    return total;
  }

  /** It shuts once clients have sent this much more. */
  void allow(long bytes) {
    allowed.set(bytes);
  }

  boolean isShut() {
    return allowed.get() < 0;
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
