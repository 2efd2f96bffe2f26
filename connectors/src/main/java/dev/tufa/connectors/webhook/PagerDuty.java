package dev.tufa.connectors.webhook;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.notice.Sentences;
import dev.tufa.connectors.notify.Bulletin;
import dev.tufa.connectors.sink.SinkSetup;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** PagerDuty's Events API v2. */
final class PagerDuty extends Webhook {
  private static final Set<String> SEVERITIES = Set.of("critical", "error", "warning", "info");
  private static final int SUMMARY_BYTES = 1024;
  private static final int NAME_BYTES = 255;
  private static final int DETAILS_BYTES = 64_000;
  private static final long YEAR_10000_MILLIS = 253_402_300_800_000L;

  private final String routingKey;

  PagerDuty(SinkSetup setup) {
    super(setup);
    routingKey = setup.options().required("routing_key");
  }

  @Override
  public Receiver receiver() {
    return Receiver.INCIDENTS;
  }

  @Override
  public String identity() {
    return super.identity() + routingKey;
  }

  /** Nothing else would ever resolve the sample. */
  @Override
  public String test(Notice sample, String id) throws IOException, InterruptedException {
    String answer = send(List.of(sample), id);
    target.post(event(sample, "resolve").toString(), id + "-end");
    return answer;
  }

  /** A detector's anomalies of one key and metric gather in one alert, which people resolve. */
  private ObjectNode event(Notice notice, String action) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("routing_key", routingKey)
        .put("event_action", action)
        .put("dedup_key", notice.incidentId());
  }

  @Override
  public String send(List<Notice> notices, String id) throws IOException, InterruptedException {
    return post(body(notices.get(0)), id);
  }

  private String body(Notice notice) {
    if (notice.state() == Notice.State.CLEARED) {
      return event(notice, "resolve").toString();
    }
    ObjectNode event = event(notice, "trigger").put("client", "Tufa");
    String severity =
        Objects.requireNonNullElse(notice.severity(), "warning").toLowerCase(Locale.ROOT);
    ObjectNode payload =
        event
            .putObject("payload")
            .put("summary", Bulletin.clip(Sentences.oneLine(notice.message()), SUMMARY_BYTES))
            .put(
                "source",
                Bulletin.clip(notice.keys().isEmpty() ? notice.rule() : notice.key(), NAME_BYTES))
            .put("severity", SEVERITIES.contains(severity) ? severity : "error")
            .put("class", Bulletin.clip(notice.rule(), NAME_BYTES));
    if (notice.time() >= 0 && notice.time() < YEAR_10000_MILLIS) {
      payload.put("timestamp", Instant.ofEpochMilli(notice.time()).toString());
    }
    ObjectNode details = Notice.object(notice.details());
    notice.keys().forEach(details::put);
    if (details.toString().length() <= DETAILS_BYTES) {
      payload.set("custom_details", details);
    }
    String link = links.of(notice);
    if (link != null) {
      event.put("client_url", link);
      event.putArray("links").addObject().put("href", link).put("text", "Open in Tufa");
    }
    return event.toString();
  }
}
