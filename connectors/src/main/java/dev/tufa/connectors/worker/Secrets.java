package dev.tufa.connectors.worker;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Fills {@code ${NAME}} in options from the environment, and keeps what it filled in, and any
 * password written out, from showing in a message.
 */
public final class Secrets {
  /** What is shown in place of a secret. */
  public static final String HIDDEN = "<hidden>";

  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");
  private static final String SECRET_WORD =
      "(?:pass(?:word|wd|phrase)|pwd|secret|token|credential)";
  private static final Pattern SECRET_OPTION =
      Pattern.compile("(?i).*(" + SECRET_WORD + "|jaas|.key$|user\\.info).*|header\\..*|url");

  /** A password inside a URL or a JAAS line. Other programs quote parts of those. */
  private static final Pattern INNER_SECRET =
      Pattern.compile("(?i)" + SECRET_WORD + " *= *[\"']?([^\"';&,]+)");

  /** Kafka quotes the word at which a JAAS line stops making sense, often the password's end. */
  private static final Pattern JAAS_WORD = Pattern.compile("'[^']*'(?= in JAAS config)");

  private final Map<String, String> options = new LinkedHashMap<>();

  /** Longest first, so that a secret that holds another is hidden whole. */
  private final Map<String, String> masks =
      new TreeMap<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));

  public Secrets(Map<String, String> written, Map<String, String> environment) {
    written.forEach(
        (name, text) -> {
          String value =
              VARIABLE
                  .matcher(text)
                  .replaceAll(
                      variable -> Matcher.quoteReplacement(lookUp(name, variable, environment)));
          options.put(name, value);
          if (SECRET_OPTION.matcher(name).matches()
              && (!name.equalsIgnoreCase("url") || value.matches("(?s).*[?;@].*|http.*//.*/..*"))) {
            masks.putIfAbsent(value, "<" + name + ">");
          }
          if (name.equalsIgnoreCase("header.Authorization")) {
            // A target that quotes the token leaves out its scheme.
            masks.putIfAbsent(value.substring(value.lastIndexOf(' ') + 1), HIDDEN);
          }
          INNER_SECRET
              .matcher(value)
              .results()
              .forEach(inner -> masks.putIfAbsent(inner.group(1).strip(), HIDDEN));
        });
    masks.remove("");
  }

  private String lookUp(String option, MatchResult variable, Map<String, String> environment) {
    String value = environment.get(variable.group(1));
    if (value == null) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "The option '%s' names the environment variable %s, which is not set where Tufa runs."
              .formatted(option, variable.group(1)));
    }
    masks.put(value, variable.group());
    return value;
  }

  /** The options with their variables filled in. */
  public Map<String, String> options() {
    return Collections.unmodifiableMap(options);
  }

  /** An option as it was written, unless that would show a secret. */
  public static String shown(String name, String written) {
    // Many services want their token in the body.
    boolean secret = SECRET_OPTION.matcher(name).matches() || name.equalsIgnoreCase("body");
    return secret && !VARIABLE.matcher(written).matches() ? HIDDEN : written;
  }

  public String hide(String message) {
    if (masks.isEmpty()) {
      return message;
    }
    return Pattern.compile(
            masks.keySet().stream().map(Pattern::quote).collect(Collectors.joining("|")))
        .matcher(JAAS_WORD.matcher(message).replaceAll(HIDDEN))
        .replaceAll(
            secret -> Matcher.quoteReplacement(Objects.requireNonNull(masks.get(secret.group()))));
  }
}
