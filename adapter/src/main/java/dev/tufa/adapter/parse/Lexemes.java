package dev.tufa.adapter.parse;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Cuts any text into SQL's words, quotations and signs. Unlike the grammar, it refuses nothing. */
public final class Lexemes {
  private static final Pattern LEXEME =
      Pattern.compile(
          "(?s)--[^\\n]*+|/\\*.*?(?:\\*/|$)|'(?:[^']++|'')*+'?|\"(?:[^\"]++|\"\")*+\"?"
              + "|[\\p{L}\\p{N}_$]++|\\S");

  private Lexemes() {}

  /** Comments are among them. A quotation that is left open runs to the end. */
  public static List<MatchResult> of(String text) {
    return LEXEME.matcher(text).results().toList();
  }

  public static boolean isComment(String lexeme) {
    return lexeme.startsWith("--") || lexeme.startsWith("/*");
  }

  /** What a word, a quoted name or a quoted text says. */
  public static String unquoted(String lexeme) {
    String mark = lexeme.substring(0, 1);
    return "'\"".contains(mark) && lexeme.length() > 1 && lexeme.endsWith(mark)
        ? lexeme.substring(1, lexeme.length() - 1).replace(mark + mark, mark)
        : lexeme;
  }
}
