package dev.tufa.connectors.webhook;

import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.notify.Body;
import dev.tufa.connectors.sink.SinkSetup;
import java.io.IOException;
import java.util.List;

/** Posts each row as it is, or through the user's template. */
final class AnyService extends Webhook {
  private final Body body;

  AnyService(SinkSetup setup) {
    super(setup);
    body = Body.of(setup, target.contentType());
  }

  @Override
  public Receiver receiver() {
    return body.receiver();
  }

  @Override
  public String send(List<Notice> notices, String id) throws IOException, InterruptedException {
    return post(body.text(notices.get(0)), id);
  }
}
