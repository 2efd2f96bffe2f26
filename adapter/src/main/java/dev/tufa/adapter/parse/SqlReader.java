package dev.tufa.adapter.parse;

import dev.tufa.parser.ParseException;
import dev.tufa.parser.Token;
import dev.tufa.parser.TokenMgrError;
import dev.tufa.parser.TufaParserConstants;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.time.Span;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * Reads one statement from left to right. DDL is read word by word by whoever defines it, and
 * names, types, expressions and queries by Calcite's grammar. Every error gives its position.
 */
public final class SqlReader {
  private static final Pattern LINE_BREAK = Pattern.compile("\r\n|\r|\n");

  private static final Pattern AFTER_LONE_NAME =
      Pattern.compile("(?i)[,;]|(?!(AS|IS|IN|NOT|LIKE|ILIKE|SIMILAR|BETWEEN|AND|OR|AT)$)[a-z]+");

  private final String sql;
  private final Grammar grammar;
  private final boolean isNew;

  private interface Production<T> {
    T read() throws ParseException;
  }

  public SqlReader(String sql) {
    this(sql, true);
    Scripts.refuseDoubleSlash(sql);
  }

  /**
   * For text that was accepted once, or was generated from such text. A stored definition must stay
   * readable, so what would only mislead a writer is let through.
   */
  public static SqlReader ofAccepted(String sql) {
    return new SqlReader(sql, false);
  }

  private SqlReader(String sql, boolean isNew) {
    Scripts.checkLimits(sql);
    this.isNew = isNew;
    this.sql = Scripts.withoutEscapes(sql);
    this.grammar = new Grammar(sql.isEmpty() ? " " : this.sql);
  }

  /** Refuses, in a new statement only, what would otherwise be ignored. */
  public void refuseIf(boolean ignored, Supplier<TufaException> error) {
    if (isNew && ignored) {
      throw error.get();
    }
  }

  /** The whole statement. */
  public String text() {
    return sql;
  }

  /** Whether these words or signs come next, unquoted and in any letter case. */
  public boolean isAt(String... words) {
    for (int i = 0; i < words.length; i++) {
      if (!peek(i + 1).image.equalsIgnoreCase(words[i])) {
        return false;
      }
    }
    return true;
  }

  /** Reads these words or signs, if they come next. */
  public boolean accept(String... words) {
    if (!isAt(words)) {
      return false;
    }
    for (int i = 0; i < words.length; i++) {
      grammar.getNextToken();
    }
    return true;
  }

  public void expect(String... words) {
    if (!accept(words)) {
      throw expected(String.join(" ", words));
    }
  }

  /** Checks that nothing is left but a semicolon. */
  public void end() {
    accept(";");
    if (peek(1).kind != TufaParserConstants.EOF) {
      throw stuck("the end of the statement");
    }
  }

  public String name() {
    return parse(grammar::SimpleIdentifier, "a name").getSimple();
  }

  /** The name of a catalog object, which may follow {@code public.}. */
  public String objectName() {
    String name = name();
    return name.equalsIgnoreCase("public") && accept(".") ? name() : name;
  }

  /** One or more of something, separated by commas. */
  public <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (accept(","));
    return items;
  }

  /** A {@link #list} in brackets. */
  public <T> List<T> bracketed(Supplier<T> item) {
    expect("(");
    List<T> items = list(item);
    if (!accept(")")) {
      throw stuck("a comma or a closing bracket");
    }
    return items;
  }

  public String string() {
    return SqlLiteral.unchain(parse(grammar::StringLiteral, "text in single quotes"))
        .getValueAs(String.class);
  }

  public BigDecimal number() {
    return parse(grammar::NumericLiteral, "a number").getValueAs(BigDecimal.class);
  }

  /** Whether the next word is all of an expression, so that it can be read as a {@link #name}. */
  public boolean isAtLoneName() {
    return !isAt("CASE")
        && !isAt("NOT")
        && !isAt("(")
        && (peek(2).kind == TufaParserConstants.EOF
            || AFTER_LONE_NAME.matcher(peek(2).image).matches());
  }

  public boolean isAtNumber() {
    return peek(1).image.matches("[-+]|\\.?\\d.*");
  }

  public boolean isAtString() {
    return peek(1).image.startsWith("'");
  }

  /** The type of a column. */
  public SqlDataTypeSpec type() {
    Token before = grammar.token;
    SqlDataTypeSpec type = parse(grammar::DataType, "a type");
    if (isNew) {
      Pitfalls.checkType(before, grammar.token);
    }
    return type;
  }

  public Fragment expression() {
    return fragment(grammar::expression, "an expression");
  }

  public Fragment query() {
    return fragment(grammar::query, "a query");
  }

  /** A name that may have dots in it. */
  public SqlIdentifier identifier() {
    return parse(grammar::CompoundIdentifier, "a name");
  }

  /** A name, as the query for all that it holds. */
  public SqlNode tableQuery() {
    SqlIdentifier name = identifier();
    return SqlStdOperatorTable.EXPLICIT_TABLE.createCall(name.getParserPosition(), name);
  }

  /** A query, or an INSERT, UPDATE or DELETE. */
  public Fragment statement() {
    return fragment(grammar::SqlStmt, "a statement");
  }

  /** {@code 5 MINUTES}, or an INTERVAL literal. It is never negative. */
  public Span duration() {
    SourceLocation position = position();
    if (isAt("INTERVAL")) {
      return Durations.of(parse(grammar::IntervalLiteral, "an interval"), position);
    }
    if (!isAtNumber()) {
      throw expected("a duration such as 5 MINUTES");
    }
    return Durations.of(number(), word(), position);
  }

  /** Reads all the rest, and gives it without its layout and comments. */
  public List<String> rest() {
    List<String> words = new ArrayList<>();
    while (!isAt(";") && peek(1).kind != TufaParserConstants.EOF) {
      words.add(word());
    }
    end();
    return words;
  }

  /** All the rest as it was written, from the next word to the last. */
  public String remainingText() {
    return textBefore(() -> false);
  }

  /** One item of a list as it was written: all up to the next comma or closing bracket. */
  public String item() {
    String text = textBefore(() -> isAt(",") || isAt(")"));
    if (text.isEmpty()) {
      throw expected("a type");
    }
    return text;
  }

  /**
   * The text as it was written, up to the end or to a place outside brackets at which a test holds.
   */
  public String textBefore(BooleanSupplier isAtEnd) {
    Token first = peek(1);
    Token before = grammar.token;
    for (int depth = 0;
        peek(1).kind != TufaParserConstants.EOF
            && (depth > 0 || !(isAt(";") || isAtEnd.getAsBoolean())); ) {
      String word = word();
      depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
    }
    return grammar.token.equals(before) ? "" : textFrom(first);
  }

  private String textFrom(Token first) {
    Token last = grammar.token;
    return sql.substring(
        index(first.beginLine, first.beginColumn), index(last.endLine, last.endColumn) + 1);
  }

  /** The next token, whatever it is. */
  String word() {
    peek(1);
    return grammar.getNextToken().image;
  }

  /** The {@code WITH (name = value, ...)} clause, if there is one. */
  public WithClause options() {
    return WithClause.read(this);
  }

  /** The {@code SET (name = value, ...)} clause of ALTER. */
  public WithClause changes() {
    expect("SET");
    return WithClause.readList(this);
  }

  /** Where the next token starts. */
  public SourceLocation position() {
    return SourceLocation.of(peek(1));
  }

  /** The error for something else than {@code what} coming next. */
  public TufaException expected(String what) {
    return position()
        .error(
            ErrorCode.SYNTAX,
            "Expected " + what + ", but found " + SyntaxErrors.describe(peek(1)) + ".");
  }

  /**
   * Like {@link #expected}, unless the grammar stopped only because of the token after the next.
   */
  private TufaException stuck(String what) {
    return SyntaxErrors.unexpected(grammar.generateParseException(), grammar.token, what);
  }

  private Token peek(int ahead) {
    return parse(() -> grammar.getToken(ahead), "a word");
  }

  private Fragment fragment(Production<SqlNode> production, String what) {
    Token before = grammar.token;
    Token first = peek(1);
    SqlNode node =
        parse(
            () -> {
              SqlNode tree = production.read();
              LongChains.balance(tree);
              if (isNew) {
                Pitfalls.check(before, grammar.token);
                IgnoredClauses.check(tree);
              }
              return tree;
            },
            what);
    return new Fragment(node, textFrom(first), SourceLocation.of(first));
  }

  private int index(int line, int column) {
    Matcher breaks = LINE_BREAK.matcher(sql);
    int start = 0;
    for (int i = 1; i < line && breaks.find(); i++) {
      start = breaks.end();
    }
    return Math.min(start + column, sql.length()) - 1;
  }

  private <T> T parse(Production<T> production, String what) {
    Token before = grammar.token;
    try {
      return production.read();
    } catch (ParseException e) {
      throw SyntaxErrors.unexpected(e, before, what);
    } catch (TokenMgrError e) {
      throw SyntaxErrors.unreadable(e, before);
    } catch (RuntimeException | StackOverflowError e) {
      throw SqlErrors.translate(e);
    }
  }
}
