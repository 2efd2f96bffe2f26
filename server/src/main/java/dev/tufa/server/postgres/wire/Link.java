package dev.tufa.server.postgres.wire;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.eclipse.jetty.io.AbstractConnection;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.Blocker;
import org.eclipse.jetty.util.BufferUtil;

/** One of Jetty's sockets, plain or encrypted, which one thread reads and writes by blocking. */
public final class Link extends AbstractConnection implements Connection.UpgradeTo {
  private static final int BUFFER_BYTES = 16 << 10;

  private final Consumer<Link> conversation;
  private final String client;
  private final Blocker.Shared blocker = new Blocker.Shared();
  private final ByteBuffer received = BufferUtil.allocate(BUFFER_BYTES);
  private volatile boolean reading;
  private volatile boolean writing;
  private volatile boolean mayBeSilent;

  public Link(EndPoint socket, Executor threads, Consumer<Link> conversation) {
    super(socket, threads);
    this.conversation = conversation;
    client =
        socket.getRemoteSocketAddress() instanceof InetSocketAddress remote
            ? remote.getAddress().getHostAddress()
            : "";
  }

  @Override
  public synchronized void onUpgradeTo(ByteBuffer firstBytes) {
    BufferUtil.append(received, firstBytes);
  }

  @Override
  public void onOpen() {
    super.onOpen();
    getExecutor().execute(() -> conversation.accept(this));
  }

  @Override
  public void onFillable() {
    throw new IllegalStateException("Reads bring their own callback");
  }

  public String client() {
    return client;
  }

  /** Says whether the client may now send nothing for any time. */
  public void allowSilence(boolean allowed) {
    mayBeSilent = allowed;
  }

  /** A statement may work for any time. Only a client that stalls is timed out. */
  @Override
  public boolean onIdleExpired(TimeoutException timeout) {
    return writing || (reading && !mayBeSilent);
  }

  /** Reads at least one byte. */
  int read(byte[] target, int at, int most) throws IOException {
    int count;
    while ((count = take(target, at, most)) == 0) {
      try (Blocker.Callback readable = blocker.callback()) {
        getEndPoint().fillInterested(readable);
        readable.block();
      } finally {
        reading = false;
      }
    }
    return count;
  }

  private synchronized int take(byte[] target, int at, int most) throws IOException {
    if (!received.hasRemaining() && getEndPoint().fill(received) < 0) {
      throw new EOFException();
    }
    int count = Math.min(most, received.remaining());
    received.get(target, at, count);
    reading = count == 0;
    return count;
  }

  /**
   * Ends the output, and reads on until the client hangs up, which throws. A socket that is closed
   * with unread bytes is reset, and its client would miss the last error.
   */
  public void drain() throws IOException {
    getEndPoint().shutdownOutput();
    byte[] ignored = new byte[BUFFER_BYTES];
    while (true) {
      read(ignored, 0, ignored.length);
    }
  }

  public synchronized boolean hasUnreadBytes() {
    return received.hasRemaining();
  }

  /** For any thread, while the conversation works. Only a read notices that a socket is closed. */
  public synchronized boolean hasGone() {
    try {
      // Bytes taken from under a waiting reader would never wake it.
      return !reading && getEndPoint().fill(received) < 0;
    } catch (IOException e) {
      return true;
    }
  }

  void write(ByteBuffer bytes) throws IOException {
    writing = true;
    try (Blocker.Callback written = blocker.callback()) {
      getEndPoint().write(written, bytes);
      written.block();
    } finally {
      writing = false;
    }
  }
}
