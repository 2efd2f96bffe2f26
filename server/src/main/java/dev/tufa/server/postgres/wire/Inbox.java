package dev.tufa.server.postgres.wire;

import dev.tufa.server.http.Site;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Cuts a client's bytes into messages. Memory is taken as bytes arrive, never on the word of a
 * length, and beyond a small amount it counts against the server's budget for requests.
 */
public final class Inbox implements AutoCloseable {
  private static final int FREE_BYTES = 64 << 10;
  private static final int MAX_BYTES_BEFORE_LOGIN = 10_000;

  private final Link link;
  private final Site site;
  private final byte[] header = new byte[5];
  private int limit = MAX_BYTES_BEFORE_LOGIN;
  private int reservedBytes;

  public Inbox(Link link, Site site) {
    this.link = link;
    this.site = site;
  }

  public void raiseLimitAfterLogin() {
    limit = site.limits().requestBytes();
  }

  /** The first message of a connection, which has no type. */
  public Message readFirst() throws IOException {
    readFully(header, 1, header.length);
    return new Message('\0', body());
  }

  /** After a {@link PgError} from here, the next message cannot be found. */
  public Message read() throws IOException {
    close();
    readFully(header, 0, header.length);
    link.allowSilence(false);
    return new Message((char) (header[0] & 0xFF), body());
  }

  private ByteBuffer body() throws IOException {
    long length = ByteBuffer.wrap(header).getInt(1) - 4L;
    if (length < 0) {
      throw PgError.violation("A message has an impossible length.");
    } else if (length > limit) {
      throw new PgError(
          PgError.LIMIT_EXCEEDED,
          "The message is over the limit of %d bytes. Send it in parts.".formatted(limit));
    }
    byte[] body = new byte[(int) Math.min(length, FREE_BYTES)];
    readFully(body, 0, body.length);
    while (body.length < length) {
      int known = body.length;
      int more = (int) Math.min(length - known, known);
      site.reserveRequestBytes(more);
      reservedBytes += more;
      body = Arrays.copyOf(body, known + more);
      readFully(body, known, body.length);
    }
    return ByteBuffer.wrap(body);
  }

  private void readFully(byte[] target, int from, int to) throws IOException {
    for (int at = from; at < to; ) {
      at += link.read(target, at, to - at);
    }
  }

  /** Gives back what the last message took of the budget. */
  @Override
  public void close() {
    if (reservedBytes > 0) {
      site.releaseRequestBytes(reservedBytes);
      reservedBytes = 0;
    }
  }
}
