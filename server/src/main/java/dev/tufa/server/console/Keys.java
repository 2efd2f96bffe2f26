package dev.tufa.server.console;

import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A key is the text of each of its columns' values, by the column's name. */
final class Keys {
  private Keys() {}

  static @Nullable String text(DataType type, @Nullable Object stored) {
    return stored == null ? null : Values.format(type, stored);
  }

  /** Compares each column as it is, so that column files can skip the other keys. */
  static String condition(Relation relation, Map<String, @Nullable String> key) {
    List<String> terms = new ArrayList<>();
    key.forEach(
        (name, text) -> {
          Column column = Outline.column(relation, name);
          terms.add(
              SqlText.name(column.name())
                  + (text == null ? " IS NULL" : " = " + literal(column.type(), text)));
        });
    return terms.isEmpty() ? "TRUE" : String.join(" AND ", terms);
  }

  private static String literal(DataType type, String text) {
    return type.kind() == DataType.Kind.VARCHAR
        ? SqlText.string(text)
        : "CAST(%s AS %s)".formatted(SqlText.string(text), type);
  }

  /** Whether a text has every word of a search, in any letter case. */
  static Predicate<String> search(String words) {
    List<String> parts = List.of(words.strip().toLowerCase(Locale.ROOT).split("\\s+", -1));
    return text -> parts.stream().allMatch(text.toLowerCase(Locale.ROOT)::contains);
  }
}
