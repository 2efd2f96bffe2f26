package dev.tufa.server.http;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.xerial.snappy.Snappy;

/** How a request's body is packed. What it unpacks to counts against the request's limit. */
public enum ContentEncoding {
  IDENTITY,
  GZIP,
  /** One block, without framing. */
  SNAPPY;

  private static final int CHUNK_BYTES = 64 << 10;

  /**
   * The request's body. The first of the allowed encodings is that of a request that names none.
   */
  public static byte[] unpack(Exchange exchange, ContentEncoding... allowed) throws IOException {
    ContentEncoding encoding = of(exchange, List.of(allowed));
    byte[] body = exchange.body();
    try {
      return switch (encoding) {
        case IDENTITY -> body;
        case GZIP -> gunzip(exchange, body);
        case SNAPPY -> unsnap(exchange, body);
      };
    } catch (IOException e) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "The request is not whole %s, so nothing was stored.".formatted(encoding.word()),
          e);
    }
  }

  private static ContentEncoding of(Exchange exchange, List<ContentEncoding> allowed) {
    String named = exchange.header("Content-Encoding");
    return allowed.stream()
        .filter(each -> named == null || named.isEmpty() || each.word().equalsIgnoreCase(named))
        .findFirst()
        .orElseThrow(
            () ->
                exchange.refusal(
                    415,
                    ErrorCode.UNSUPPORTED,
                    "The Content-Encoding must be one of "
                        + allowed.stream().map(ContentEncoding::word).toList()
                        + "."));
  }

  private String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static byte[] gunzip(Exchange exchange, byte[] body) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(body), CHUNK_BYTES)) {
      byte[] chunk = new byte[CHUNK_BYTES];
      for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
        exchange.reserve(count);
        bytes.write(chunk, 0, count);
      }
    }
    return bytes.toByteArray();
  }

  private static byte[] unsnap(Exchange exchange, byte[] body) throws IOException {
    int length = Snappy.uncompressedLength(body);
    exchange.requireWithinLimit(Integer.toUnsignedLong(length));
    exchange.reserve(length);
    byte[] bytes = new byte[length];
    Snappy.uncompress(body, 0, body.length, bytes, 0);
    return bytes;
  }
}
