package dev.tufa.server.postgres.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tufa.adapter.parse.Scripts;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.server.postgres.sql.Node.Kind;
import dev.tufa.server.postgres.value.Escapes;
import dev.tufa.server.postgres.wire.Message;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.streaming.memory.MemoryBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts text into statements and pieces by PostgreSQL's rules. Every string comes out standard. */
public final class Lexer {
  /** About what a statement's pieces take while it is kept. */
  public static final long KEPT_BYTES_PER_CHARACTER = 16;

  private static final long MAX_PIECES = Math.max(200_000, MemoryBudget.REQUESTS.bytes() / 128);
  private static final int MAX_PARAMETERS = 65_535;
  private static final List<String> LONG_SIGNS =
      List.of("::", "!~~*", "!~~", "!~*", "!~", "~~*", "~~", "~*");
  private static final Pattern DOLLAR_TAG =
      Pattern.compile("\\$(?:[\\p{L}_][\\p{L}\\d_]{0,62})?\\$");

  private final String text;
  private int at;
  private int pieces;

  private Lexer(String text) {
    this.text = text;
  }

  /** Those with nothing but comments are left out. */
  public static List<List<Node>> statements(String text) {
    if (text.length() > Scripts.MAX_STATEMENT_LENGTH) {
      throw new PgError(
          PgError.LIMIT_EXCEEDED,
          "The text has %d characters, and the limit is %d. Load many rows with COPY."
              .formatted(text.length(), Scripts.MAX_STATEMENT_LENGTH));
    }
    Lexer lexer = new Lexer(text);
    List<List<Node>> statements = new ArrayList<>();
    while (lexer.at < text.length()) {
      List<Node> nodes = lexer.readUpTo(";", 0, false);
      if (nodes.size() > 1) {
        statements.add(nodes.subList(0, nodes.size() - 1));
      }
    }
    return statements;
  }

  /** The last piece is the closing sign, or for a statement perhaps the end of the text. */
  private List<Node> readUpTo(String closer, int depth, boolean isRowPattern) {
    List<Node> nodes = new ArrayList<>();
    while (true) {
      Node node = next();
      if (++pieces > MAX_PIECES) {
        throw new PgError(
            PgError.LIMIT_EXCEEDED,
            "The text has over %d words and signs, which is the limit with this heap. Load many rows with COPY."
                .formatted(MAX_PIECES));
      } else if (node.is(closer) || (depth == 0 && node.is(""))) {
        nodes.add(node);
        return nodes;
      } else if (node.is(")", "]", ";", "")) {
        throw node.error(
            PgError.SYNTAX, depth == 0 ? "No bracket is open here." : "Expected " + closer + ".");
      } else if (node.is("?") && !isRowPattern) {
        throw node.error(PgError.SYNTAX, "Write parameters as $1, $2 and so on.");
      } else if (!node.is("(", "[")) {
        nodes.add(node);
      } else if (depth == Scripts.MAX_NESTING) {
        throw node.error(
            PgError.LIMIT_EXCEEDED,
            "The statement nests brackets more than %d deep. Simplify it.".formatted(depth));
      } else {
        boolean opensPattern = depth > 0 && Node.at(nodes, nodes.size() - 1).is("pattern");
        List<Node> items =
            readUpTo(node.is("(") ? ")" : "]", depth + 1, isRowPattern || opensPattern);
        nodes.add(new Node(Kind.BRACKETS, node.text(), node.gap(), node.index(), items));
      }
    }
  }

  private char peek(int ahead) {
    return at + ahead < text.length() ? text.charAt(at + ahead) : '\0';
  }

  private Node next() {
    String gap = gap();
    int start = at;
    char first = peek(0);
    Kind kind = Kind.SIGN;
    String string = null;
    if (first == '\'' || first == '"') {
      kind = first == '"' ? Kind.QUOTED_NAME : Kind.STRING;
      do {
        at = after(String.valueOf(first), at + 1, start);
      } while (peek(0) == first);
    } else if ((first == 'E' || first == 'e') && peek(1) == '\'') {
      string = escaped();
    } else if (isDigit(first) || (first == '$' && isDigit(peek(1)))) {
      kind = first == '$' ? Kind.PARAMETER : Kind.NUMBER;
      do {
        at++;
      } while (isDigit(peek(0)) || (kind == Kind.NUMBER && isInNumber()));
    } else if (first == '$') {
      string = dollarQuoted();
    } else if (isInWord(first)) {
      kind = Kind.WORD;
      while (isInWord(peek(0))) {
        at++;
      }
    } else if (at < text.length()) {
      at += signLength();
    }
    Node node =
        string != null
            ? new Node(Kind.STRING, SqlText.string(string), gap, start, List.of())
            : new Node(kind, text.substring(start, at), gap, start, List.of());
    if (kind == Kind.PARAMETER
        && (at - start > 6 || node.number() < 1 || node.number() > MAX_PARAMETERS)) {
      throw node.error("42P02", "Parameters are numbered from 1 to " + MAX_PARAMETERS + ".");
    }
    return node;
  }

  private int signLength() {
    for (String sign : LONG_SIGNS) {
      if (text.startsWith(sign, at)) {
        return sign.length();
      }
    }
    return 1;
  }

  private boolean isInNumber() {
    return peek(0) == '.'
        || isInWord(peek(0))
        || ((peek(0) == '-' || peek(0) == '+') && (peek(-1) == 'e' || peek(-1) == 'E'));
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  static boolean isInWord(char c) {
    return c == '_' || c == '$' || c >= 0x80 || Character.isLetterOrDigit(c);
  }

  /** Comments in comments, and hints, mean something else to the grammar, so they are blanked. */
  private String gap() {
    int start = at;
    boolean blanked = false;
    while (true) {
      if (Character.isWhitespace(peek(0))) {
        at++;
      } else if (peek(0) == '-' && peek(1) == '-') {
        while (at < text.length() && peek(0) != '\n' && peek(0) != '\r') {
          at++;
        }
      } else if (peek(0) == '/' && peek(1) == '*') {
        blanked |= peek(2) == '+';
        blanked |= skipComment() > 1;
      } else {
        return blanked || (at - start == 1 && peek(-1) == ' ') ? " " : text.substring(start, at);
      }
    }
  }

  /** Gives how many were opened. */
  private int skipComment() {
    int start = at;
    int opened = 0;
    int closed = 0;
    do {
      if (at >= text.length()) {
        throw new PgError(PgError.SYNTAX, "The comment is not closed.", start);
      }
      boolean opens = text.startsWith("/*", at);
      boolean closes = text.startsWith("*/", at);
      opened += opens ? 1 : 0;
      closed += closes ? 1 : 0;
      at += opens || closes ? 2 : 1;
    } while (closed < opened);
    return opened;
  }

  private int after(String closer, int from, int start) {
    int found = text.indexOf(closer, from);
    if (found < 0) {
      throw notClosed(start);
    }
    return found + closer.length();
  }

  private static PgError notClosed(int start) {
    return new PgError(PgError.SYNTAX, "The quotation is not closed.", start);
  }

  private String dollarQuoted() {
    Matcher tag = DOLLAR_TAG.matcher(text).region(at, text.length());
    if (!tag.lookingAt()) {
      throw new PgError(PgError.SYNTAX, "A $ starts a parameter or a quotation.", at);
    }
    at = after(tag.group(), tag.end(), at);
    return text.substring(tag.end(), at - tag.group().length());
  }

  private String escaped() {
    int start = at;
    for (at += 2; peek(0) != '\'' || peek(1) == '\''; ) {
      if (at >= text.length()) {
        throw notClosed(start);
      }
      at += peek(0) == '\\' || peek(0) == '\'' ? 2 : 1;
    }
    byte[] written = text.substring(start + 2, at++).getBytes(UTF_8);
    int end = Escapes.undo(written, 0, written.length, true);
    return Message.utf8(written, 0, end);
  }
}
