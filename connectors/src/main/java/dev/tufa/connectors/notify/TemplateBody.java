package dev.tufa.connectors.notify;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.xml.XmlEscapers;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.notice.Template;
import dev.tufa.connectors.sink.SinkSetup;
import dev.tufa.formats.text.Settings;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The option {@code body}, with each value escaped for the type of its content. */
final class TemplateBody implements Body {
  static final String OPTION = "body";

  private final ChartLinks links;
  private final Template template;
  private final Template.Spelling spelling;

  TemplateBody(SinkSetup setup, String contentType) {
    links = new ChartLinks(setup.console());
    Settings options = setup.options();
    List<String> names =
        Stream.concat(setup.subject().names().stream(), Stream.of("message", "link", "id"))
            .distinct()
            .toList();
    template =
        new Template(
            options.text(OPTION, ""), names, expected -> options.invalid(OPTION, expected));
    String type = contentType.toLowerCase(Locale.ROOT);
    if (type.contains("json")) {
      spelling = TemplateBody::json;
      requireJson(names, options);
    } else if (type.contains("x-www-form-urlencoded")) {
      spelling =
          (value, before) -> URLEncoder.encode(Template.plain(value), StandardCharsets.UTF_8);
    } else if (type.contains("xml") || type.contains("html")) {
      spelling = (value, before) -> XmlEscapers.xmlAttributeEscaper().escape(Template.plain(value));
    } else if (type.startsWith("text/plain")) {
      spelling = (value, before) -> Template.plain(value);
    } else {
      throw options.invalid(
          "header.Content-Type", "JSON, XML, a form or plain text, so that values can be escaped");
    }
  }

  /** Tries the template for a raise and for a clear, with a text for each value. */
  private void requireJson(List<String> names, Settings options) {
    ObjectMapper parser = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    for (boolean raised : new boolean[] {true, false}) {
      Map<String, JsonNode> values = new HashMap<>();
      names.forEach(name -> values.put(name.toLowerCase(Locale.ROOT), TextNode.valueOf("x")));
      values.put("raised", BooleanNode.valueOf(raised));
      values.put("cleared", BooleanNode.valueOf(!raised));
      try {
        parser.readTree(template.fill(values, spelling));
      } catch (JsonProcessingException e) {
        throw options.invalid(
            OPTION,
            "JSON once it is filled in, unless 'header.Content-Type', or for MQTT format, says otherwise. It goes wrong"
                + " near character "
                + e.getLocation().getCharOffset());
      }
    }
  }

  /** Between quotes a value is part of that string. Elsewhere it is one JSON value. */
  private static String json(JsonNode value, CharSequence before) {
    boolean quoted = false;
    for (int i = 0; i < before.length(); i += before.charAt(i) == '\\' ? 2 : 1) {
      quoted ^= before.charAt(i) == '"';
    }
    if (quoted) {
      return new String(JsonStringEncoder.getInstance().quoteAsString(Template.plain(value)));
    }
    return value.isMissingNode() ? "null" : value.toString();
  }

  @Override
  public Channel.Receiver receiver() {
    return Channel.Receiver.INCIDENTS;
  }

  @Override
  public String text(Notice notice) {
    Map<String, JsonNode> values = notice.values();
    String link = links.of(notice);
    values.putIfAbsent("message", TextNode.valueOf(notice.message()));
    values.putIfAbsent("link", link == null ? NullNode.getInstance() : TextNode.valueOf(link));
    values.putIfAbsent("id", TextNode.valueOf(notice.incidentId()));
    return template.fill(values, spelling);
  }
}
