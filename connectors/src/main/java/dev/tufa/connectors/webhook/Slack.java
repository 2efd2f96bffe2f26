package dev.tufa.connectors.webhook;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tufa.connectors.notify.Bulletin;
import dev.tufa.connectors.sink.SinkSetup;
import java.util.List;

/** Slack's incoming webhooks. Blocks of plain text are shown, and {@code text} notifies. */
final class Slack extends Chat {
  Slack(SinkSetup setup) {
    super(setup);
  }

  @Override
  void write(List<Bulletin.Line> lines, ObjectNode message) {
    message
        .put("text", lines.stream().map(line -> escaped(line.text())).collect(joining("\n")))
        .put("mrkdwn", false)
        .put("unfurl_links", false);
    ArrayNode blocks = message.putArray("blocks");
    for (Bulletin.Line line : lines) {
      blocks
          .addObject()
          .put("type", "section")
          .putObject("text")
          .put("type", "plain_text")
          .put("text", escaped(line.text()))
          .put("emoji", false);
      if (line.link() != null) {
        blocks
            .addObject()
            .put("type", "context")
            .putArray("elements")
            .addObject()
            .put("type", "mrkdwn")
            .put("text", "<" + escaped(line.link()) + "|Open in Tufa>")
            .put("verbatim", true);
      }
    }
  }

  /** These three make mentions and links in any text, and Slack decodes no other entity. */
  private static String escaped(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
