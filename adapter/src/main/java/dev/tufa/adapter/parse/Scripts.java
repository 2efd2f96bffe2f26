package dev.tufa.adapter.parse;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the statements of a script, without parsing them. */
public final class Scripts {
  /** The longest statement, in characters. */
  public static final int MAX_STATEMENT_LENGTH = 8 << 20;

  /** The deepest nesting of brackets. */
  public static final int MAX_NESTING = 100;

  /** The most operators in a row. Calcite's parser takes time that grows as their square. */
  private static final int MAX_CHAIN = 4000;

  private static final Pattern ESCAPE = Pattern.compile("(?i)\\{ *(oj\\b|(?=escape\\b))");

  private static final Pattern POSITION = Pattern.compile("^Line (\\d+), column (\\d+): ");

  private Scripts() {}

  /** The statements between semicolons. Those with nothing but comments are left out. */
  public static List<String> split(String script) {
    return locate(script).stream().map(Located::sql).toList();
  }

  /**
   * A statement with the comments before it.
   *
   * @param start where in the script that text starts
   * @param codeLine the line of the statement's first word
   */
  public record Located(String sql, SourceLocation start, int codeLine) {
    public int line() {
      return start.line();
    }

    /** A message about the statement, with its position counted in the script. */
    public String relocate(String message) {
      return POSITION
          .matcher(message)
          .replaceFirst(
              found -> {
                int line = Integer.parseInt(found.group(1));
                int column = Integer.parseInt(found.group(2));
                return new SourceLocation(
                        start.line() + line - 1, line == 1 ? start.column() + column - 1 : column)
                    .prefix();
              });
    }
  }

  /** Like {@link #split}, with positions. */
  public static List<Located> locate(String script) {
    List<Located> statements = new ArrayList<>();
    Ruler ruler = new Ruler(script);
    int start = -1;
    int code = -1;
    for (int at = 0; at <= script.length(); at = skip(script, at)) {
      if (at == script.length() || script.charAt(at) == ';') {
        if (code >= 0) {
          statements.add(
              new Located(
                  script.substring(start, at).strip(),
                  ruler.moveTo(start),
                  ruler.moveTo(code).line()));
        }
        start = -1;
        code = -1;
      } else if (!Character.isWhitespace(script.charAt(at))) {
        start = start < 0 ? at : start;
        // A comment left open would swallow the rest unnoticed, so the parser gets to refuse it.
        boolean leftOpen = script.startsWith("/*", at) && script.indexOf("*/", at + 2) < 0;
        code = code < 0 && (leftOpen || !isComment(script, at)) ? at : code;
      }
    }
    return statements;
  }

  /** Gives the positions of ever later characters of a text. */
  private static final class Ruler {
    private final String text;
    private int at;
    private int line = 1;
    private int lineStart;

    Ruler(String text) {
      this.text = text;
    }

    SourceLocation moveTo(int index) {
      for (; at < index; at++) {
        if (text.charAt(at) == '\n'
            || (text.charAt(at) == '\r' && !text.startsWith("\n", at + 1))) {
          line++;
          lineStart = at + 1;
        }
      }
      return new SourceLocation(line, index - lineStart + 1);
    }
  }

  /** Runs one statement. */
  public interface Runner<E extends Exception> {
    void run(String sql) throws E;
  }

  /** Runs the statements in order, and gives the first error its place in the script. */
  public static <E extends Exception> void runEach(String script, Runner<E> runner) throws E {
    List<Located> statements = locate(script);
    for (int i = 0; i < statements.size(); i++) {
      Located statement = statements.get(i);
      try {
        runner.run(statement.sql());
      } catch (TufaException e) {
        String which =
            "%nIn statement %d, which starts on line %d.".formatted(i + 1, statement.codeLine());
        throw new TufaException(
            e.code(),
            statement.relocate(e.getMessage()) + (statements.size() == 1 ? "" : which),
            e);
      }
    }
  }

  /** To the grammar it starts a comment, and to other databases it divides. */
  static void refuseDoubleSlash(String sql) {
    for (int at = sql.contains("//") ? 0 : sql.length(); at < sql.length(); at = skip(sql, at)) {
      if (sql.startsWith("//", at)) {
        throw new Ruler(sql)
            .moveTo(at)
            .error(
                ErrorCode.SYNTAX,
                "There is no //. Start a comment with --, and divide with / or trunc(x / y).");
      }
    }
  }

  static void checkLimits(String sql) {
    if (sql.length() > MAX_STATEMENT_LENGTH) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "The statement has %d characters, and the limit is %d. Load many rows with COPY or a batch of parameters."
              .formatted(sql.length(), MAX_STATEMENT_LENGTH));
    }
    int depth = 0;
    int[] chains = new int[MAX_NESTING + 1];
    for (int at = 0; at < sql.length(); at = skip(sql, at)) {
      char c = sql.charAt(at);
      if (c == '(' || c == '[') {
        requireAtMost(MAX_NESTING, ++depth, "nests brackets more than %d deep");
        chains[depth] = 0;
      } else if (c == ')' || c == ']') {
        depth = Math.max(depth - 1, 0);
      } else if (c == ',' || isWord(sql, at, "WHEN")) {
        chains[depth] = 0;
      } else if (isOperator(sql, at)) {
        requireAtMost(MAX_CHAIN, ++chains[depth], "has more than %d operators in one expression");
      }
    }
  }

  /**
   * Blanks out the braces of JDBC's {@code {oj ...}} and {@code {escape ...}}, which Calcite's
   * grammar lacks, and the middle of an empty comment of three stars, whose end it would miss.
   * Everything else keeps its position.
   */
  static String withoutEscapes(String sql) {
    if (sql.indexOf('{') < 0 && !sql.contains("/***/")) {
      return sql;
    }
    StringBuilder plain = new StringBuilder(sql);
    Matcher escape = ESCAPE.matcher(sql);
    Deque<Boolean> blanked = new ArrayDeque<>();
    for (int at = 0; at < sql.length(); at = skip(sql, at)) {
      if (sql.startsWith("/***/", at)) {
        plain.setCharAt(at + 2, ' ');
      } else if (sql.charAt(at) == '{') {
        blanked.push(escape.region(at, sql.length()).lookingAt());
        for (int i = at; blanked.element() && i < escape.end(); i++) {
          plain.setCharAt(i, ' ');
        }
      } else if (sql.charAt(at) == '}' && !blanked.isEmpty() && blanked.pop()) {
        plain.setCharAt(at, ' ');
      }
    }
    return plain.toString();
  }

  private static void requireAtMost(int limit, int count, String excess) {
    if (count > limit) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED, "The statement " + excess.formatted(limit) + ". Simplify it.");
    }
  }

  private static boolean isOperator(String sql, int at) {
    return ("+-*/%|=<>".indexOf(sql.charAt(at)) >= 0 && !isComment(sql, at))
        || isWord(sql, at, "AND")
        || isWord(sql, at, "OR");
  }

  private static boolean isWord(String sql, int at, String word) {
    int end = at + word.length();
    return sql.regionMatches(true, at, word, 0, word.length())
        && (at == 0 || !Character.isJavaIdentifierPart(sql.charAt(at - 1)))
        && (end == sql.length() || !Character.isJavaIdentifierPart(sql.charAt(end)));
  }

  private static boolean isComment(String text, int at) {
    return text.startsWith("--", at) || text.startsWith("/*", at);
  }

  /** The position after the character, quotation or comment at {@code at}. */
  private static int skip(String text, int at) {
    if (at == text.length()) {
      return at + 1;
    }
    if (text.startsWith("--", at)) {
      int end = at;
      while (end < text.length() && text.charAt(end) != '\n' && text.charAt(end) != '\r') {
        end++;
      }
      return end;
    }
    if (hasBackslashEscapes(text, at)) {
      return skipEscaped(text, at);
    }
    String closer =
        switch (text.charAt(at)) {
          case '\'' -> "'";
          case '"' -> "\"";
          case '/' -> isComment(text, at) ? "*/" : "";
          default -> "";
        };
    int end = text.indexOf(closer, at + Math.max(1, closer.length()));
    return end < 0 ? text.length() : end + closer.length();
  }

  /** Whether the quotation at {@code at} is of the form {@code E'it\'s'}. */
  private static boolean hasBackslashEscapes(String text, int at) {
    return text.charAt(at) == '\'' && at > 0 && isWord(text, at - 1, "E");
  }

  private static int skipEscaped(String text, int opening) {
    int at = opening + 1;
    while (at < text.length() && (text.charAt(at) != '\'' || text.startsWith("''", at))) {
      at += text.charAt(at) == '\\' || text.charAt(at) == '\'' ? 2 : 1;
    }
    return Math.min(at + 1, text.length());
  }
}
