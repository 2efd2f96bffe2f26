package dev.tufa.formats.text;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The options of a file, a source or a sink, where no one place knows them all. Whoever understands
 * an option reads it, by its name in lower case; {@link #refuseUnread} then catches misspellings.
 */
public final class Settings {
  private final Options options = new Options();
  private final Set<String> known = new TreeSet<>();

  public Settings(Map<String, String> values) {
    options.addAll(values);
  }

  private Options reading(String name) {
    known.add(name);
    return options;
  }

  public @Nullable String find(String name) {
    return reading(name).text(name).orElse(null);
  }

  public String text(String name, String fallback) {
    return reading(name).text(name).orElse(fallback);
  }

  public String required(String name) {
    String value = text(name, "");
    if (value.isBlank()) {
      throw new TufaException(ErrorCode.INVALID_PARAMETER, "The option " + name + " is required.");
    }
    return value;
  }

  /** One of the allowed words, as it is spelled there, or null if the option is absent. */
  public @Nullable String findChoice(String name, String... allowed) {
    return parsed(
        name,
        "one of '" + String.join("', '", allowed) + "'",
        text ->
            Arrays.stream(allowed)
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(IllegalArgumentException::new));
  }

  /** One of the allowed words; the first of them if the option is absent. */
  public String choice(String name, String... allowed) {
    return Objects.requireNonNullElse(findChoice(name, allowed), allowed[0]);
  }

  public boolean flag(String name, boolean fallback) {
    return reading(name).bool(name).orElse(fallback);
  }

  @Nullable Boolean findFlag(String name) {
    return reading(name).bool(name).orElse(null);
  }

  public long number(String name, long fallback, long least, long most) {
    long value = reading(name).integer(name).orElse(fallback);
    if (value < least || value > most) {
      throw invalid(name, "from " + least + " to " + most);
    }
    return value;
  }

  /** The option as read by a parser that throws on what is not {@code expected}. */
  public <T> @Nullable T parsed(String name, String expected, Function<String, T> parser) {
    return reading(name).value(name, expected, parser).orElse(null);
  }

  /** The options whose names start with a prefix, without it and in their own letter case. */
  public Map<String, String> withPrefix(String prefix) {
    known.add(prefix + "*");
    Map<String, String> found = new TreeMap<>();
    options
        .asWritten()
        .forEach(
            (name, value) -> {
              if (name.regionMatches(true, 0, prefix, 0, prefix.length())) {
                found.put(name.substring(prefix.length()), value);
                known.add(name.toLowerCase(Locale.ROOT));
              }
            });
    return found;
  }

  /** Fails if an option was given that nobody has asked for. */
  public void refuseUnread() {
    options.allowOnly(known.toArray(String[]::new));
  }

  /** The error for an option that was given. It leaves out the value, which may be a secret. */
  public TufaException invalid(String name, String expected) {
    return options.invalid(name.toLowerCase(Locale.ROOT), "must be " + expected);
  }
}
