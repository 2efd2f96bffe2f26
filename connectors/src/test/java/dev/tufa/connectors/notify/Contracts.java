package dev.tufa.connectors.notify;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tufa.connectors.notify.Service.Post;
import dev.tufa.connectors.notify.Service.Reply;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** What each service's own documentation requires of a body, and how it answers. */
final class Contracts {
  static final String ROUTING_KEY = "0123456789abcdef0123456789abcdef";

  private Contracts() {}

  /** From Slack's pages on incoming webhooks, blocks and the text object. */
  static Reply slack(Post post) {
    return judge(
        post,
        new Reply(200, "ok"),
        message -> {
          require(message.has("text") || message.has("blocks"), "no_text");
          require(message.path("text").asText().length() <= 40_000, "msg_too_long");
          require(message.path("blocks").size() <= 50, "invalid_blocks");
          for (JsonNode block : message.path("blocks")) {
            switch (block.path("type").asText()) {
              case "section" -> slackText(block.path("text"));
              case "context" -> block.path("elements").forEach(Contracts::slackText);
              default -> require(false, "invalid_blocks");
            }
          }
        });
  }

  private static void slackText(JsonNode text) {
    int length = text.path("text").asText().length();
    require(length >= 1 && length <= 3000, "invalid_blocks");
    require(
        switch (text.path("type").asText()) {
          case "plain_text" -> !text.has("verbatim");
          case "mrkdwn" -> !text.has("emoji");
          default -> false;
        },
        "invalid_blocks");
  }

  /** From Microsoft's "Create and send messages", and the schema of Adaptive Cards 1.2. */
  static Reply teams(Post post) {
    if (post.body().getBytes(StandardCharsets.UTF_8).length > 28_000) {
      return new Reply(413, "Request entity too large");
    }
    return judge(
        post,
        new Reply(202, ""),
        message -> {
          require(message.path("type").asText().equals("message"), "Summary or Text is required.");
          JsonNode attachment = message.at("/attachments/0");
          JsonNode card = attachment.path("content");
          require(
              attachment
                      .path("contentType")
                      .asText()
                      .equals("application/vnd.microsoft.card.adaptive")
                  && card.path("type").asText().equals("AdaptiveCard")
                  && card.path("version").asText().equals("1.2")
                  && !card.path("body").isEmpty(),
              "Not an Adaptive Card");
          for (JsonNode block : card.path("body")) {
            require(block.path("type").asText().equals("RichTextBlock"), "Unknown element");
            for (JsonNode run : block.path("inlines")) {
              require(
                  run.path("type").asText().equals("TextRun") && run.path("text").isTextual(),
                  "Bad run");
              if (run.has("selectAction")) {
                require(
                    run.at("/selectAction/type").asText().equals("Action.OpenUrl"), "Bad action");
                require(URI.create(run.at("/selectAction/url").asText()).isAbsolute(), "Bad URL");
              }
            }
          }
        });
  }

  /** From PagerDuty's "Send an Alert Event", and its OpenAPI schema of the Events API v2. */
  static Reply pagerDuty(Post post) {
    return judge(
        post,
        new Reply(202, "{\"status\":\"success\",\"message\":\"Event processed\"}"),
        event -> {
          require(event.path("routing_key").asText().equals(ROUTING_KEY), "Invalid routing key");
          String action = event.path("event_action").asText();
          require(
              Set.of("trigger", "acknowledge", "resolve").contains(action), "Invalid event_action");
          require(event.path("dedup_key").asText().length() <= 255, "dedup_key is too long");
          if (!action.equals("trigger")) {
            require(event.hasNonNull("dedup_key"), "dedup_key is missing");
            return;
          }
          JsonNode payload = event.path("payload");
          String summary = payload.path("summary").asText();
          require(!summary.isBlank() && summary.length() <= 1024, "Invalid summary");
          require(!payload.path("source").asText().isBlank(), "source is missing");
          require(
              Set.of("critical", "error", "warning", "info")
                  .contains(payload.path("severity").asText()),
              "Invalid severity");
          require(
              !payload.has("custom_details") || payload.get("custom_details").isObject(),
              "Invalid details");
          require(
              !payload.has("timestamp")
                  || OffsetDateTime.parse(payload.get("timestamp").asText()).getYear() < 10_000,
              "Invalid timestamp");
          event.path("links").forEach(link -> require(link.has("href"), "href is missing"));
        });
  }

  /** The class, source and severity of each alert that the events so far leave open. */
  static List<String> openInPagerDuty(Service pagerDuty) {
    Map<String, String> open = new HashMap<>();
    for (Post post : pagerDuty.taken) {
      JsonNode event = post.json();
      JsonNode payload = event.path("payload");
      String key = event.path("dedup_key").asText();
      if (event.path("event_action").asText().equals("trigger")) {
        // A second trigger only adds to the log of the alert that is open.
        open.putIfAbsent(
            key,
            String.join(
                ", ",
                payload.path("class").asText(),
                payload.path("source").asText(),
                payload.path("severity").asText()));
      } else {
        open.remove(key);
      }
    }
    return List.copyOf(open.values());
  }

  private static Reply judge(Post post, Reply success, Consumer<JsonNode> rules) {
    try {
      require(post.contentType().startsWith("application/json"), "invalid_payload");
      rules.accept(post.json());
      return success;
    } catch (RuntimeException e) {
      return new Reply(400, e.getMessage());
    }
  }

  private static void require(boolean holds, String complaint) {
    if (!holds) {
      throw new IllegalArgumentException(complaint);
    }
  }
}
