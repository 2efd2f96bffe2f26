package dev.tufa.adapter.parse;

import static dev.tufa.parser.TufaParserConstants.MATCH;
import static dev.tufa.parser.TufaParserConstants.OMIT;
import static dev.tufa.parser.TufaParserConstants.PER;
import static dev.tufa.parser.TufaParserConstants.SHOW;

import dev.tufa.parser.SimpleCharStream;
import dev.tufa.parser.Token;
import dev.tufa.parser.TufaParserTokenManager;
import dev.tufa.streaming.error.ErrorCode;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Respells, token by token, the clauses of other databases for which the grammar has no hook.
 *
 * <ul>
 *   <li>{@code f(x ORDER BY t)} becomes {@code f(x) WITHIN GROUP (ORDER BY t)}.
 *   <li>{@code SELECT DISTINCT ON (k) x} gets a first item that calls {@link #DISTINCT_ON}.
 *   <li>{@code GROUP BY ALL} gets the one key {@link #ALL_ITEMS}.
 *   <li>{@code first} and {@code last} become functions like any other.
 * </ul>
 */
public final class ClauseSpellings extends TufaParserTokenManager {
  public static final String DISTINCT_ON = "DISTINCT ON";
  public static final String ALL_ITEMS = "GROUP BY ALL";

  private static final Set<Integer> AFTER_GROUP_BY =
      Set.of(
          EOF, RPAREN, SEMICOLON, HAVING, WINDOW, QUALIFY, ORDER, LIMIT, OFFSET, FETCH, UNION,
          EXCEPT, INTERSECT, WITH);
  private static final Set<Integer> QUERY_WORDS =
      Set.of(SELECT, VALUES, TABLE, WITH, UNION, EXCEPT, INTERSECT);

  /** Those whose ORDER BY the grammar does not read itself, as it does that of string_agg. */
  static final Set<Integer> FUNCTION_NAMES =
      Set.of(
          IDENTIFIER,
          COUNT,
          SUM,
          AVG,
          MIN,
          MAX,
          FIRST_VALUE,
          LAST_VALUE,
          COLLECT,
          STDDEV_POP,
          STDDEV_SAMP,
          VAR_POP,
          VAR_SAMP,
          COVAR_POP,
          COVAR_SAMP,
          CORR);

  private final TufaParserTokenManager lexer;
  private final Deque<Token> ready = new ArrayDeque<>();
  private final Deque<Bracket> open = new ArrayDeque<>();
  private @Nullable Token ahead;
  private int previous = EOF;

  private enum Bracket {
    ARGUMENTS,
    DISTINCT_KEYS,
    OTHER
  }

  ClauseSpellings(TufaParserTokenManager lexer) {
    super(new SimpleCharStream(Reader.nullReader(), 1, 1, 1));
    this.lexer = lexer;
  }

  @Override
  public Token getNextToken() {
    if (ready.isEmpty()) {
      respell(take());
    }
    Token token = ready.remove();
    previous = token.kind;
    return token;
  }

  private void respell(Token token) {
    if (token.kind == DISTINCT && (previous == SELECT || previous == STREAM) && next() == ON) {
      ready.add(made(IDENTIFIER, DISTINCT_ON, take()));
      if (next() == LPAREN) {
        ready.add(take());
        open.push(Bracket.DISTINCT_KEYS);
      }
    } else if (token.kind == ALL && previous == BY && AFTER_GROUP_BY.contains(next())) {
      ready.add(made(IDENTIFIER, ALL_ITEMS, token));
    } else if ((token.kind == FIRST || token.kind == LAST) && next() == LPAREN) {
      ready.add(made(IDENTIFIER, token.image, token));
    } else if (token.kind == ORDER && open.peek() == Bracket.ARGUMENTS && previous != LPAREN) {
      ready.add(made(RPAREN, ")", token));
      ready.add(made(WITHIN, "WITHIN", token));
      ready.add(made(GROUP, "GROUP", token));
      ready.add(made(LPAREN, "(", token));
      ready.add(token);
    } else if (token.kind == MATCH
        && previous == PER
        && Set.of(WITH, OMIT, SHOW).contains(next())) {
      throw SourceLocation.of(take())
          .error(
              ErrorCode.UNSUPPORTED,
              "ALL ROWS PER MATCH takes no option. It shows empty matches, whose CLASSIFIER() is NULL, and no unmatched rows.");
    } else {
      ready.add(token);
      trackBrackets(token);
    }
  }

  private void trackBrackets(Token token) {
    if (token.kind == LPAREN) {
      open.push(FUNCTION_NAMES.contains(previous) ? Bracket.ARGUMENTS : Bracket.OTHER);
    } else if (token.kind == DATE_TRUNC_BY_NAME) {
      open.push(Bracket.OTHER);
    } else if (token.kind == RPAREN && open.poll() == Bracket.DISTINCT_KEYS) {
      ready.add(made(COMMA, ",", token));
    } else if (QUERY_WORDS.contains(token.kind) && open.peek() == Bracket.ARGUMENTS) {
      open.pop();
      open.push(Bracket.OTHER);
    }
  }

  private static Token made(int kind, String image, Token at) {
    Token token = Token.newToken(kind);
    token.kind = kind;
    token.image = image;
    token.beginLine = at.beginLine;
    token.beginColumn = at.beginColumn;
    token.endLine = at.endLine;
    token.endColumn = at.endColumn;
    return token;
  }

  private Token take() {
    Token token = ahead != null ? ahead : lexer.getNextToken();
    ahead = null;
    return token;
  }

  private int next() {
    if (ahead == null) {
      ahead = lexer.getNextToken();
    }
    return ahead.kind;
  }
}
