package dev.tufa.formats.text;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.io.StringWriter;
import java.util.function.ToIntFunction;

/** Reads the members of JSON objects as fields. A nested value becomes its JSON text. */
final class JsonCells {
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(100)
                  .maxStringLength(Cells.MAX_RECORD_CHARS)
                  .build())
          .build();

  private static final int REMEMBERED_MEMBERS = 256;

  final Cells cells = new Cells();
  private final ToIntFunction<String> fields;

  // Objects mostly have their members in one order, so each position remembers its last name.
  private final String[] lastNames = new String[REMEMBERED_MEMBERS];
  private final int[] lastFields = new int[REMEMBERED_MEMBERS];

  /** {@code fields} gives a member's field, or -1 to pass it over. */
  JsonCells(ToIntFunction<String> fields) {
    this.fields = fields;
  }

  /** Moves to the next row's first token, into and out of an array of rows. False at the end. */
  static boolean moveToRow(JsonParser json) throws IOException {
    JsonToken token = json.nextToken();
    while (token == JsonToken.END_ARRAY
        || (token == JsonToken.START_ARRAY && json.getParsingContext().getNestingDepth() == 1)) {
      token = json.nextToken();
    }
    return token != null;
  }

  /** Reads the object whose first token is the parser's current one. */
  Cells read(JsonParser json) throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE, "A row must be a JSON object, such as {\"temp\": 61.5}.");
    }
    cells.clear();
    int position = 0;
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      int slot = position++ % REMEMBERED_MEMBERS;
      if (!name.equals(lastNames[slot])) {
        lastFields[slot] = fields.applyAsInt(name);
        lastNames[slot] = name;
      }
      int field = lastFields[slot];
      JsonToken value = json.nextToken();
      if (field < 0) {
        json.skipChildren();
      } else if (cells.form(field) != Cells.Form.ABSENT) {
        throw new TufaException(
            ErrorCode.INVALID_VALUE, "The object has two values for '%s'.".formatted(name));
      } else if (value.isStructStart()) {
        char[] text = nestedText(json).toCharArray();
        cells.set(field, text, 0, text.length, Cells.Form.STRING);
      } else if (value == JsonToken.VALUE_NULL) {
        cells.set(field, cells.text, 0, 0, Cells.Form.LITERAL);
      } else {
        cells.set(
            field,
            json.getTextCharacters(),
            json.getTextOffset(),
            json.getTextLength(),
            value == JsonToken.VALUE_STRING ? Cells.Form.STRING : Cells.Form.LITERAL);
      }
    }
    return cells;
  }

  private static String nestedText(JsonParser json) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator copy = FACTORY.createGenerator(text)) {
      copy.copyCurrentStructure(json);
    }
    return text.toString();
  }

  /** Why the parser gave up, without its advice to programmers. */
  static TufaException failure(JsonProcessingException e) {
    String cause =
        e.getOriginalMessage()
            .replaceFirst(
                "(?s)(,? from `| \\(start marker| \\(for \\w+ starting|: enable `| \\((not recognized|consider enabling)).*",
                "");
    return e instanceof StreamConstraintsException
        ? new TufaException(ErrorCode.LIMIT_EXCEEDED, "The JSON is too large: " + cause + ").", e)
        : new TufaException(ErrorCode.INVALID_VALUE, "Invalid JSON: " + cause + ".", e);
  }
}
