package dev.tufa.formats.text;

import dev.tufa.streaming.batch.Schema;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where rows and columns lie in nested JSON: the options {@code rows} and {@code path.COLUMN}.
 *
 * @param columns by the column's position; one that is absent goes by its name
 */
record JsonLayout(JsonPath rows, Map<Integer, JsonPath> columns) {
  private static final String PREFIX = "path.";

  /** Null if the options have no path. */
  static @Nullable JsonLayout of(Schema schema, Settings options) {
    String example = "a path from $, such as '$.readings[*]'";
    JsonPath given = options.parsed("rows", example, JsonPath::parse);
    JsonPath rows = given == null ? JsonPath.MESSAGE : given;
    if (rows.start() != JsonPath.Start.MESSAGE) {
      throw options.invalid("rows", example);
    }
    Map<Integer, JsonPath> columns = new HashMap<>();
    options
        .withPrefix(PREFIX)
        .forEach(
            (name, text) -> {
              if (schema.indexOf(name) < 0) {
                throw options.invalid(
                    PREFIX + name,
                    "named after one of the columns " + String.join(", ", schema.names()));
              }
              columns.put(schema.indexOf(name), column(options, PREFIX + name, text, rows));
            });
    return given == null && columns.isEmpty() ? null : new JsonLayout(rows, Map.copyOf(columns));
  }

  private static JsonPath column(Settings options, String option, String text, JsonPath rows) {
    JsonPath path;
    try {
      path = JsonPath.parse(text);
    } catch (IllegalArgumentException e) {
      throw options.invalid(option, "a path such as '$.ENERGY.Power', '@.value' or '@key'");
    }
    if (path.hasWildcard()) {
      throw options.invalid(
          option, "a path to one value. For a row of each item, give rows = '$.readings[*]'");
    } else if (path.levelsUp() > rows.steps().size()
        || (path.start() == JsonPath.Start.KEY && rows.steps().isEmpty())) {
      throw options.invalid(option, "inside the message. The option rows says what @ is");
    }
    return path;
  }

  /** Whether the paths go into an array at the top, which is otherwise a list of messages. */
  boolean readsArrays() {
    return Stream.concat(Stream.of(rows), columns.values().stream())
        .filter(path -> path.start() == JsonPath.Start.MESSAGE || rows.steps().isEmpty())
        .anyMatch(path -> !path.steps().isEmpty() && path.steps().get(0).name() == null);
  }
}
