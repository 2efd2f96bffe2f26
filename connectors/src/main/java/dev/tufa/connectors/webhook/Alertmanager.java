package dev.tufa.connectors.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.notify.NotifyingSink;
import dev.tufa.connectors.sink.SinkSetup;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Alertmanager's {@code /api/v2/alerts}, whose clients keep the state: a firing alert is sent again
 * and again with an end a little ahead, and a resolved one for five minutes.
 *
 * <p>Alertmanager passes over a clear that lies in its future, so times are kept to its own clock,
 * which each answer's Date header gives.
 */
final class Alertmanager extends Webhook {
  private static final long LEAST_LIFE_MILLIS = TimeUnit.MINUTES.toMillis(4);
  private static final long REFRESHES_PER_LIFE = 4;
  private static final long RESOLVED_MILLIS = TimeUnit.MINUTES.toMillis(5);
  private static final long SAMPLE_LIFE_MILLIS = TimeUnit.MINUTES.toMillis(1);
  private static final long DATE_STEP_MILLIS = 1000;
  private static final int ALERTS_PER_POST = 200;

  final @Nullable List<String> keyColumns;

  private final AlertLabels labels;
  private final InstantSource clock;
  private final long lifeMillis;

  /** By their notices' ids. */
  private final Map<String, Alert> firing = new HashMap<>();

  /** By their labels. */
  private final Map<JsonNode, Resolved> resolved = new LinkedHashMap<>();

  /** No more than its clock is ahead of ours. */
  private volatile long skewMillis;

  /** {@code content} has the labels and the annotations. */
  private record Alert(Notice notice, ObjectNode content) {
    JsonNode labels() {
      return content.path("labels");
    }
  }

  private record Resolved(Alert alert, long sentMillis) {}

  Alertmanager(SinkSetup setup) {
    super(setup);
    keyColumns =
        setup.options().find("key") == null
            ? null
            : setup.schema().select(setup.columns("key", List.of())).names();
    labels = new AlertLabels(setup.options().withPrefix("label."), keyColumns);
    clock = setup.clock();
    lifeMillis =
        Math.max(
            LEAST_LIFE_MILLIS, REFRESHES_PER_LIFE * NotifyingSink.repeatMillis(setup.options()));
  }

  @Override
  public Receiver receiver() {
    return Receiver.FORGETFUL;
  }

  @Override
  public String identity() {
    return super.identity() + labels.fixed() + keyColumns;
  }

  private Alert alert(Notice notice) {
    return new Alert(notice, labels.of(notice));
  }

  @Override
  public String send(List<Notice> notices, String id) throws IOException, InterruptedException {
    Notice notice = notices.get(0);
    Alert alert = alert(notice);
    Alert before = firing.get(notice.id());
    List<Alert> alerts = new ArrayList<>();
    if (before != null && !before.labels().equals(alert.labels())) {
      // The severity has changed, and to Alertmanager other labels are another alert.
      alerts.add(ended(before, "replaced"));
    }
    if (alerts.isEmpty() || notice.state() != Notice.State.CLEARED) {
      alerts.add(alert);
    }
    String answer = post(alerts, lifeMillis, id);
    for (Alert sent : alerts) {
      if (sent.notice.state() == Notice.State.CLEARED) {
        firing.remove(notice.id());
        resolved.put(sent.labels(), new Resolved(sent, clock.millis()));
      } else if (sent.notice.state() == Notice.State.RAISED) {
        firing.put(notice.id(), sent);
        resolved.remove(sent.labels());
      }
    }
    return answer;
  }

  private Alert ended(Alert raised, String reason) {
    Alert clear = alert(raised.notice.ended(clock.millis(), reason));
    clear.content.set("labels", raised.labels());
    return clear;
  }

  @Override
  public void refresh(List<Notice> open) throws IOException, InterruptedException {
    firing.clear();
    open.forEach(raise -> firing.put(raise.id(), alert(raise)));
    // With the option key, one set of labels may stand for several incidents.
    firing.values().forEach(alert -> resolved.remove(alert.labels()));
    resolved.values().removeIf(clear -> clock.millis() - clear.sentMillis > RESOLVED_MILLIS);
    List<Alert> alerts = new ArrayList<>(firing.values());
    resolved.values().forEach(clear -> alerts.add(clear.alert));
    postAll(alerts);
  }

  @Override
  public void withdraw(List<Notice> open) throws IOException, InterruptedException {
    postAll(open.stream().map(raise -> ended(alert(raise), "sink dropped")).toList());
  }

  /** The sample ends by itself, once it has had the time to be routed. */
  @Override
  public String test(Notice sample, String id) throws IOException, InterruptedException {
    return post(List.of(alert(sample.withState(Notice.State.RAISED))), SAMPLE_LIFE_MILLIS, id);
  }

  private void postAll(List<Alert> alerts) throws IOException, InterruptedException {
    for (List<Alert> part : Lists.partition(alerts, ALERTS_PER_POST)) {
      post(part, lifeMillis, UUID.randomUUID().toString());
    }
  }

  private String post(List<Alert> alerts, long life, String id)
      throws IOException, InterruptedException {
    long now = theirNow();
    HttpTarget.Answer answer = target.post(body(alerts, now, life), id);
    if (answer.date() != null) {
      long date = answer.date().toEpochMilli();
      skewMillis = date - clock.millis();
      boolean wasAhead =
          alerts.stream().anyMatch(alert -> Math.min(alert.notice.time(), now) > date);
      if (wasAhead || date - now > life / 2) {
        answer = target.post(body(alerts, theirNow(), life), id + "-again");
      }
    }
    return target.describe(answer);
  }

  /** A time that Alertmanager's clock has surely passed. */
  private long theirNow() {
    return clock.millis() + skewMillis - DATE_STEP_MILLIS;
  }

  /** A sensor's clock may run ahead too, so no start or clear is later than {@code now}. */
  private String body(List<Alert> alerts, long now, long life) {
    ArrayNode body = JsonNodeFactory.instance.arrayNode();
    for (Alert alert : alerts) {
      Notice notice = alert.notice;
      long time = Math.max(0, Math.min(notice.time(), now));
      ObjectNode json = body.addObject().setAll(alert.content);
      json.put("startsAt", text(Math.max(0, Math.min(notice.since(), time))));
      if (notice.state() != Notice.State.EVENT) {
        json.put("endsAt", text(notice.state() == Notice.State.CLEARED ? time : now + life));
      }
      String link = links.of(notice);
      if (link != null) {
        json.put("generatorURL", link);
      }
    }
    return body.toString();
  }

  private static String text(long millis) {
    return Instant.ofEpochMilli(millis).toString();
  }
}
