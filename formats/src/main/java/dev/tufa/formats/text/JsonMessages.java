package dev.tufa.formats.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes JSON objects, alone, in lines or in an array. After broken JSON it goes on at the next
 * line.
 */
final class JsonMessages extends MessageDecoder {
  private final int[] fields;
  private final RowDecoder decoder;
  private final JsonCells objects = new JsonCells(this::columnOf);
  private final FlatJson flatObjects = new FlatJson(this::columnOf);
  private final @Nullable JsonPicker picker;

  /** Where the object being read starts, or the space before it. */
  private int start;

  /** Whether the object before it was an item of an array, whose bracket may come next. */
  private boolean followsItem;

  JsonMessages(Schema schema, Dialect dialect, @Nullable JsonLayout layout) {
    super(schema);
    picker = layout == null ? null : new JsonPicker(schema, layout, this::columnOf);
    fields = IntStream.range(0, schema.size()).toArray();
    decoder = new RowDecoder(schema, fields, dialect);
  }

  @Override
  void decodeRows(byte[] bytes, int from, int to, BatchBuilder rows, Rejections rejections) {
    start = from;
    while (start < to) {
      followsItem = false;
      try {
        if (picker != null) {
          decodeNested(picker, bytes, to, rows, rejections);
          return;
        }
        decodeFlatObjects(bytes, to, rows, rejections);
        if (start < to) {
          decodeObjects(bytes, to, rows, rejections);
        }
        return;
      } catch (JsonProcessingException e) {
        rejectLine(bytes, to, rejections, JsonCells.failure(e));
      } catch (TufaException e) {
        rejectLine(bytes, to, rejections, e);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private void decodeObjects(byte[] bytes, int to, BatchBuilder rows, Rejections rejections)
      throws IOException {
    int base = start;
    try (JsonParser json = JsonCells.FACTORY.createParser(bytes, base, to - base)) {
      while (JsonCells.moveToRow(json)) {
        Cells cells = objects.read(json);
        followsItem = json.getParsingContext().inArray();
        take(cells, bytes, base + (int) json.currentLocation().getByteOffset(), rows, rejections);
      }
    }
  }

  private void decodeNested(
      JsonPicker picker, byte[] bytes, int to, BatchBuilder rows, Rejections rejections)
      throws IOException {
    int base = start;
    try (JsonParser json = JsonCells.FACTORY.createParser(bytes, base, to - base)) {
      for (JsonNode message = picker.next(json); message != null; message = picker.next(json)) {
        followsItem = json.getParsingContext().inArray();
        int end = Math.min(to, base + (int) json.currentLocation().getByteOffset());
        skip(bytes, end, " \t\r\n,");
        try {
          picker.pick(
              message,
              cells -> {
                try {
                  addRow(cells, fields, decoder, rows);
                } catch (TufaException e) {
                  rejections.reject(excerpt(bytes, start, end), e.getMessage());
                }
              });
        } catch (TufaException e) {
          rejections.reject(excerpt(bytes, start, end), e.getMessage());
        }
        start = end;
      }
    }
  }

  private void decodeFlatObjects(byte[] bytes, int to, BatchBuilder rows, Rejections rejections) {
    for (start = FlatJson.skipSpace(bytes, start, to);
        start < to;
        start = FlatJson.skipSpace(bytes, start, to)) {
      int end = flatObjects.read(bytes, start, to);
      if (end == FlatJson.UNUSUAL) {
        return;
      }
      take(flatObjects.cells, bytes, end, rows, rejections);
    }
  }

  /** Adds or rejects the object that ends at {@code end}. */
  private void take(Cells cells, byte[] bytes, int end, BatchBuilder rows, Rejections rejections) {
    try {
      if (cells.count() == 0) {
        throw new TufaException(
            ErrorCode.INVALID_VALUE,
            "The object has none of the columns " + String.join(", ", schema.names()) + ".");
      }
      addRow(cells, fields, decoder, rows);
    } catch (TufaException e) {
      skip(bytes, end, " \t\r\n,[]");
      rejections.reject(excerpt(bytes, start, end), e.getMessage());
    }
    start = end;
  }

  private void skip(byte[] bytes, int to, String characters) {
    while (start < to && characters.indexOf(bytes[start]) >= 0) {
      start++;
    }
  }

  private void rejectLine(byte[] bytes, int to, Rejections rejections, TufaException cause) {
    skip(bytes, to, " \t\r\n");
    if (followsItem && start < to && bytes[start] == ']') {
      start++;
      skip(bytes, to, " \t\r\n");
    }
    int end = lineEnd(bytes, start, to);
    rejections.reject(excerpt(bytes, start, end), cause.getMessage());
    start = end + 1;
  }
}
