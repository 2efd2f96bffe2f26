package dev.tufa.adapter.generated;

import java.util.List;
import java.util.stream.Stream;

/**
 * What an expression may name.
 *
 * @param arrival columns that tell all rows apart and rise as they arrive, where there are such
 * @param time the stream's time, where the rows are the stream's own
 */
record Scope(List<Column> columns, List<Text> arrival, Text time) {
  static final Scope EMPTY = new Scope(List.of());

  record Column(String name, Type type, Text text) {
    Column(String name, Type type) {
      this(name, type, Text.name(name));
    }
  }

  Scope(List<Column> columns) {
    this(columns, List.of(), null);
  }

  List<Text> of(Type type) {
    return columns.stream().filter(column -> column.type == type).map(Column::text).toList();
  }

  Scope plus(Scope other) {
    return new Scope(Stream.concat(columns.stream(), other.columns.stream()).toList());
  }

  Scope within(String alias) {
    return new Scope(
        columns.stream()
            .map(column -> new Column(column.name, column.type, qualified(alias, column.text)))
            .toList(),
        arrival.stream().map(column -> qualified(alias, column)).toList(),
        time == null ? null : qualified(alias, time));
  }

  private static Text qualified(String alias, Text column) {
    return Text.of("%s.%s", alias, column);
  }
}
