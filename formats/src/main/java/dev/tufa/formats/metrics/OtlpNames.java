package dev.tufa.formats.metrics;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Spells OpenTelemetry's names for Prometheus, by the specification's "Prometheus and OpenMetrics
 * Compatibility". A metric then has the same name whether it is pushed or scraped.
 */
final class OtlpNames {
  enum Kind {
    GAUGE,
    COUNTER,
    DISTRIBUTION
  }

  private static final CharMatcher WORD =
      CharMatcher.inRange('a', 'z')
          .or(CharMatcher.inRange('A', 'Z'))
          .or(CharMatcher.inRange('0', '9'))
          .precomputed();
  private static final CharMatcher NO_WORD = WORD.negate();
  private static final Splitter WORDS =
      Splitter.on(WORD.or(CharMatcher.is(':')).negate()).omitEmptyStrings();
  private static final Pattern ANNOTATION = Pattern.compile("\\{[^{}]*}");
  private static final Map<String, String> UNITS =
      table(
          "d=days h=hours min=minutes s=seconds ms=milliseconds us=microseconds ns=nanoseconds"
              + " By=bytes KiBy=kibibytes MiBy=mebibytes GiBy=gibibytes TiBy=tibibytes"
              + " KBy=kilobytes kBy=kilobytes MBy=megabytes GBy=gigabytes TBy=terabytes m=meters"
              + " V=volts A=amperes J=joules W=watts g=grams Cel=celsius Hz=hertz %=percent 1=");
  private static final Map<String, String> PERIODS =
      table("s=second m=minute min=minute h=hour d=day w=week mo=month y=year");

  private OtlpNames() {}

  private static Map<String, String> table(String pairs) {
    return Splitter.on(' ').withKeyValueSeparator('=').split(pairs);
  }

  /** Empty for a name without a letter or a digit. */
  static String metric(String name, String unit, Kind kind) {
    List<String> words = new ArrayList<>(WORDS.splitToList(name));
    if (words.isEmpty()) {
      return "";
    }
    if (kind == Kind.COUNTER && words.size() > 1 && words.get(words.size() - 1).equals("total")) {
      words.remove(words.size() - 1);
    }
    List<String> parts =
        Splitter.on('/')
            .limit(2)
            .trimResults()
            .splitToList(ANNOTATION.matcher(unit).replaceAll(""));
    addOnce(words, UNITS.getOrDefault(parts.get(0), parts.get(0)));
    if (parts.size() > 1 && !parts.get(1).isEmpty()) {
      addOnce(words, "per " + PERIODS.getOrDefault(parts.get(1), parts.get(1)));
    }
    if (kind == Kind.GAUGE && unit.equals("1")) {
      addOnce(words, "ratio");
    } else if (kind == Kind.COUNTER) {
      words.add("total");
    }
    String joined = String.join("_", words);
    return Character.isDigit(joined.charAt(0)) ? "_" + joined : joined;
  }

  private static void addOnce(List<String> words, String suffix) {
    List<String> more = WORDS.splitToList(suffix);
    if (Collections.indexOfSubList(words, more) < 0) {
      words.addAll(more);
    }
  }

  static String label(String key) {
    String name = NO_WORD.collapseFrom(key, '_');
    return !name.isEmpty() && Character.isDigit(name.charAt(0)) ? "key_" + name : name;
  }

  /** The shortest digits that read back the same, with no exponent, as in {@code le="0.0005"}. */
  static String number(double value) {
    if (!Double.isFinite(value)) {
      return Double.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
    }
    return new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros().toPlainString();
  }
}
