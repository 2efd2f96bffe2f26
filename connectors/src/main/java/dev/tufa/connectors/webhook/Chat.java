package dev.tufa.connectors.webhook;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.notify.Bulletin;
import dev.tufa.connectors.sink.SinkSetup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A webhook that shows its messages to people. */
abstract class Chat extends Webhook {
  Chat(SinkSetup setup) {
    super(setup);
  }

  abstract void write(List<Bulletin.Line> lines, ObjectNode message);

  @Override
  public Receiver receiver() {
    return Receiver.PEOPLE;
  }

  @Override
  public int fit(List<Notice> notices) {
    return Bulletin.fit(notices);
  }

  @Override
  public String send(List<Notice> notices, String id) throws IOException, InterruptedException {
    return post(body(notices), id);
  }

  String body(List<Notice> notices) {
    Bulletin bulletin = Bulletin.of(notices, Bulletin.CHAT_LINES, links);
    List<Bulletin.Line> lines = new ArrayList<>(bulletin.lines());
    if (notices.size() > 1) {
      lines.add(0, new Bulletin.Line(bulletin.title(), null));
    }
    ObjectNode message = JsonNodeFactory.instance.objectNode();
    write(lines, message);
    return message.toString();
  }
}
