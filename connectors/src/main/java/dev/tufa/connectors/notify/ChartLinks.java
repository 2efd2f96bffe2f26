package dev.tufa.connectors.notify;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tufa.adapter.notice.Notice;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * Links from a notice into the console.
 *
 * @param console where people reach it; null if that is not known, and then there are no links
 */
public record ChartLinks(@Nullable URI console) {
  /** Ten of them fit a chat message. */
  private static final int MOST_CHARS = 600;

  public @Nullable String of(Notice notice) {
    if (console == null) {
      return null;
    }
    String home = console.toASCIIString().replaceFirst("/*$", "/");
    if (notice.stream() == null) {
      return home;
    }
    ObjectNode key = JsonNodeFactory.instance.objectNode();
    notice.keys().forEach(key::put);
    String stream = home + "#chart?stream=" + encoded(notice.stream());
    String chart = stream + "&key=" + encoded(key.toString());
    return chart.length() <= MOST_CHARS ? chart : stream;
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8);
  }
}
