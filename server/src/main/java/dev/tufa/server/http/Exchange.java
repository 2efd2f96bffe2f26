package dev.tufa.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tufa.adapter.jdbc.LocalBackend;
import dev.tufa.client.wire.Wire;
import dev.tufa.formats.text.JsonRows;
import dev.tufa.server.security.Logins;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.jspecify.annotations.Nullable;

/** One HTTP request and its response. */
public final class Exchange {
  public static final String JSON = "application/json";

  private static final int CHUNK_BYTES = 64 << 10;
  private static final int START_BYTES = 16;

  /** Writes the members of a JSON object. */
  public interface JsonMembers {
    void write(JsonGenerator json) throws IOException;
  }

  private final Site site;
  private final Request request;
  private final Response response;
  private byte @Nullable [] body;
  private byte @Nullable [] bodyStart;
  private @Nullable InputStream input;
  private volatile Logins.@Nullable Login login;
  private int reservedBytes;
  private int knownStatus;
  private @Nullable OutputStream stream;
  private @Nullable Runnable onDisconnect;

  Exchange(Site site, Request request, Response response) {
    this.site = site;
    this.request = request;
    this.response = response;
  }

  public Site site() {
    return site;
  }

  /** The path, decoded. */
  public String path() {
    return request.getHttpURI().getDecodedPath();
  }

  public @Nullable String header(String name) {
    return request.getHeaders().get(name);
  }

  /** The parameters of the URL's query. */
  public Map<String, String> parameters() {
    Map<String, String> parameters = new LinkedHashMap<>();
    try {
      Request.extractQueryParameters(request)
          .forEach(field -> parameters.put(field.getName(), field.getValue()));
    } catch (RuntimeException e) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER, "The URL's query is not encoded properly.", e);
    }
    return parameters;
  }

  public boolean hasContentType(String type) {
    return Objects.requireNonNullElse(header("Content-Type"), "")
        .toLowerCase(Locale.ROOT)
        .startsWith(type);
  }

  public String client() {
    return Request.getRemoteAddr(request);
  }

  /** Logs in by the request's authorization, or throws. */
  public Logins.Login logIn() {
    String[] credentials = credentials().split(":", 2);
    return logIn(credentials[0], credentials.length > 1 ? credentials[1] : null);
  }

  public Logins.Login logIn(@Nullable String user, @Nullable String password) {
    try {
      login = site.logins().logIn(user, password, client());
      return login;
    } catch (TufaException e) {
      knownStatus = e.code() == ErrorCode.ACCESS_DENIED ? 401 : 0;
      throw e;
    }
  }

  /** USER:PASSWORD, which Basic has in Base64 and a token has as it is. */
  private String credentials() {
    String[] header = Objects.requireNonNullElse(header("Authorization"), "").split(" +", 2);
    String value = header.length > 1 ? header[1].strip() : "";
    try {
      byte[] bytes =
          switch (header[0].toLowerCase(Locale.ROOT)) {
            case "basic" -> Base64.getDecoder().decode(value);
            case "bearer", "token" -> value.getBytes(StandardCharsets.ISO_8859_1);
            default -> new byte[0];
          };
      return new String(bytes, StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      return "";
    }
  }

  /** Logs in, and gives the user's way into the engine. */
  public LocalBackend backend() {
    return new LocalBackend(site.engine(), logIn().access(), client());
  }

  private InputStream input() {
    if (input == null) {
      input = new BufferedInputStream(Content.Source.asInputStream(request), START_BYTES);
    }
    return input;
  }

  /** The body's first few bytes, whatever its size. */
  public byte[] bodyStart() throws IOException {
    if (bodyStart == null) {
      input().mark(START_BYTES);
      bodyStart = input().readNBytes(START_BYTES);
      input().reset();
    }
    return bodyStart;
  }

  /** The whole body, within the limits. */
  public byte[] body() throws IOException {
    if (body == null) {
      requireWithinLimit(request.getLength());
      bodyStart();
      InputStream in = input();
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      byte[] chunk =
          new byte
              [(int)
                  (request.getLength() < 0
                      ? CHUNK_BYTES
                      : Math.min(request.getLength() + 1, CHUNK_BYTES))];
      for (int count = in.read(chunk); count >= 0; count = in.read(chunk)) {
        reserve(count);
        bytes.write(chunk, 0, count);
      }
      body = bytes.toByteArray();
    }
    return body;
  }

  /** Counts memory that the request takes against its limit and the server's, until it ends. */
  public void reserve(int bytes) {
    requireWithinLimit((long) reservedBytes + bytes);
    if (!site.requestBytes.tryAcquire(bytes)) {
      throw refusal(
          429,
          ErrorCode.LIMIT_EXCEEDED,
          "The server holds too many large requests. Nothing was run; try again.");
    }
    reservedBytes += bytes;
  }

  /** Refuses a request of so many bytes, if they are too many. */
  public void requireWithinLimit(long bytes) {
    if (bytes > site.limits().requestBytes()) {
      throw refusal(
          413,
          ErrorCode.LIMIT_EXCEEDED,
          "The request is over the limit of %d bytes. Send it in parts."
              .formatted(site.limits().requestBytes()));
    }
  }

  /** An error to throw, which is answered with this HTTP status where the route has a choice. */
  public TufaException refusal(int status, ErrorCode code, String message) {
    knownStatus = status;
    return new TufaException(code, message);
  }

  public int statusFor(TufaException error) {
    return knownStatus != 0
        ? knownStatus
        : switch (error.code()) {
          case ACCESS_DENIED -> 403;
          case CONNECTION -> 503;
          case INTERNAL, STORAGE, DAMAGED_DATA -> 500;
          default -> 400;
        };
  }

  /** Reads the body, and then has the action run if the client goes before the response ends. */
  public void onDisconnect(Runnable action) throws IOException {
    body();
    synchronized (this) {
      onDisconnect = action;
    }
  }

  /** Ends the response of a user who has been removed or changed, such as a live query's. */
  synchronized void checkLogin() {
    if (onDisconnect != null && login != null && !site.logins().isCurrent(login)) {
      disconnect(onDisconnect);
    }
  }

  /** Jetty notices a closed socket only when it reads or writes, so this reads. */
  synchronized void probe() {
    if (onDisconnect == null) {
      return;
    }
    try {
      if (socket().fill(BufferUtil.allocate(1)) == 0) {
        return;
      }
    } catch (IOException e) {
      // A reset is a disconnect too.
    }
    disconnect(onDisconnect);
  }

  private void disconnect(Runnable action) {
    onDisconnect = null;
    socket().close();
    action.run();
  }

  private EndPoint socket() {
    return request.getConnectionMetaData().getConnection().getEndPoint();
  }

  /** Must precede the response's last byte, after which the client may send its next request. */
  private synchronized void stopProbing() {
    probe();
    onDisconnect = null;
  }

  public void setHeader(String name, String value) {
    response.getHeaders().put(name, value);
  }

  public void challenge() {
    setHeader("WWW-Authenticate", "Basic realm=\"Tufa\", charset=\"UTF-8\"");
  }

  public void respond(int status, String contentType, byte[] content) throws IOException {
    stopProbing();
    stream = null;
    response.setStatus(status);
    setHeader("Content-Type", contentType);
    Content.Sink.write(response, true, ByteBuffer.wrap(content));
  }

  public void respondNoContent() {
    response.setStatus(204);
  }

  public void respondJson(int status, JsonMembers members) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    writeJsonLine(JsonRows.generator(bytes), members);
    respond(status, JSON, bytes.toByteArray());
  }

  /** Writes one object and a line feed, and flushes. */
  public static void writeJsonLine(JsonGenerator json, JsonMembers members) throws IOException {
    json.writeStartObject();
    members.write(json);
    json.writeEndObject();
    json.writeRaw('\n');
    json.flush();
  }

  /**
   * Begins a response of unknown length. It is buffered until flushed, and closed for the route.
   */
  public OutputStream stream(String contentType) {
    setHeader("Content-Type", contentType);
    setHeader("X-Accel-Buffering", "no");
    stream = new BufferedOutputStream(Content.Sink.asOutputStream(response));
    return stream;
  }

  boolean hasBegunResponse() {
    return response.isCommitted();
  }

  /**
   * Reads what is left of a refused body, within reason. Most clients send all before they read,
   * and would see a broken connection in place of the reason.
   */
  void discardBody() throws IOException {
    if (header("Expect") == null || input != null) {
      bodyStart();
      com.google.common.io.ByteStreams.exhaust(
          com.google.common.io.ByteStreams.limit(input(), 4L * Wire.MAX_REQUEST_BYTES));
    }
  }

  void finish() throws IOException {
    stopProbing();
    if (stream != null) {
      stream.close();
    }
  }

  synchronized void release() {
    onDisconnect = null;
    site.requestBytes.release(reservedBytes);
  }
}
