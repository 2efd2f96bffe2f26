package dev.tufa.connectors.source;

import com.google.common.base.Splitter;
import dev.tufa.formats.text.MessageDecoder;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A pattern for topics or keys whose levels name columns, as in {@code plant/{line}/{pump}}. As in
 * MQTT, {@code +} is any one level and {@code #} all the rest.
 */
public final class NameParts {
  private static final Splitter LEVELS = Splitter.on('/');

  private final Schema schema;

  /** With + in place of each column. */
  private final List<String> levels = new ArrayList<>();

  /** By level, its column or -1. */
  private final int[] columns;

  private final long named;

  NameParts(String pattern, Schema schema) {
    this.schema = schema;
    List<String> written = LEVELS.splitToList(pattern);
    columns = new int[written.size()];
    for (String level : written) {
      int column =
          level.startsWith("{") && level.endsWith("}")
              ? schema.indexOf(level.substring(1, level.length() - 1))
              : -1;
      columns[levels.size()] = column;
      levels.add(column < 0 ? level : "+");
    }
    named = Arrays.stream(columns).filter(column -> column >= 0).count();
  }

  /** Refuses braces that name no column, and a column that is named twice. */
  public void check(Settings options, String option) {
    if (levels.stream().anyMatch(level -> level.contains("{"))
        || Arrays.stream(columns).filter(column -> column >= 0).distinct().count() < named) {
      throw options.invalid(
          option,
          "like 'plant/{line}/+', where braces make up a whole level and hold one of the columns %s, each once"
              .formatted(String.join(", ", schema.names())));
    }
  }

  /** The pattern as MQTT's filter. */
  public String filter() {
    return String.join("/", levels);
  }

  public boolean hasColumns() {
    return named > 0;
  }

  /** Gives the name's parts to the next rows that leave them empty. False if it does not match. */
  public boolean fill(MessageDecoder decoder, String name) {
    List<String> parts = LEVELS.limit(levels.size() + 1).splitToList(name);
    for (int i = 0; i < levels.size(); i++) {
      String level = levels.get(i);
      if (level.equals("#")) {
        return true;
      } else if (i == parts.size() || !(level.equals("+") || level.equals(parts.get(i)))) {
        return false;
      } else if (columns[i] >= 0) {
        decoder.setFallback(columns[i], parts.get(i));
      }
    }
    return parts.size() == levels.size();
  }
}
