package dev.tufa.adapter.postgres;

import static dev.tufa.streaming.batch.DataType.DOUBLE;
import static dev.tufa.streaming.batch.DataType.INTEGER;
import static dev.tufa.streaming.batch.DataType.VARCHAR;
import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.parse.Lexemes;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.postgres.PgFunction.Call;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.type.ReturnTypes;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's functions of arrays, names and times, which need no catalog. */
final class ValueFunctions {
  private static final Pattern NAME_PART =
      Pattern.compile("\\G\\s*+(\"(?:[^\"]++|\"\")++\"|[^\\s.\"]++)\\s*+(?:\\.(?!$)|$)");

  static final List<PgFunction> ALL =
      List.of(
          new PgFunction("array_length", 2, 2, INTEGER, call -> bound(call, call.array(0).size())),
          new PgFunction("array_upper", 2, 2, INTEGER, call -> bound(call, call.array(0).size())),
          new PgFunction("array_lower", 2, 2, INTEGER, call -> bound(call, 1)),
          new PgFunction("array_to_string", 2, 3, VARCHAR, ValueFunctions::joined),
          new PgFunction("quote_ident", 1, 1, VARCHAR, call -> quoted(call.text(0))),
          new PgFunction("quote_literal", 1, 1, VARCHAR, call -> SqlText.string(call.text(0))),
          new PgFunction(
              "parse_ident", 1, 2, DataType.arrayOf(VARCHAR), call -> nameParts(call.text(0))),
          new PgFunction("pg_size_pretty", 1, 1, VARCHAR, call -> size(call.number(0))),
          // The rest are what PostgreSQL's syntax is put into.
          new PgFunction("pg_empty_array", 0, 1, ReturnTypes.TO_ARRAY, call -> List.of()),
          new PgFunction(
              "pg_subscripts", 0, 100, DataType.arrayOf(INTEGER), ValueFunctions::subscripts),
          new PgFunction("pg_series", 2, 2, DataType.arrayOf(INTEGER), ValueFunctions::series),
          new PgFunction(
              "pg_contains",
              2,
              2,
              DataType.BOOLEAN,
              call -> items(call, null).anyMatch(call.text(1)::equals)),
          new PgFunction("pg_text", 1, 1, VARCHAR, ValueFunctions::text),
          new PgFunction("pg_last_step", 1, 1, DataType.BOOLEAN, ValueFunctions::requireNoRows),
          new PgFunction("pg_epoch", 1, 1, DOUBLE, call -> millis(call) / 1000.0),
          new PgFunction(
              "pg_seconds",
              1,
              1,
              DOUBLE,
              call ->
                  (call.types().get(0).isTime()
                          ? Math.floorMod(millis(call), 60_000)
                          : millis(call) % 60_000)
                      / 1000.0));

  private static final int MAX_SERIES = 10_000;

  private ValueFunctions() {}

  private static @Nullable Integer bound(Call call, int bound) {
    return call.number(1) != 1 || call.array(0).isEmpty() ? null : bound;
  }

  private static String joined(Call call) {
    return items(call, call.has(2) ? call.text(2) : null).collect(joining(call.text(1)));
  }

  private static Stream<String> items(Call call, @Nullable String forNull) {
    return call.array(0).stream()
        .map(item -> item == null ? forNull : Values.format(call.types().get(0).element(), item))
        .filter(Objects::nonNull);
  }

  private static String text(Call call) {
    return call.value(0) instanceof List<?>
        ? items(call, "NULL").collect(joining(",", "{", "}"))
        : call.text(0);
  }

  /** From 1 to the length of the longest array. */
  private static List<Integer> subscripts(Call call) {
    int longest =
        IntStream.range(0, call.values().size())
            .filter(call::has)
            .map(i -> call.array(i).size())
            .max()
            .orElse(0);
    return IntStream.rangeClosed(1, longest).boxed().toList();
  }

  private static List<Long> series(Call call) {
    if (Math.subtractExact(call.number(1), call.number(0)) >= MAX_SERIES) {
      throw call.wrong(1, "less than " + MAX_SERIES + " above the first");
    }
    return LongStream.rangeClosed(call.number(0), call.number(1)).boxed().toList();
  }

  private static boolean requireNoRows(Call call) {
    if (call.number(0) > 0) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "WITH RECURSIVE can take one step only. Remove RECURSIVE, and name each step.");
    }
    return true;
  }

  private static long millis(Call call) {
    return switch (call.types().get(0).kind()) {
      case TIMESTAMP, TIME, INTERVAL_MILLIS -> (Long) call.value(0);
      case DATE -> (Long) call.value(0) * Values.MILLIS_PER_DAY;
      default ->
          throw new TufaException(
              ErrorCode.INVALID_PARAMETER,
              "Seconds come from a date, a time or an interval without months.");
    };
  }

  /** In quotes if PostgreSQL or Tufa would read it otherwise. */
  static String quoted(String name) {
    return name.matches("[a-z_][a-z0-9_]*") && !name.matches("time|timestamp|position")
        ? SqlText.name(name)
        : '"' + name.replace("\"", "\"\"") + '"';
  }

  static List<String> nameParts(String name) {
    List<String> parts = new ArrayList<>();
    Matcher part = NAME_PART.matcher(name);
    int end = -1;
    for (; part.find(); end = part.end()) {
      String written = part.group(1);
      parts.add(
          written.startsWith("\"") ? Lexemes.unquoted(written) : written.toLowerCase(Locale.ROOT));
    }
    if (end != name.length()) {
      throw new TufaException(ErrorCode.INVALID_VALUE, "'" + name + "' is not a valid name.");
    }
    return parts;
  }

  private static String size(long bytes) {
    List<String> units = List.of("bytes", "kB", "MB", "GB", "TB", "PB");
    double amount = (double) bytes;
    int unit = 0;
    for (; Math.abs(amount) >= 10_239.5 && unit + 1 < units.size(); unit++) {
      amount /= 1024;
    }
    return Math.round(amount) + " " + units.get(unit);
  }
}
