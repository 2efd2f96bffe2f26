package dev.tufa.formats.text;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DataType.Kind;
import dev.tufa.streaming.batch.Values;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Single stored values of any type, to and from JSON. */
public final class JsonValues {
  private JsonValues() {}

  /** Loaded only when a nested value is read, because a mapper is slow to start. */
  private static final class Trees {
    static final ObjectMapper MAPPER =
        new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private Trees() {}
  }

  /** Writes a value. NaN and the infinities, which JSON has no numbers for, become strings. */
  public static void write(JsonGenerator json, DataType type, @Nullable Object stored)
      throws IOException {
    if (stored == null) {
      json.writeNull();
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> json.writeBoolean((Long) stored != 0);
      case TINYINT, SMALLINT, INTEGER, BIGINT, INTERVAL_MILLIS, INTERVAL_MONTHS ->
          json.writeNumber((Long) stored);
      case REAL -> json.writeNumber(((Double) stored).floatValue());
      case DOUBLE -> json.writeNumber((Double) stored);
      case DECIMAL -> json.writeNumber(((BigDecimal) stored).toPlainString());
      case TIMESTAMP -> json.writeString(TimestampText.iso().format((Long) stored));
      case ARRAY -> {
        json.writeStartArray();
        for (Object item : (List<?>) stored) {
          write(json, type.element(), item);
        }
        json.writeEndArray();
      }
      case ROW -> {
        json.writeStartObject();
        for (int i = 0; i < type.fields().size(); i++) {
          Column field = type.fields().get(i);
          json.writeFieldName(field.name());
          write(json, field.type(), ((List<?>) stored).get(i));
        }
        json.writeEndObject();
      }
      default -> json.writeString(Values.format(type, stored));
    }
  }

  public static String text(DataType type, Object stored) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JsonCells.FACTORY.createGenerator(text)) {
      write(json, type, stored);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  /** The stored form of an ARRAY or ROW that is written as JSON. */
  static @Nullable Object read(DataType type, String text) throws JsonProcessingException {
    return store(type, Trees.MAPPER.readTree(text));
  }

  private static @Nullable Object store(DataType type, JsonNode node) {
    if (node.isNull() || node.isMissingNode()) {
      return null;
    }
    List<@Nullable Object> items = new ArrayList<>();
    if (type.kind() == Kind.ARRAY && node.isArray()) {
      node.forEach(item -> items.add(store(type.element(), item)));
    } else if (type.kind() == Kind.ROW && node.isObject()) {
      type.fields().forEach(field -> items.add(store(field.type(), node.path(field.name()))));
    } else {
      return Values.store(type, node.isContainerNode() ? node.toString() : node.asText());
    }
    return items;
  }
}
