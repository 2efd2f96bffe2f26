package dev.tufa.adapter.parse;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.time.Span;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * The {@code name = value} pairs of a WITH clause. A name matches in any letter case and may have
 * dots or be a string. A value is a string, a number, a duration, a TIMESTAMP literal or a word.
 */
public final class WithClause {
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  private record Entry(String name, String text, Position position) {}

  private WithClause() {}

  static WithClause read(SqlReader reader) {
    return reader.accept("WITH") ? readList(reader) : new WithClause();
  }

  static WithClause readList(SqlReader reader) {
    WithClause options = new WithClause();
    reader.bracketed(() -> options.readEntry(reader));
    return options;
  }

  /** Options that come from elsewhere than a statement's text. */
  public static WithClause of(Map<String, String> texts) {
    WithClause options = new WithClause();
    texts.forEach((name, text) -> options.add(new Entry(name, text, new Position(0, 0))));
    return options;
  }

  private Entry readEntry(SqlReader reader) {
    Position position = reader.position();
    StringBuilder name = new StringBuilder(reader.isAtString() ? reader.string() : reader.word());
    while (reader.accept(".")) {
      name.append('.').append(reader.word());
    }
    reader.expect("=");
    Entry entry = new Entry(name.toString(), readValue(reader), position);
    add(entry);
    return entry;
  }

  private void add(Entry entry) {
    if (entries.put(entry.name.toLowerCase(Locale.ROOT), entry) != null) {
      throw entry.position.error(
          ErrorCode.INVALID_PARAMETER, "The option " + entry.name + " is given twice.");
    }
  }

  private static String readValue(SqlReader reader) {
    if (reader.isAt("INTERVAL")) {
      return SqlText.interval(reader.duration());
    }
    if (reader.isAtNumber()) {
      String number = reader.number().toString();
      return reader.isAt(",") || reader.isAt(")") ? number : number + " " + reader.word();
    }
    if (reader.isAtString()) {
      return reader.string();
    }
    String word = reader.isAt("TRUE") || reader.isAt("FALSE") ? reader.word() : reader.name();
    reader.refuseIf(
        reader.isAtString() && !word.matches("(?i)TIMESTAMP|DATE|TIME"),
        () -> reader.expected("a comma or a closing bracket"));
    return reader.isAtString() ? reader.string() : word;
  }

  /** Refuses any option but these. */
  public void allowOnly(String... names) {
    entries.forEach(
        (name, entry) -> {
          if (!Arrays.asList(names).contains(name)) {
            throw entry.position.error(
                ErrorCode.INVALID_PARAMETER,
                "There is no option %s. The options are: %s."
                    .formatted(name, String.join(", ", names)));
          }
        });
  }

  /** Every option's value as text, by its name in lower case. */
  public Map<String, String> asMap() {
    Map<String, String> texts = new LinkedHashMap<>();
    entries.forEach((name, entry) -> texts.put(name, entry.text));
    return texts;
  }

  /** Like {@link #asMap}, with each name in its own letter case, which other programs may mind. */
  public Map<String, String> asWritten() {
    Map<String, String> texts = new LinkedHashMap<>();
    entries.values().forEach(entry -> texts.put(entry.name, entry.text));
    return texts;
  }

  public Optional<String> text(String name) {
    return Optional.ofNullable(entries.get(name)).map(Entry::text);
  }

  public Optional<Long> integer(String name) {
    return value(name, "a whole number", text -> new BigDecimal(text).longValueExact());
  }

  public Optional<Double> number(String name) {
    return value(name, "a number", Double::valueOf);
  }

  public Optional<Boolean> bool(String name) {
    return value(
        name,
        "true or false",
        text -> Long.valueOf(1).equals(Values.store(DataType.BOOLEAN, text)));
  }

  public Optional<Span> duration(String name) {
    return value(
        name,
        "a duration such as 5 MINUTES",
        text -> {
          SqlReader reader = new SqlReader(text.equals("0") ? "0 SECONDS" : text);
          Span span = reader.duration();
          reader.end();
          return span;
        });
  }

  /** Milliseconds since 1970. */
  public Optional<Long> timestamp(String name) {
    return value(
        name, "a TIMESTAMP", text -> (Long) requireNonNull(Values.store(DataType.TIMESTAMP, text)));
  }

  /**
   * An option's value, converted. If the conversion fails, the error says what was {@code
   * expected}.
   */
  public <T> Optional<T> value(String name, String expected, Function<String, T> conversion) {
    try {
      return text(name).map(conversion);
    } catch (TufaException | IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw invalid(name, "must be " + expected);
    }
  }

  /** The error for an option that was given: "The option NAME {@code problem}." */
  public TufaException invalid(String name, String problem) {
    return requireNonNull(entries.get(name))
        .position
        .error(ErrorCode.INVALID_PARAMETER, "The option " + name + " " + problem + ".");
  }
}
