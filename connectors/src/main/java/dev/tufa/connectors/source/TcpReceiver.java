package dev.tufa.connectors.source;

import dev.tufa.connectors.worker.Worker;
import dev.tufa.formats.text.MessageDecoder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Serves all of a source's connections on one thread, so that one commit covers them all. Nothing
 * is read during a commit, which is what pushes back on the senders.
 *
 * <p>A sensor that reconnects keeps its order: a new connection is not read while an older one from
 * the same host has a backlog, up to more than sockets can buffer.
 */
final class TcpReceiver implements Source.Receiver {
  private static final int READ_BYTES = 1 << 16;
  private static final int MOST_READS_TO_WAIT = 256;
  private static final int MOST_ROUNDS_TO_COMMIT = 32;
  private static final long MOST_HELD_BYTES = 128 << 20;

  /** A web page can post to a port on loopback, so that is not taken for readings. */
  private static final Pattern HTTP_REQUEST = Pattern.compile("(GET|POST|PUT|HEAD|OPTIONS) /");

  private final Messages messages;
  private final int maxConnections;
  private final Intake intake;
  private final ServerSocketChannel server = ServerSocketChannel.open();
  private final Selector selector = Selector.open();
  private final ByteBuffer buffer = ByteBuffer.allocate(READ_BYTES);
  private final MessageDecoder sharedDecoder;
  private final Set<Sender> senders = new HashSet<>();
  private long accepted;
  private long heldBytes;
  private long refusingSince = System.nanoTime();

  private static final class Sender {
    final SocketChannel channel;
    final InetAddress host;
    final long number;
    final Lines lines;
    boolean started;
    @Nullable Sender waitsFor;
    int waited;

    Sender(SocketChannel channel, long number, Lines lines) {
      this.channel = channel;
      this.number = number;
      this.lines = lines;
      host = channel.socket().getInetAddress();
    }

    /** Whether to leave this sender unread for now, behind an older one with a backlog. */
    boolean yieldsTo(@Nullable Sender older) {
      if (started || older == null) {
        return false;
      }
      if (waitsFor != null && !waitsFor.channel.isOpen()) {
        waited = 0;
      }
      waitsFor = older;
      return ++waited <= MOST_READS_TO_WAIT;
    }
  }

  TcpReceiver(Messages messages, int maxConnections, Intake intake) throws IOException {
    this.messages = messages;
    this.maxConnections = maxConnections;
    this.intake = intake;
    sharedDecoder = messages.newDecoder();
  }

  void listen(Endpoint endpoint) throws IOException {
    server.setOption(StandardSocketOptions.SO_REUSEADDR, true);
    endpoint.bind(server);
    server.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
  }

  @Override
  public void receive() throws IOException {
    if (System.nanoTime() - refusingSince > TimeUnit.SECONDS.toNanos(1)) {
      server.keyFor(selector).interestOps(SelectionKey.OP_ACCEPT);
    }
    try {
      int ready = selector.select(Worker.POLL_MILLIS);
      for (int round = 0; ready > 0; round++) {
        serveReady();
        ready = round == MOST_ROUNDS_TO_COMMIT ? 0 : selector.selectNow();
      }
    } finally {
      intake.commit(Map.of());
    }
  }

  private void serveReady() throws IOException {
    List<Sender> ready = new ArrayList<>();
    for (SelectionKey key : selector.selectedKeys()) {
      if (key.attachment() instanceof Sender sender) {
        ready.add(sender);
      } else {
        acceptAll();
      }
    }
    selector.selectedKeys().clear();
    ready.sort(Comparator.comparingLong(sender -> sender.number));
    Map<InetAddress, Sender> backlogs = new HashMap<>();
    for (Sender sender : ready) {
      if (!sender.yieldsTo(backlogs.get(sender.host)) && read(sender)) {
        backlogs.put(sender.host, sender);
      }
      if (intake.rows().isFull()) {
        intake.commit(Map.of());
      }
    }
  }

  /** Null if nobody waits, or if the process is out of files: then the others are still served. */
  private @Nullable SocketChannel accept() {
    try {
      return server.accept();
    } catch (IOException e) {
      intake.reject("A new connection", "Cannot accept it yet: " + e.getMessage() + ".");
      server.keyFor(selector).interestOps(0);
      refusingSince = System.nanoTime();
      return null;
    }
  }

  private void acceptAll() throws IOException {
    for (SocketChannel channel = accept(); channel != null; channel = accept()) {
      if (senders.size() == maxConnections) {
        intake.reject(
            "A connection from " + channel.socket().getInetAddress().getHostAddress(),
            "%d connections are open. The option max_connections raises the limit."
                .formatted(maxConnections));
        channel.close();
        continue;
      }
      Sender sender =
          new Sender(
              channel, accepted++, new Lines(messages, sharedDecoder.forAnotherSender(), intake));
      senders.add(sender);
      channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
      channel.configureBlocking(false).register(selector, SelectionKey.OP_READ, sender);
    }
  }

  /** Reads up to a buffer's worth, and says whether more is likely to be waiting. */
  private boolean read(Sender sender) throws IOException {
    heldBytes -= sender.lines.heldBytes();
    buffer.clear();
    int count = 1;
    boolean broken = false;
    try {
      while (count > 0 && buffer.hasRemaining()) {
        count = sender.channel.read(buffer);
      }
    } catch (IOException e) {
      broken = true;
    }
    if (!sender.started && isHttp()) {
      intake.reject(
          new String(buffer.array(), 0, 4, StandardCharsets.UTF_8).strip(),
          "This port takes lines of data, not HTTP.");
      drop(sender);
      return false;
    }
    sender.started = true;
    sender.waitsFor = null;
    sender.lines.accept(buffer.array(), buffer.position());
    if (broken) {
      sender.lines.rejectLine("The connection broke in the middle of this line.");
      drop(sender);
    } else if (count < 0) {
      sender.lines.endLine();
      drop(sender);
    } else if (heldBytes + sender.lines.heldBytes() > MOST_HELD_BYTES) {
      sender.lines.rejectLine(
          "The unfinished lines of all connections exceed %d bytes.".formatted(MOST_HELD_BYTES));
    }
    heldBytes += sender.lines.heldBytes();
    return sender.channel.isOpen() && !buffer.hasRemaining();
  }

  private boolean isHttp() {
    String start =
        new String(buffer.array(), 0, Math.min(buffer.position(), 16), StandardCharsets.ISO_8859_1);
    return HTTP_REQUEST.matcher(start).lookingAt();
  }

  private void drop(Sender sender) throws IOException {
    senders.remove(sender);
    sender.channel.close();
  }

  @Override
  public void close() throws IOException {
    selector.close();
    server.close();
    for (Sender sender : List.copyOf(senders)) {
      drop(sender);
    }
  }
}
