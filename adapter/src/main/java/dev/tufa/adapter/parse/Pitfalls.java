package dev.tufa.adapter.parse;

import static dev.tufa.parser.TufaParserConstants.APPROX_NUMERIC_LITERAL;
import static dev.tufa.parser.TufaParserConstants.AS;
import static dev.tufa.parser.TufaParserConstants.CARET;
import static dev.tufa.parser.TufaParserConstants.COMMA;
import static dev.tufa.parser.TufaParserConstants.DECIMAL_NUMERIC_LITERAL;
import static dev.tufa.parser.TufaParserConstants.ENCODING;
import static dev.tufa.parser.TufaParserConstants.HINT_BEG;
import static dev.tufa.parser.TufaParserConstants.IDENTIFIER;
import static dev.tufa.parser.TufaParserConstants.INTERVAL;
import static dev.tufa.parser.TufaParserConstants.JOIN;
import static dev.tufa.parser.TufaParserConstants.LIMIT;
import static dev.tufa.parser.TufaParserConstants.LPAREN;
import static dev.tufa.parser.TufaParserConstants.MINUS;
import static dev.tufa.parser.TufaParserConstants.OFFSET;
import static dev.tufa.parser.TufaParserConstants.PASSING;
import static dev.tufa.parser.TufaParserConstants.PATTERN;
import static dev.tufa.parser.TufaParserConstants.PLUS;
import static dev.tufa.parser.TufaParserConstants.QUOTED_IDENTIFIER;
import static dev.tufa.parser.TufaParserConstants.QUOTED_STRING;
import static dev.tufa.parser.TufaParserConstants.RPAREN;
import static dev.tufa.parser.TufaParserConstants.UNSIGNED_INTEGER_LITERAL;
import static dev.tufa.parser.TufaParserConstants.UTF16;
import static dev.tufa.parser.TufaParserConstants.UTF32;

import dev.tufa.parser.Token;
import dev.tufa.streaming.error.ErrorCode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Spellings that the grammar takes, but reads otherwise than their writer would, or drops. They
 * leave no trace in the parse tree, so they are found among the tokens.
 */
final class Pitfalls {
  private static final Set<Integer> NUMBERS =
      Set.of(UNSIGNED_INTEGER_LITERAL, DECIMAL_NUMERIC_LITERAL, APPROX_NUMERIC_LITERAL);
  private static final Pattern UNIT =
      Pattern.compile("(?i)(MILLISECOND|SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR)S?");

  /** Parts of a column's type that no stored type honours, each with the reason. */
  private static final List<Map.Entry<String, String>> UNKEPT =
      List.of(
          Map.entry(
              "TIMESTAMP\\(([4-9]|\\d\\d+)\\)",
              "A TIMESTAMP holds milliseconds. Write TIMESTAMP, or a precision up to 3."),
          Map.entry("TIME\\((?!3\\))", "A TIME always holds milliseconds. Write TIME."),
          Map.entry("TIME WITH\\b", "A TIME has no zone. Write TIME."),
          Map.entry(
              "(DEC|DECIMAL|NUMERIC)\\((39|[4-9]\\d|\\d{3,})", "A DECIMAL has up to 38 digits."),
          Map.entry(
              "(VARBINARY|BINARY( VARYING)?)\\(", "Bytes have no set length. Write VARBINARY."),
          Map.entry("MULTISET", "There is no MULTISET. Write ARRAY."),
          Map.entry("CHARACTER SET (?!\"?UTF)", "All text is Unicode. Leave out CHARACTER SET."),
          Map.entry("NOT NULL", "A field of a ROW may always be NULL. Leave out NOT NULL."));

  private Pitfalls() {}

  /** Checks an expression or a query, which follows {@code before} and ends with {@code last}. */
  static void check(Token before, Token last) {
    Token previous = new Token();
    for (Token token = before.next; !token.equals(last); token = token.next) {
      refuse(token.next, reason(previous, token, token.next));
      // The sign of INTERVAL -1 DAY is no operator.
      boolean isSign = previous.kind == INTERVAL && (token.kind == PLUS || token.kind == MINUS);
      previous = isSign ? previous : token;
    }
  }

  /** What is wrong with {@code token}, which follows {@code second} and {@code first}. */
  private static @Nullable String reason(Token first, Token second, Token token) {
    if (NUMBERS.contains(second.kind) && Character.isJavaIdentifierStart(token.image.charAt(0))) {
      if (UNIT.matcher(token.image).matches() && (first.kind == PLUS || first.kind == MINUS)) {
        return "In an expression, a duration is written INTERVAL '%s' %s. A name needs AS here."
            .formatted(second.image, token.image);
      }
      if (second.endLine == token.beginLine
          && second.endColumn + 1 == token.beginColumn
          && first.kind != INTERVAL
          && !SqlText.isReserved(token.image)) {
        return "'%s%s' is not a number. If it is a name, put it in double quotes."
            .formatted(second.image, token.image);
      }
    }
    return switch (token.kind) {
      case HINT_BEG -> "There are no hints. For a comment, put a space before the +.";
      case CARET ->
          first.kind == PATTERN && second.kind == LPAREN
              ? null
              : "There is no ^. For a power, write power(x, y).";
      case PASSING ->
          second.kind == QUOTED_STRING && second.image.contains("$")
              ? "PASSING is not supported. Put the value in the path, with ||."
              : null;
      case UTF16, UTF32 ->
          second.kind == ENCODING ? "JSON is text, with no encoding. Leave out ENCODING." : null;
      case JOIN ->
          first.kind != AS && second.image.matches("(?i)ANTI|SEMI|POSITIONAL") && endsOperand(first)
              ? "There is no %s JOIN. Use EXISTS or NOT EXISTS, or put AS before a table's name."
                  .formatted(second.image)
              : null;
      case COMMA ->
          first.kind == LIMIT && token.next.next != null && token.next.next.kind == OFFSET
              ? "The offset is given twice. Write LIMIT count OFFSET start."
              : null;
      case IDENTIFIER ->
          (token.image.equalsIgnoreCase("ISNULL") || token.image.equalsIgnoreCase("NOTNULL"))
                  && endsOperand(second)
              ? "Write IS NULL or IS NOT NULL. A name needs AS here."
              : null;
      default -> null;
    };
  }

  private static boolean endsOperand(Token token) {
    return token.kind == RPAREN
        || token.kind == IDENTIFIER
        || token.kind == QUOTED_IDENTIFIER
        || (token.image != null && token.image.matches("\\w+") && !SqlText.isReserved(token.image));
  }

  /** Checks the type of a column. */
  static void checkType(Token before, Token last) {
    StringBuilder text = new StringBuilder();
    for (Token token = before; !token.equals(last); token = token.next) {
      text.append(' ').append(token.next.image.toUpperCase(Locale.ROOT));
    }
    String type = text.toString().replaceAll(" ?([()]) ?", "$1");
    UNKEPT.stream()
        .filter(part -> Pattern.compile("\\b" + part.getKey()).matcher(type).find())
        .forEach(part -> refuse(before.next, part.getValue()));
  }

  private static void refuse(Token token, @Nullable String reason) {
    if (reason != null) {
      throw SourceLocation.of(token).error(ErrorCode.SYNTAX, reason);
    }
  }
}
