package dev.tufa.connectors.webhook;

import dev.tufa.adapter.notice.Sentences;
import dev.tufa.connectors.worker.Postponement;
import dev.tufa.connectors.worker.Refusal;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.work.Daemons;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.net.URIAuthority;
import org.jspecify.annotations.Nullable;

/**
 * Posts to the option {@code url}, and turns a bad answer into the failure that it means. The JDK's
 * client would refuse a host with an underscore, as containers often have. Thread-safe.
 */
final class HttpTarget {
  private static final long TIMEOUT_SECONDS = 10;
  private static final int ANSWER_BYTES = 4096;
  private static final Duration LONGEST_WAIT = Duration.ofHours(1);

  /** The answers that fault one message's content. */
  private static final Set<Integer> BAD_CONTENT = Set.of(400, 413, 422);

  /** With an Idempotency-Key, this says that the message has come before. */
  private static final int CONFLICT = 409;

  /** A socket's reader cannot be interrupted, but one who waits for it can. */
  private static final ExecutorService CALLS =
      Executors.newCachedThreadPool(Daemons.named("tufa-webhook"));

  private final URI url;
  private final URIAuthority host;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private @Nullable CloseableHttpClient client;
  private int users;

  /** {@code date} is the target's clock, cut to the second. */
  record Answer(int status, String text, @Nullable Instant date, @Nullable String retryAfter) {}

  HttpTarget(Settings options) {
    URIAuthority authority;
    try {
      url = new URI(options.required("url"));
      authority = URIAuthority.create(url.getRawAuthority());
      if (authority == null || !String.valueOf(url.getScheme()).matches("(?i)https?")) {
        throw new IllegalArgumentException();
      }
    } catch (URISyntaxException | IllegalArgumentException e) {
      throw options.invalid("url", "an http:// or https:// URL");
    }
    host = new URIAuthority(authority.getHostName(), authority.getPort());
    headers.put("Content-Type", "application/json");
    if (authority.getUserInfo() != null) {
      String login =
          URLDecoder.decode(authority.getUserInfo().replace("+", "%2B"), StandardCharsets.UTF_8);
      headers.put(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString(login.getBytes(StandardCharsets.UTF_8)));
    }
    options
        .withPrefix("header.")
        .forEach(
            (name, value) -> {
              try {
                HttpRequest.newBuilder().setHeader(name, value);
              } catch (IllegalArgumentException e) {
                throw options.invalid(
                    "header." + name, "a header that a client may set, on one line");
              }
              headers.put(name, value);
            });
  }

  /** The path is left out, because for many services it is the secret. */
  String address() {
    return url.getScheme() + "://" + host;
  }

  String identity() {
    return address() + url.getRawPath() + "?" + url.getRawQuery();
  }

  String contentType() {
    return headers.getOrDefault("Content-Type", "");
  }

  /** Returns only if the body was taken. */
  Answer post(String body, String id) throws IOException, InterruptedException {
    HttpPost request = new HttpPost(url);
    request.setAuthority(host);
    headers.forEach(request::setHeader);
    request.setHeader("Idempotency-Key", id);
    request.setEntity(new ByteArrayEntity(body.getBytes(StandardCharsets.UTF_8), null));
    CloseableHttpClient http = borrow();
    Future<Answer> call = CALLS.submit(() -> http.execute(request, this::read));
    try {
      return check(call.get(TIMEOUT_SECONDS, TimeUnit.SECONDS));
    } catch (ExecutionException e) {
      throw new IOException("Cannot post to " + address(), e.getCause());
    } catch (TimeoutException e) {
      throw new IOException(
          "%s did not answer within %d seconds".formatted(address(), TIMEOUT_SECONDS));
    } finally {
      if (!call.isDone()) {
        request.cancel();
      }
      giveBack();
    }
  }

  private Answer read(ClassicHttpResponse response) throws IOException {
    byte[] bytes =
        response.getEntity() == null
            ? new byte[0]
            : response.getEntity().getContent().readNBytes(ANSWER_BYTES);
    String text = Sentences.oneLine(new String(bytes, StandardCharsets.UTF_8)).strip();
    // A server often quotes the path that it does not know.
    for (String secret : new String[] {url.getRawPath(), url.getRawQuery()}) {
      text = secret == null || secret.length() < 4 ? text : text.replace(secret, "<url>");
    }
    Header retryAfter = response.getFirstHeader("Retry-After");
    return new Answer(
        response.getCode(),
        text,
        DateUtils.parseStandardDate(response, "Date"),
        retryAfter == null ? null : retryAfter.getValue());
  }

  Answer check(Answer answer) throws IOException {
    int status = answer.status;
    if (status / 100 == 2 || status == CONFLICT) {
      return answer;
    } else if (BAD_CONTENT.contains(status)) {
      throw new Refusal.OfContent(describe(answer));
    } else if (answer.retryAfter != null) {
      throw new Postponement(describe(answer), waitMillis(answer.retryAfter, answer.date));
    }
    boolean passes = status >= 500 || status == 408 || status == 425 || status == 429;
    throw passes ? new IOException(describe(answer)) : new Refusal(describe(answer));
  }

  /** Retry-After is a number of seconds, or a time on the target's clock. */
  private static long waitMillis(String retryAfter, @Nullable Instant date) {
    Instant until = DateUtils.parseStandardDate(retryAfter);
    double millis =
        until != null
            ? Duration.between(Objects.requireNonNullElseGet(date, Instant::now), until).toMillis()
            : retryAfter.matches("\\d+(\\.\\d+)?") ? 1000 * Double.parseDouble(retryAfter) : 0;
    return (long) Math.min(millis, (double) LONGEST_WAIT.toMillis());
  }

  String describe(Answer answer) {
    return address()
        + " answered "
        + answer.status
        + (answer.text.isEmpty() ? "." : ": " + answer.text);
  }

  private synchronized CloseableHttpClient borrow() {
    if (client == null) {
      client =
          HttpClients.custom()
              .useSystemProperties()
              .setUserAgent("Tufa")
              .disableRedirectHandling()
              .disableAutomaticRetries()
              .disableCookieManagement()
              .disableContentCompression()
              .build();
    }
    users++;
    return client;
  }

  private synchronized void giveBack() {
    users--;
  }

  synchronized void disconnect() {
    if (client != null && users == 0) {
      client.close(CloseMode.GRACEFUL);
      client = null;
    }
  }
}
