package dev.tufa.adapter.parse;

import dev.tufa.parser.SimpleCharStream;
import dev.tufa.parser.Token;
import dev.tufa.parser.TufaParserTokenManager;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Hands the grammar an unreserved keyword as a plain name wherever it must be one. The grammar
 * looks only two tokens ahead, and would read {@code (value - 50)} as VALUES with one row.
 */
final class Words extends TufaParserTokenManager {
  private static final Set<Integer> BEFORE_ARGUMENT =
      Set.of(LPAREN, DISTINCT, ALL, NAMED_ARGUMENT_ASSIGNMENT);

  private final TufaParserTokenManager lexer;
  private final List<Token> ahead = new ArrayList<>();
  private final AsOfClauses asOf = new AsOfClauses();
  private int previous = EOF;
  private boolean hasRowPattern;

  Words(TufaParserTokenManager lexer) {
    super(new SimpleCharStream(Reader.nullReader(), 1, 1, 1));
    this.lexer = lexer;
  }

  @Override
  public Token getNextToken() {
    Token token =
        asOf.respell(ahead.isEmpty() ? lexer.getNextToken() : ahead.remove(0), ahead, this::next);
    if (isName(token.kind)) {
      token.kind = IDENTIFIER;
    }
    previous = token.kind;
    hasRowPattern |= token.kind == MATCH_RECOGNIZE;
    return token;
  }

  private boolean isName(int kind) {
    return switch (kind) {
      // As a keyword, it belongs to a feature that Tufa lacks.
      case MEASURE -> true;
      case FINAL ->
          !(hasRowPattern
              && (ClauseSpellings.FUNCTION_NAMES.contains(next(0))
                  || next(0) == ARRAY_AGG
                  || next(0) == STRING_AGG)
              && next(1) == LPAREN);
      case VALUE -> BEFORE_ARGUMENT.contains(previous) && next(0) != LPAREN && next(0) != ROW;
      // A statement's options, and not WITH TIME ZONE.
      case TIME, TIMESTAMP -> next(0) == WITH && next(1) == LPAREN && previous != INFIX_CAST;
      // JSON_OBJECT(key VALUE x), and not JSON_OBJECT(KEY value VALUE x).
      case KEY ->
          next(0) == VALUE
              ? next(1) != VALUE || next(2) == RPAREN || next(2) == COMMA
              : !ahead.get(0).image.matches("(?s)[\\p{L}_'\"(].*");
      // An item of an array. A map has a key and a value.
      case MAP -> next(0) == LBRACKET && next(2) == RBRACKET;
      default -> false;
    };
  }

  private int next(int skipped) {
    while (ahead.size() <= skipped) {
      ahead.add(lexer.getNextToken());
    }
    return ahead.get(skipped).kind;
  }
}
