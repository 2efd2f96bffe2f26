package dev.tufa.adapter.parse;

import static java.util.stream.Collectors.joining;

import dev.tufa.parser.TufaParserConstants;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.time.Span;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Writes names, values and parse trees as SQL that reads back as the same thing. */
public final class SqlText {
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final Map<String, Boolean> RESERVED = new ConcurrentHashMap<>();
  private static final Set<String> KEYWORDS =
      Arrays.stream(TufaParserConstants.tokenImage)
          .map(image -> image.replace("\"", ""))
          .collect(Collectors.toUnmodifiableSet());

  private static final SqlDialect DIALECT =
      new SqlDialect(SqlDialect.EMPTY_CONTEXT.withIdentifierQuoteString("\"")) {
        @Override
        public StringBuilder quoteIdentifier(StringBuilder buffer, String identifier) {
          return buffer.append(name(identifier));
        }

        @Override
        public void quoteStringLiteral(
            StringBuilder buffer, @Nullable String charset, String value) {
          buffer.append(string(value));
        }
      };

  private SqlText() {}

  /** A name, quoted if it has to be. */
  public static String name(String name) {
    return PLAIN_NAME.matcher(name).matches() && !isReserved(name)
        ? name
        : '"' + name.replace("\"", "\"\"") + '"';
  }

  public static String names(List<String> names) {
    return names.stream().map(SqlText::name).collect(joining(", "));
  }

  public static String string(String value) {
    return "'" + value.replace("'", "''") + "'";
  }

  /** A WITH clause after a space, or nothing. */
  public static String options(Map<String, String> options) {
    return options.isEmpty()
        ? ""
        : options.entrySet().stream()
            .map(
                option ->
                    (PLAIN_NAME.matcher(option.getKey()).matches()
                            ? option.getKey()
                            : string(option.getKey()))
                        + " = "
                        + string(option.getValue()))
            .collect(joining(", ", " WITH (", ")"));
  }

  public static String timestamp(long millis) {
    return "TIMESTAMP '" + Values.format(DataType.TIMESTAMP, millis) + "'";
  }

  public static String interval(Span span) {
    return switch (span.unit()) {
      case MILLIS ->
          "INTERVAL '"
              + BigDecimal.valueOf(span.amount(), 3).stripTrailingZeros().toPlainString()
              + "' SECOND";
      case DAYS -> "INTERVAL '" + span.amount() + "' DAY";
      case MONTHS -> "INTERVAL '" + span.amount() + "' MONTH";
    };
  }

  /** A parse tree, on one line. */
  public static String of(SqlNode node) {
    return node.toSqlString(
            config ->
                config
                    .withDialect(DIALECT)
                    .withAlwaysUseParentheses(false)
                    .withClauseStartsLine(false)
                    .withCaseClausesOnNewLines(false)
                    .withWindowNewline(false)
                    .withIndentation(0))
        .getSql();
  }

  /** The words that can be names only in quotes, in lower case. */
  public static List<String> reservedWords() {
    return KEYWORDS.stream()
        .filter(word -> PLAIN_NAME.matcher(word).matches() && isReserved(word))
        .map(word -> word.toLowerCase(Locale.ROOT))
        .sorted()
        .toList();
  }

  /** Whether a word can be a name only in quotes. */
  static boolean isReserved(String word) {
    String upper = word.toUpperCase(Locale.ROOT);
    return KEYWORDS.contains(upper)
        && RESERVED.computeIfAbsent(upper, w -> !Grammar.acceptsAsName(w));
  }
}
