package dev.tufa.adapter.parse;

import dev.tufa.parser.ParseException;
import dev.tufa.parser.Token;
import dev.tufa.parser.TokenMgrError;
import dev.tufa.parser.TufaParserConstants;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words what the generated parser throws. */
final class SyntaxErrors {
  private static final Pattern LEXICAL_ERROR = Pattern.compile("at line (\\d+), column (\\d+)");

  private SyntaxErrors() {}

  static TufaException unreadable(TokenMgrError e, Token before) {
    Matcher place = LEXICAL_ERROR.matcher(String.valueOf(e.getMessage()));
    SourceLocation position =
        place.find()
            ? new SourceLocation(Integer.parseInt(place.group(1)), Integer.parseInt(place.group(2)))
            : SourceLocation.of(before);
    return position.error(
        ErrorCode.SYNTAX,
        "A comment is left open, or a character is out of place. Names go in double quotes, and text in single ones.",
        e);
  }

  static TufaException unexpected(ParseException failure, Token before, String what) {
    Token last = failure.currentToken == null ? before : failure.currentToken;
    Token found = last.next;
    // The parser looks two tokens ahead, so the first of them may be in order.
    if (found.next != null && fitsFirst(failure, found)) {
      last = found;
      found = found.next;
    }
    String message =
        last.equals(before)
            ? "Expected " + what + ", but found " + describe(found) + "."
            : "Did not expect " + describe(found) + " after " + describe(last) + ".";
    if (found.image.equalsIgnoreCase("FROM") && last.image.equals(",")) {
      message += " Remove the comma.";
    } else if (found.image.matches("\\w+") && SqlText.isReserved(found.image)) {
      message += " To use that word as a name, put it in double quotes.";
    } else if (found.image.equals("'") || found.image.equals("\"")) {
      message += " Close the quotation.";
    }
    return SourceLocation.of(found).error(ErrorCode.SYNTAX, message);
  }

  private static boolean fitsFirst(ParseException failure, Token token) {
    return failure.expectedTokenSequences != null
        && Arrays.stream(failure.expectedTokenSequences)
            .anyMatch(sequence -> sequence.length > 1 && sequence[0] == token.kind);
  }

  static String describe(Token token) {
    if (token.kind == TufaParserConstants.EOF) {
      return "the end of the statement";
    }
    if (token.image.equals("'") || token.image.equals("\"")) {
      return "a quotation mark";
    }
    // A string may be a password.
    return token.image.length() > 1 && token.image.startsWith("'")
        ? "quoted text"
        : "'" + token.image + "'";
  }
}
