package dev.tufa.formats.metrics;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns OTLP's attributes into labels. A value that is no string becomes its JSON. */
final class OtlpAttributes {
  private static final int MAX_DEPTH = 16;
  private static final int MAX_ATTRIBUTES = 256;
  private static final int VALUE_BYTES = 32;
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private final Room room;

  OtlpAttributes(Room room) {
    this.room = room;
  }

  /** By the keys as they were sent. */
  SortedMap<String, String> read(@Nullable OtlpMessage owner, OtlpField field)
      throws IOException, Malformed {
    SortedMap<String, String> attributes = new TreeMap<>();
    if (owner != null) {
      owner.forEach(
          field,
          pair -> {
            JsonNode value = value(pair.message(OtlpField.VALUE), 0);
            attributes.put(pair.text(OtlpField.KEY), text(value));
            if (attributes.size() > MAX_ATTRIBUTES) {
              throw new Malformed("There are over " + MAX_ATTRIBUTES + " attributes.");
            }
          });
    }
    return attributes;
  }

  /** Keys that come to the same name have their values joined. */
  static SortedMap<String, String> labels(String prefix, SortedMap<String, String> attributes) {
    SortedMap<String, String> labels = new TreeMap<>();
    attributes.forEach(
        (key, value) -> {
          if (!key.isEmpty() && !value.isEmpty()) {
            labels.merge(OtlpNames.label(prefix + key), value, (first, next) -> first + ";" + next);
          }
        });
    return labels;
  }

  private static String text(JsonNode value) {
    if (value.isDouble()) {
      return OtlpNames.number(value.doubleValue());
    }
    return value.isContainerNode() ? value.toString() : value.isNull() ? "" : value.asText();
  }

  private JsonNode value(@Nullable OtlpMessage any, int depth) throws IOException, Malformed {
    room.take(VALUE_BYTES);
    if (depth > MAX_DEPTH) {
      throw new Malformed("An attribute is nested over " + MAX_DEPTH + " deep.");
    } else if (any == null) {
      return JSON.nullNode();
    } else if (any.has(OtlpField.STRING_VALUE)) {
      return JSON.textNode(any.text(OtlpField.STRING_VALUE));
    } else if (any.has(OtlpField.INT_VALUE)) {
      return JSON.numberNode(any.integer(OtlpField.INT_VALUE));
    } else if (any.has(OtlpField.BOOL_VALUE)) {
      return JSON.booleanNode(any.integer(OtlpField.BOOL_VALUE) != 0);
    } else if (any.has(OtlpField.DOUBLE_VALUE)) {
      return JSON.numberNode(any.real(OtlpField.DOUBLE_VALUE));
    }
    OtlpMessage items = any.message(OtlpField.ARRAY_VALUE);
    if (items != null) {
      ArrayNode array = JSON.arrayNode();
      items.forEach(OtlpField.VALUES, item -> array.add(value(item, depth + 1)));
      return array;
    }
    OtlpMessage pairs = any.message(OtlpField.KVLIST_VALUE);
    if (pairs != null) {
      ObjectNode object = JSON.objectNode();
      pairs.forEach(
          OtlpField.VALUES,
          pair ->
              object.set(
                  pair.text(OtlpField.KEY), value(pair.message(OtlpField.VALUE), depth + 1)));
      return object;
    }
    return JSON.textNode(any.base64(OtlpField.BYTES_VALUE));
  }
}
