package dev.tufa.adapter.parse;

import dev.tufa.parser.Token;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** A place in a statement, counted from 1. */
public record SourceLocation(int line, int column) {
  public static SourceLocation of(SqlNode node) {
    return of(node.getParserPosition());
  }

  public static SourceLocation of(SqlParserPos position) {
    return new SourceLocation(position.getLineNum(), position.getColumnNum());
  }

  static SourceLocation of(Token token) {
    return new SourceLocation(token.beginLine, token.beginColumn);
  }

  /** An error at this place. Calcite gives line 0 to what it made up, and that is left out. */
  public TufaException error(ErrorCode code, String message) {
    return error(code, message, null);
  }

  public TufaException error(ErrorCode code, String message, @Nullable Throwable cause) {
    return new TufaException(code, line == 0 ? message : prefix() + message, cause);
  }

  String prefix() {
    return "Line " + line + ", column " + column + ": ";
  }
}
