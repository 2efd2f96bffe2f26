package dev.tufa.adapter.parse;

import dev.tufa.parser.ParseException;
import dev.tufa.parser.TufaParser;
import dev.tufa.parser.TufaParserConstants;
import java.io.StringReader;
import java.util.Map;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.validate.SqlConformanceEnum;

/** The generated parser, set to our dialect, with the productions that DDL is built from. */
final class Grammar extends TufaParser {
  private static final int MAX_NAME_LENGTH = 256;

  Grammar(String sql) {
    super(new StringReader(sql));
    setOriginalSql(sql);
    setTabSize(1);
    setQuotedCasing(Casing.UNCHANGED);
    setUnquotedCasing(Casing.UNCHANGED);
    setIdentifierMaxLength(MAX_NAME_LENGTH);
    setTimeUnitCodes(Map.of());
    setConformance(SqlConformanceEnum.LENIENT);
    switchTo(LexicalState.DQID);
    token_source = new Words(new ClauseSpellings(token_source));
  }

  SqlNode expression() throws ParseException {
    return Expression(ExprContext.ACCEPT_SUB_QUERY);
  }

  SqlNode query() throws ParseException {
    return OrderedQueryOrExpr(ExprContext.ACCEPT_QUERY);
  }

  static boolean acceptsAsName(String word) {
    try {
      Grammar grammar = new Grammar(word);
      return grammar.expression() instanceof SqlIdentifier name
          && !name.getSimple().startsWith("CURRENT_")
          && grammar.getToken(1).kind == TufaParserConstants.EOF
          && new Grammar(word).SimpleIdentifier() != null;
    } catch (ParseException e) {
      return false;
    }
  }
}
