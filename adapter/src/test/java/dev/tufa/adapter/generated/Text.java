package dev.tufa.adapter.generated;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/** A piece of SQL, as each engine is to be told it. */
record Text(String tufa, String duckDb) {
  static final Text NONE = of("");

  /** Fills each {@code %s}. A template that differs gives DuckDB's form after {@code " ~ "}. */
  static Text of(String template, Object... parts) {
    String[] forms = template.split(" ~ ", -1);
    return new Text(
        forms[0].formatted(
            Stream.of(parts).map(part -> part instanceof Text text ? text.tufa : part).toArray()),
        forms[forms.length - 1].formatted(
            Stream.of(parts)
                .map(part -> part instanceof Text text ? text.duckDb : part)
                .toArray()));
  }

  /** A name, which only DuckDB needs in quotes. */
  static Text name(String name) {
    return new Text(name, '"' + name + '"');
  }

  /** The items with commas between, after the keyword; nothing if there are none. */
  static Text clause(String keyword, List<Text> items) {
    return items.isEmpty()
        ? NONE
        : new Text(
            items.stream().map(Text::tufa).collect(joining(", ", keyword, "")),
            items.stream().map(Text::duckDb).collect(joining(", ", keyword, "")));
  }

  static Text list(List<Text> items) {
    return clause("", items);
  }
}
