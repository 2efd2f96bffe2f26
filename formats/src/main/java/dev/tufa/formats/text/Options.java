package dev.tufa.formats.text;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Named values, kept as text and converted on request. A name matches in any letter case. */
public class Options {
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  private record Entry(String name, String text, Function<String, TufaException> refusal) {}

  /** {@code refusal} makes a message into an error that says where the option was written. */
  protected final void add(String name, String text, Function<String, TufaException> refusal) {
    if (entries.put(name.toLowerCase(Locale.ROOT), new Entry(name, text, refusal)) != null) {
      throw refusal.apply("The option " + name + " is given twice.");
    }
  }

  protected final void addAll(Map<String, String> texts) {
    texts.forEach(
        (name, text) ->
            add(name, text, message -> new TufaException(ErrorCode.INVALID_PARAMETER, message)));
  }

  /** Refuses any option but these. */
  public void allowOnly(String... names) {
    entries.forEach(
        (name, entry) -> {
          if (!Arrays.asList(names).contains(name)) {
            throw entry.refusal.apply(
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
        .refusal
        .apply("The option " + name + " " + problem + ".");
  }
}
