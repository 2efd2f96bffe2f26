package dev.tufa.formats.text;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Picks rows out of a nested message, by a {@link JsonLayout}. A column with no path takes the
 * member of its name: the row's own, or else the nearest plain value of that name around it. Not
 * thread-safe.
 */
final class JsonPicker {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private final Schema schema;
  private final JsonLayout layout;
  private final ToIntFunction<String> columnOf;
  private final @Nullable JsonPath[] paths;
  private final boolean readsArrays;
  private final Cells cells = new Cells();

  /** The values from the message down to the row. */
  private final JsonNode[] way;

  // Of the message being read.
  private Consumer<Cells> taker = row -> {};
  private boolean hasAnswer;
  private long chars;

  JsonPicker(Schema schema, JsonLayout layout, ToIntFunction<String> columnOf) {
    this.schema = schema;
    this.layout = layout;
    this.columnOf = columnOf;
    readsArrays = layout.readsArrays();
    paths = new JsonPath[schema.size()];
    layout.columns().forEach((column, path) -> paths[column] = path);
    way = new JsonNode[layout.rows().steps().size() + 1];
  }

  /** The next message, or null at the end. */
  @Nullable JsonNode next(JsonParser json) throws IOException {
    boolean found = readsArrays ? json.nextToken() != null : JsonCells.moveToRow(json);
    return found ? JSON.readTree(json) : null;
  }

  /** Throws if the message has nothing that the layout looks for. */
  void pick(JsonNode message, Consumer<Cells> rows) {
    taker = rows;
    hasAnswer = false;
    chars = 0;
    descend(0, "", message, new JsonNode[schema.size()]);
    if (!hasAnswer) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "The paths find none of the columns " + String.join(", ", schema.names()) + ".");
    }
  }

  private void descend(int level, String key, JsonNode node, @Nullable JsonNode[] outer) {
    way[level] = node;
    boolean isRow = level == way.length - 1;
    @Nullable JsonNode[] named = outer;
    for (Map.Entry<String, JsonNode> member : node.properties()) {
      int column = columnOf.applyAsInt(member.getKey());
      if (column >= 0 && paths[column] == null && (isRow || member.getValue().isValueNode())) {
        named = named == outer ? outer.clone() : named;
        named[column] = member.getValue();
      }
    }
    if (isRow) {
      offerRow(key, named, named != outer);
      return;
    }
    JsonPath.Step step = layout.rows().steps().get(level);
    if (!step.isWildcard()) {
      JsonNode next = step.from(node);
      if (next != null) {
        descend(level + 1, step.name() != null ? step.name() : "" + step.index(), next, named);
      }
      return;
    }
    hasAnswer |= node.isContainerNode() && node.isEmpty(); // No readings, and nothing wrong.
    for (int i = 0; node.isArray() && i < node.size(); i++) {
      descend(level + 1, Integer.toString(i), node.get(i), named);
    }
    for (Map.Entry<String, JsonNode> member : node.properties()) {
      descend(level + 1, member.getKey(), member.getValue(), named);
    }
  }

  /** A value that gives no column anything, such as a unit beside the sensors, is no row. */
  private void offerRow(String key, @Nullable JsonNode[] named, boolean namesColumn) {
    @Nullable JsonNode[] values = named.clone();
    boolean isRow = namesColumn;
    for (int column = 0; column < values.length; column++) {
      JsonPath path = paths[column];
      if (path != null) {
        int level = path.start() == JsonPath.Start.MESSAGE ? 0 : way.length - 1 - path.levelsUp();
        boolean isKey = path.start() == JsonPath.Start.KEY;
        values[column] = isKey ? TextNode.valueOf(key) : path.follow(way[level]);
        isRow |= values[column] != null && !isKey && level == way.length - 1;
      }
    }
    if (isRow) {
      hasAnswer = true;
      cells.clear();
      for (int column = 0; column < values.length; column++) {
        set(column, values[column]);
      }
      taker.accept(cells);
    }
  }

  private void set(int column, @Nullable JsonNode value) {
    if (value == null || value.isNull()) {
      return;
    }
    char[] text = (value.isContainerNode() ? value.toString() : value.asText()).toCharArray();
    chars += text.length;
    if (chars > Cells.MAX_RECORD_CHARS) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "The message's rows have over %d characters. The rest are left out."
              .formatted(Cells.MAX_RECORD_CHARS));
    }
    boolean isLiteral = value.isNumber() || value.isBoolean();
    cells.set(column, text, 0, text.length, isLiteral ? Cells.Form.LITERAL : Cells.Form.STRING);
  }
}
