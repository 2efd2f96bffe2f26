package dev.tufa.connectors.notify;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.sink.SinkSetup;

/** The row as a JSON object, with its rule's own message and its link if there are any. */
final class RowBody implements Body {
  private final ChartLinks links;
  private final SinkSetup setup;

  RowBody(SinkSetup setup) {
    links = new ChartLinks(setup.console());
    this.setup = setup;
  }

  @Override
  public Channel.Receiver receiver() {
    return Channel.Receiver.ROWS;
  }

  @Override
  public String text(Notice notice) {
    ObjectNode more = JsonNodeFactory.instance.objectNode();
    if (setup.subject().hasOwnMessage()) {
      more.put("message", notice.message());
    }
    String link = links.of(notice);
    if (link != null) {
      more.put("link", link);
    }
    if (notice.state() == Notice.State.REMINDER) {
      more.put("reminder", true);
    }
    more.remove(setup.schema().names());
    // The row is not parsed and written again, which could respell its numbers.
    String row = notice.row();
    return more.isEmpty()
        ? row
        : row.substring(0, row.length() - 1) + "," + more.toString().substring(1);
  }
}
