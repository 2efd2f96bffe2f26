package dev.tufa.formats.metrics;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** An object of OTLP's JSON, in which a number may be written as a string. */
record OtlpJson(JsonNode object) implements OtlpMessage {
  private static final int TOKEN_BYTES = 32;
  private static final JsonMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(100).build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  /** The tree is much larger than the text, so its tokens are counted before it is made. */
  static OtlpJson parse(byte[] body, Room room) throws IOException {
    try (JsonParser tokens = JSON.createParser(body)) {
      while (tokens.nextToken() != null) {
        room.take(TOKEN_BYTES);
      }
    }
    return of(JSON.readTree(body), "The request");
  }

  private static OtlpJson of(JsonNode node, String what) throws IOException {
    if (!node.isObject()) {
      throw new IOException(what + " must be an object");
    }
    return new OtlpJson(node);
  }

  private @Nullable JsonNode find(OtlpField field) {
    JsonNode node = object.get(object.has(field.jsonName) ? field.jsonName : field.protoName);
    return node == null || node.isNull() ? null : node;
  }

  private JsonNode array(OtlpField field) throws IOException {
    JsonNode node = find(field);
    if (node != null && !node.isArray()) {
      throw wrongType(field, "an array");
    }
    return node == null ? JSON.createArrayNode() : node;
  }

  private static IOException wrongType(OtlpField field, String expected) {
    return new IOException(field.jsonName + " must be " + expected);
  }

  @Override
  public boolean has(OtlpField field) {
    return find(field) != null;
  }

  @Override
  public @Nullable OtlpMessage message(OtlpField field) throws IOException {
    JsonNode node = find(field);
    return node == null ? null : of(node, field.jsonName);
  }

  @Override
  public void forEach(OtlpField field, Visitor visitor) throws IOException, Malformed {
    for (JsonNode item : array(field)) {
      visitor.visit(of(item, field.jsonName));
    }
  }

  @Override
  public String text(OtlpField field) throws IOException {
    JsonNode node = find(field);
    if (node != null && !node.isTextual()) {
      throw wrongType(field, "a string");
    }
    return node == null ? "" : node.textValue();
  }

  @Override
  public String base64(OtlpField field) throws IOException {
    return text(field);
  }

  @Override
  public long integer(OtlpField field) throws IOException {
    JsonNode node = find(field);
    return node == null ? 0 : integer(node, field);
  }

  private static long integer(JsonNode node, OtlpField field) throws IOException {
    if (node.isNumber() && node.canConvertToExactIntegral() && node.canConvertToLong()) {
      return node.longValue();
    }
    String text = node.asText();
    try {
      return switch (text) {
        case "false", "AGGREGATION_TEMPORALITY_UNSPECIFIED" -> 0;
        case "true", "AGGREGATION_TEMPORALITY_DELTA" -> 1;
        case "AGGREGATION_TEMPORALITY_CUMULATIVE" -> 2;
        default -> Long.parseLong(text);
      };
    } catch (NumberFormatException e) {
      throw wrongType(field, "a whole number");
    }
  }

  @Override
  public double real(OtlpField field) throws IOException {
    JsonNode node = find(field);
    return node == null ? 0 : real(node, field);
  }

  private static double real(JsonNode node, OtlpField field) throws IOException {
    try {
      return node.isNumber() ? node.doubleValue() : Double.parseDouble(node.asText());
    } catch (NumberFormatException e) {
      throw wrongType(field, "a number");
    }
  }

  @Override
  public long[] integers(OtlpField field) throws IOException {
    JsonNode items = array(field);
    long[] all = new long[items.size()];
    for (int i = 0; i < all.length; i++) {
      all[i] = integer(items.get(i), field);
    }
    return all;
  }

  @Override
  public double[] reals(OtlpField field) throws IOException {
    JsonNode items = array(field);
    double[] all = new double[items.size()];
    for (int i = 0; i < all.length; i++) {
      all[i] = real(items.get(i), field);
    }
    return all;
  }
}
