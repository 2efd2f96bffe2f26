package dev.tufa.connectors.mqtt;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.hivemq.client.mqtt.datatypes.MqttTopic;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.notice.Template;
import dev.tufa.connectors.worker.Refusal;
import dev.tufa.formats.text.Settings;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A sink's topic, filled in for each notice. A value stays within its level: whatever would begin
 * another, be a wildcard, reach the broker's own topics or make it hang up is percent-encoded.
 */
final class TopicTemplate {
  private static final String UNFIT_CHARS = "+#\\p{Cc}\\p{Cs}\\p{IsNoncharacter_Code_Point}";
  private static final Pattern UNFIT = Pattern.compile("[" + UNFIT_CHARS + "]");
  private static final Pattern ESCAPED = Pattern.compile("^\\$|[%/" + UNFIT_CHARS + "]");
  private static final HexFormat PERCENT = HexFormat.of().withPrefix("%").withUpperCase();
  private static final String OPTION = "topic";

  private final String text;
  private final Template template;

  TopicTemplate(Settings options, List<String> names) {
    text = options.required(OPTION);
    template = new Template(text, names, expected -> options.invalid(OPTION, expected));
    Map<String, JsonNode> all =
        names.stream()
            .collect(
                toMap(
                    name -> name.toLowerCase(Locale.ROOT),
                    name -> TextNode.valueOf("x"),
                    (a, b) -> a));
    if (UNFIT
        .matcher(
            template.fill(all, TopicTemplate::spell)
                + template.fill(Map.of(), TopicTemplate::spell))
        .find()) {
      throw options.invalid(OPTION, "a topic without wildcards, such as 'alerts/{{name}}'");
    }
  }

  private static String spell(JsonNode value, CharSequence before) {
    return ESCAPED
        .matcher(Template.plain(value))
        .replaceAll(found -> PERCENT.formatHex(found.group().getBytes(StandardCharsets.UTF_8)));
  }

  MqttTopic of(Notice notice) throws Refusal.OfContent {
    try {
      return MqttTopic.of(
          text.contains("{{") ? template.fill(notice.values(), TopicTemplate::spell) : text);
    } catch (IllegalArgumentException e) {
      throw new Refusal.OfContent("This row's topic is not valid: " + e.getMessage());
    }
  }

  @Override
  public String toString() {
    return text;
  }
}
