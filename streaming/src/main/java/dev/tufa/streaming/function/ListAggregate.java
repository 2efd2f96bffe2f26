package dev.tufa.streaming.function;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Identity;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The aggregates that are made from a list of their rows. Each is named as in SQL. */
enum ListAggregate implements Gathering.Finisher {
  ARRAY_AGG,
  COLLECT,
  ARRAY_CONCAT_AGG,
  FUSION,
  INTERSECTION,
  STRING_AGG,
  LISTAGG,
  MODE;

  FunctionDefinition definition() {
    return new Builtin(
        name().toLowerCase(Locale.ROOT),
        1,
        joinsText() ? 2 : 1,
        false,
        arguments ->
            new Builtin.Typed(typeOf(arguments), new Gathering(arguments.all(), this).binding()));
  }

  private boolean joinsText() {
    return this == STRING_AGG || this == LISTAGG;
  }

  private DataType typeOf(Arguments arguments) {
    DataType type = arguments.get(0).type();
    if (this == ARRAY_AGG || this == COLLECT) {
      return DataType.arrayOf(type);
    }
    DataType.Kind needed = joinsText() ? DataType.Kind.VARCHAR : DataType.Kind.ARRAY;
    for (int i = 0; this != MODE && i < arguments.count(); i++) {
      if (arguments.get(i).type().kind() != needed) {
        throw arguments.invalid(i, "of type " + needed + ". CAST it");
      }
    }
    return joinsText() ? DataType.VARCHAR : type;
  }

  @Override
  public @Nullable Object of(List<@Nullable Object[]> rows) {
    List<@Nullable Object> all = rows.stream().<@Nullable Object>map(row -> row[0]).toList();
    List<Object> values = all.stream().filter(Objects::nonNull).toList();
    if (values.isEmpty() && this != COLLECT && this != FUSION) {
      return this == ARRAY_AGG && !all.isEmpty() ? all : null;
    }
    return switch (this) {
      case ARRAY_AGG -> all;
      case COLLECT -> values;
      case ARRAY_CONCAT_AGG, FUSION ->
          values.stream().flatMap(list -> ((List<?>) list).stream()).toList();
      case INTERSECTION -> values.stream().reduce(ListAggregate::shared).orElseThrow();
      case STRING_AGG, LISTAGG -> joined(rows);
      case MODE -> commonest(values);
    };
  }

  private static Object shared(Object first, Object second) {
    List<?> rest = new ArrayList<>((List<?>) second);
    return ((List<?>) first).stream().filter(rest::remove).toList();
  }

  private static String joined(List<@Nullable Object[]> rows) {
    StringBuilder text = new StringBuilder();
    boolean isFirst = true;
    for (@Nullable Object[] row : rows) {
      if (row[0] != null) {
        text.append(isFirst ? "" : row.length == 1 ? "," : Objects.toString(row[1], ""));
        text.append(row[0]);
        isFirst = false;
      }
    }
    return text.toString();
  }

  /** Of those that tie, the one seen first. */
  private static Object commonest(List<Object> values) {
    Map<Object, Integer> counts = new LinkedHashMap<>();
    values.forEach(value -> counts.merge(Identity.of(value), 1, Integer::sum));
    int most = counts.values().stream().max(Integer::compare).orElseThrow();
    return values.stream()
        .filter(value -> requireNonNull(counts.get(Identity.of(value))) == most)
        .findFirst()
        .orElseThrow();
  }
}
