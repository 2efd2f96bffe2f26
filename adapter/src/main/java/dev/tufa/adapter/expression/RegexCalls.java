package dev.tufa.adapter.expression;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.jspecify.annotations.Nullable;

/** The functions of regular expressions. Calcite's own cannot be cancelled. */
public final class RegexCalls {
  public static final SqlOperator EXTRACT =
      SqlBasicFunction.create(
          "REGEXP_EXTRACT",
          ReturnTypes.VARCHAR_NULLABLE,
          OperandTypes.STRING_STRING.or(OperandTypes.STRING_STRING_INTEGER));

  private static final Pattern REPLACEMENT_SPECIALS = Pattern.compile("\\\\[0-9&\\\\]");

  private RegexCalls() {}

  /** What a call makes of its text's matcher. No argument is NULL. */
  private interface Result {
    Object of(Matcher matcher, @Nullable Object[] values);
  }

  private record Compiled(String written, String options, Regex regex) {}

  static Optional<BoxedCall> of(RexCall call) {
    String name = call.getOperator().getName();
    boolean negated = name.startsWith("NOT ") || name.startsWith("NEGATED ");
    return Optional.ofNullable(
        switch (name.replaceFirst("^(NOT|NEGATED) ", "")) {
          case "SIMILAR TO" -> bind(call, 2, Regex::similar, test(Matcher::matches, negated));
          case "POSIX REGEX CASE SENSITIVE", "REGEXP_LIKE" ->
              bind(call, 2, Regex::posix, test(Matcher::find, negated));
          case "POSIX REGEX CASE INSENSITIVE" ->
              bind(
                  call,
                  2,
                  (written, none) -> Regex.posix(written, "i"),
                  test(Matcher::find, negated));
          case "REGEXP_REPLACE" -> bind(call, 3, Regex::posix, RegexCalls::replace);
          case "REGEXP_EXTRACT" -> bind(call, 3, Regex::posix, RegexCalls::extract);
          default -> null;
        });
  }

  private static BoxedCall bind(
      RexCall call, int optionsAt, BiFunction<String, String, Regex> compiler, Result result) {
    AtomicReference<@Nullable Compiled> latest = new AtomicReference<>();
    return new BoxedCall(
        call.getOperands(),
        (values, bindings) -> {
          if (Arrays.stream(values).anyMatch(Objects::isNull)) {
            return null;
          }
          String written = text(values, 1);
          String options = text(values, optionsAt);
          Compiled known = latest.get();
          if (known == null || !known.written.equals(written) || !known.options.equals(options)) {
            known = new Compiled(written, options, compiler.apply(written, options));
            latest.set(known);
          }
          return known.regex.match(
              text(values, 0), bindings, matcher -> result.of(matcher, values));
        });
  }

  private static String text(@Nullable Object[] values, int index) {
    return index < values.length ? (String) requireNonNull(values[index]) : "";
  }

  private static Result test(Predicate<Matcher> holds, boolean negated) {
    return (matcher, values) -> holds.test(matcher) != negated ? 1L : 0L;
  }

  private static String extract(Matcher matcher, @Nullable Object[] values) {
    int group = group(matcher, values.length > 2 && values[2] instanceof Long given ? given : 0);
    return matcher.find() ? requireNonNullElse(matcher.group(group), "") : "";
  }

  /** In the replacement, a backslash and a digit stand for that group. */
  private static String replace(Matcher matcher, @Nullable Object[] values) {
    Function<MatchResult, String> replacement =
        match ->
            Matcher.quoteReplacement(
                REPLACEMENT_SPECIALS
                    .matcher(text(values, 2))
                    .replaceAll(
                        special -> Matcher.quoteReplacement(expand(special.group(), match))));
    return text(values, 3).contains("g")
        ? matcher.replaceAll(replacement)
        : matcher.replaceFirst(replacement);
  }

  private static String expand(String escaped, MatchResult match) {
    char last = escaped.charAt(1);
    return last == '\\'
        ? "\\"
        : requireNonNullElse(match.group(group(match, last == '&' ? 0 : last - '0')), "");
  }

  private static int group(MatchResult match, long number) {
    if (number < 0 || number > match.groupCount()) {
      throw Regex.invalid("The regular expression has no group %d.", number);
    }
    return (int) number;
  }
}
