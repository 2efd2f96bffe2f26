package dev.tufa.adapter.pattern;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.pattern.PatternExpression;
import java.util.List;

/** Reads the expression after MATCH. */
final class MatchReader {
  private static final int MAX_DEPTH = 32;
  private static final int MAX_STEPS = 200;
  private static final int MAX_COUNT = 1_000_000;
  private static final long MAX_SPAN_DAYS = 36_500;

  private final SqlReader reader;
  private int depth;
  private int steps;

  MatchReader(SqlReader reader) {
    this.reader = reader;
  }

  PatternExpression expression() {
    if (++depth > MAX_DEPTH) {
      throw tooLarge("nested more than %d deep".formatted(MAX_DEPTH));
    }
    PatternExpression expression = operation();
    depth--;
    return reader.accept("WITHIN") ? new PatternExpression.Within(expression, span()) : expression;
  }

  private PatternExpression operation() {
    if (acceptOperator("SEQ")) {
      return new PatternExpression.Sequence(reader.bracketed(this::expression));
    } else if (acceptOperator("ALL")) {
      return new PatternExpression.All(reader.bracketed(this::expression));
    } else if (acceptOperator("ANY")) {
      return new PatternExpression.Any(reader.bracketed(this::expression));
    } else if (reader.accept("TSEQ", "(")) {
      return timed();
    } else if (reader.accept("COUNT", "(")) {
      return count();
    } else if (reader.accept("NOT")) {
      return new PatternExpression.Not(step());
    } else if (reader.accept("(")) {
      PatternExpression inner = expression();
      reader.expect(")");
      return inner;
    }
    return new PatternExpression.Named(step());
  }

  private boolean acceptOperator(String name) {
    return reader.isAt(name, "(") && reader.accept(name);
  }

  private String step() {
    SourceLocation position = reader.position();
    if (++steps > MAX_STEPS) {
      throw tooLarge("made of more than %d steps".formatted(MAX_STEPS));
    }
    String name = reader.name();
    if (reader.isAt("(")) {
      throw position.error(
          ErrorCode.SYNTAX,
          "Expected the name of a step, but found %s(...). The operators are SEQ, TSEQ, ALL, ANY and COUNT, and NOT takes one step."
              .formatted(name));
    }
    return name;
  }

  private PatternExpression timed() {
    PatternExpression first = expression();
    reader.expect(",");
    PatternExpression second = expression();
    reader.expect(",");
    SourceLocation position = reader.position();
    long least = span();
    reader.expect(",");
    long most = span();
    reader.expect(")");
    if (least > most) {
      throw position.error(ErrorCode.INVALID_PARAMETER, "TSEQ takes the shorter time first.");
    }
    return new PatternExpression.Timed(first, second, least, most);
  }

  private PatternExpression count() {
    List<String> counted = acceptOperator("ANY") ? reader.bracketed(this::step) : List.of(step());
    String distinct = reader.accept("DISTINCT") ? reader.name() : null;
    reader.expect(")");
    boolean exceeds = reader.accept(">");
    if (!exceeds && !reader.accept(">=")) {
      throw reader.expected(">= and the least count");
    }
    SourceLocation position = reader.position();
    double least = reader.number().doubleValue() + (exceeds ? 1 : 0);
    if (least < 1 || least > MAX_COUNT || least != Math.rint(least)) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER,
          "COUNT must ask for a whole number of rows from 1 to " + MAX_COUNT + ".");
    }
    return new PatternExpression.Count(counted, distinct, (int) least);
  }

  long span() {
    SourceLocation position = reader.position();
    long millis = reader.duration().millis();
    if (millis > MAX_SPAN_DAYS * Values.MILLIS_PER_DAY) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER, "A pattern's times are at most " + MAX_SPAN_DAYS + " days.");
    }
    return millis;
  }

  private TufaException tooLarge(String how) {
    return reader
        .position()
        .error(
            ErrorCode.LIMIT_EXCEEDED,
            "The pattern is " + how + ". Build it from smaller patterns.");
  }
}
