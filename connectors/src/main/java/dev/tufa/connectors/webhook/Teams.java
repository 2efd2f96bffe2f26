package dev.tufa.connectors.webhook;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.notify.Bulletin;
import dev.tufa.connectors.sink.SinkSetup;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An Adaptive Card for Microsoft Teams, as both its workflows and its connectors take one. Its text
 * is in runs, which unlike text blocks know no Markdown.
 */
final class Teams extends Chat {
  /** A connector answers 200 even then, and says so in the body. */
  private static final Pattern FAILURE = Pattern.compile("returned HTTP error ([45]\\d\\d)");

  Teams(SinkSetup setup) {
    super(setup);
  }

  @Override
  public String send(List<Notice> notices, String id) throws IOException, InterruptedException {
    HttpTarget.Answer answer = target.post(body(notices), id);
    Matcher failure = FAILURE.matcher(answer.text());
    if (failure.find()) {
      int status = Integer.parseInt(failure.group(1));
      target.check(
          new HttpTarget.Answer(status, answer.text(), answer.date(), answer.retryAfter()));
    }
    return target.describe(answer);
  }

  @Override
  void write(List<Bulletin.Line> lines, ObjectNode message) {
    ObjectNode card =
        message
            .put("type", "message")
            .putArray("attachments")
            .addObject()
            .put("contentType", "application/vnd.microsoft.card.adaptive")
            .putNull("contentUrl")
            .putObject("content")
            .put("$schema", "http://adaptivecards.io/schemas/adaptive-card.json")
            .put("type", "AdaptiveCard")
            .put("version", "1.2");
    card.putObject("msteams").put("width", "Full");
    ArrayNode body = card.putArray("body");
    for (Bulletin.Line line : lines) {
      ArrayNode runs = body.addObject().put("type", "RichTextBlock").putArray("inlines");
      // A card would run {{DATE(...)}} and {{TIME(...)}}.
      runs.addObject()
          .put("type", "TextRun")
          .put("text", line.text().replaceAll("\\{(?=\\{)", "{ "));
      if (line.link() != null) {
        runs.addObject()
            .put("type", "TextRun")
            .put("text", " Open in Tufa")
            .put("color", "accent")
            .putObject("selectAction")
            .put("type", "Action.OpenUrl")
            .put("url", line.link());
      }
    }
  }
}
