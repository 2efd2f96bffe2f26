package dev.tufa.connectors.webhook;

import dev.tufa.connectors.incident.Subject;
import dev.tufa.connectors.notify.Channel;
import dev.tufa.connectors.notify.ChartLinks;
import dev.tufa.connectors.notify.NotifyingSink;
import dev.tufa.connectors.sink.Sink;
import dev.tufa.connectors.sink.SinkSetup;
import java.io.IOException;

/** A channel that posts each message over HTTP. Each format of the body is a subclass. */
public abstract class Webhook implements Channel {
  final HttpTarget target;
  final ChartLinks links;

  Webhook(SinkSetup setup) {
    target = new HttpTarget(setup.options());
    links = new ChartLinks(setup.console());
  }

  public static Sink sink(SinkSetup setup) {
    Subject subject = setup.subject();
    Webhook channel =
        switch (setup
            .options()
            .choice("format", "json", "slack", "teams", "pagerduty", "alertmanager")) {
          case "slack" -> new Slack(setup);
          case "teams" -> new Teams(setup);
          case "pagerduty" -> new PagerDuty(setup);
          case "alertmanager" -> {
            Alertmanager manager = new Alertmanager(setup);
            subject = manager.keyColumns == null ? subject : subject.keyedBy(manager.keyColumns);
            yield manager;
          }
          default -> new AnyService(setup);
        };
    return new NotifyingSink(setup, subject, channel);
  }

  /** Returns the answer. */
  final String post(String body, String id) throws IOException, InterruptedException {
    return target.describe(target.post(body, id));
  }

  @Override
  public String address() {
    return target.address();
  }

  @Override
  public String identity() {
    return target.identity() + " " + receiver();
  }

  @Override
  public void disconnect() {
    target.disconnect();
  }
}
