package dev.tufa.adapter.parse;

import static dev.tufa.parser.TufaParserConstants.ASOF;
import static dev.tufa.parser.TufaParserConstants.DATE_TRUNC_BY_NAME;
import static dev.tufa.parser.TufaParserConstants.INNER;
import static dev.tufa.parser.TufaParserConstants.LEFT;
import static dev.tufa.parser.TufaParserConstants.LPAREN;
import static dev.tufa.parser.TufaParserConstants.MATCH_CONDITION;
import static dev.tufa.parser.TufaParserConstants.ON;
import static dev.tufa.parser.TufaParserConstants.OUTER;
import static dev.tufa.parser.TufaParserConstants.RPAREN;
import static dev.tufa.parser.TufaParserConstants.TRUE;

import dev.tufa.parser.Token;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * Respells DuckDB's {@code ASOF LEFT JOIN b ON ...} as the grammar has it: {@code LEFT ASOF JOIN b
 * MATCH_CONDITION TRUE ON ...}.
 */
final class AsOfClauses {
  /** The depths of brackets at which an ASOF join has yet to come to its condition. */
  private final BitSet open = new BitSet();

  private int depth;

  /**
   * Sees each token, and returns the one to read in its place.
   *
   * @param ahead the tokens that follow, as far as {@code kindAhead} has been asked for them
   */
  Token respell(Token token, List<Token> ahead, IntUnaryOperator kindAhead) {
    switch (token.kind) {
      case LPAREN, DATE_TRUNC_BY_NAME -> depth++;
      case RPAREN -> depth = Math.max(0, depth - 1);
      case MATCH_CONDITION -> open.clear(depth);
      case ASOF -> {
        open.set(depth);
        if (kindAhead.applyAsInt(0) == INNER) {
          ahead.remove(0);
        } else if (kindAhead.applyAsInt(0) == LEFT) {
          token.kind = LEFT;
          ahead.get(0).kind = ASOF;
          if (kindAhead.applyAsInt(1) == OUTER) {
            ahead.remove(1);
          }
        }
      }
      case ON -> {
        if (open.get(depth)) {
          open.clear(depth);
          ahead.addAll(0, List.of(inPlaceOf(token, TRUE), token));
          return inPlaceOf(token, MATCH_CONDITION);
        }
      }
      default -> {}
    }
    return token;
  }

  private static Token inPlaceOf(Token written, int kind) {
    Token token = new Token();
    token.kind = kind;
    token.image = written.image;
    token.beginLine = written.beginLine;
    token.beginColumn = written.beginColumn;
    token.endLine = written.endLine;
    token.endColumn = written.endColumn;
    return token;
  }
}
