package dev.tufa.adapter.analysis;

import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.function.MatchMarks;
import dev.tufa.adapter.parse.Durations;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.rowpattern.MatchClauses;
import dev.tufa.streaming.window.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;

/** Writes MATCH_RECOGNIZE as the two SELECTs that {@link MatchMarks} describes. */
final class MatchQuery {
  private final SqlMatchRecognize match;
  private final SqlParserPos position;
  private final PatternVariables variables;
  private final MatchExpressions expressions;
  private final List<SqlNode> order;

  private MatchQuery(SqlMatchRecognize match, FunctionTable functions) {
    this.match = match;
    position = match.getParserPosition();
    variables = new PatternVariables(match);
    expressions = new MatchExpressions(variables, functions, this::window);
    List<SqlNode> written = match.getOrderList();
    // Rows that tie keep their order of arrival anyway.
    order = written.size() > 1 && isOffset(Util.last(written)) ? Util.skipLast(written) : written;
  }

  /** Any other call is returned as it is. */
  static SqlCall of(SqlCall call, FunctionTable functions) {
    return call instanceof SqlMatchRecognize match
        ? new MatchQuery(match, functions).write()
        : call;
  }

  private static boolean isOffset(SqlNode node) {
    return node instanceof SqlIdentifier name
        && Util.last(name.names).equalsIgnoreCase(StreamRelation.OFFSET);
  }

  private SqlCall write() {
    MatchClauses clauses = clauses();
    List<SqlNode> operands = new ArrayList<>();
    List<String> shownFirst = new ArrayList<>();
    for (SqlNode key : match.getPartitionList()) {
      operands.add(expressions.column(key, key));
      shownFirst.add(columnName(key));
    }
    List<SortKey> sortKeys = new ArrayList<>();
    for (SqlNode key : order) {
      SqlNode directed =
          key.isA(Set.of(SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))
              ? ((SqlCall) key).operand(0)
              : key;
      boolean descends = directed.getKind() == SqlKind.DESCENDING;
      SqlNode column = descends ? ((SqlCall) directed).operand(0) : directed;
      sortKeys.add(
          new SortKey(
              operands.size(),
              descends,
              key.getKind() == SqlKind.NULLS_FIRST
                  || (descends && key.getKind() != SqlKind.NULLS_LAST)));
      operands.add(expressions.column(column, column));
      if (clauses.showsAllRows() && column instanceof SqlIdentifier && !isOffset(column)) {
        shownFirst.add(columnName(column));
      }
    }
    operands.addAll(conditions());

    List<SqlNode> items = new ArrayList<>();
    shownFirst.stream().distinct().forEach(name -> items.add(new SqlIdentifier(name, position)));
    for (SqlNode item : match.getMeasureList()) {
      SqlCall named = (SqlCall) item;
      items.add(
          SqlStdOperatorTable.AS.createCall(
              item.getParserPosition(), expressions.measure(named.operand(0)), named.operand(1)));
    }
    if (clauses.showsAllRows()) {
      items.add(SqlIdentifier.star(position));
    } else if (items.isEmpty()) {
      throw SourceLocation.of(match)
          .error(ErrorCode.INVALID_QUERY, "ONE ROW PER MATCH would have no columns. Add MEASURES.");
    }
    List<SqlNode> inner = new ArrayList<>(List.of(SqlIdentifier.star(position)));
    inner.addAll(expressions.columns);
    // Calcite would drop a SELECT that adds nothing.
    inner.add(
        SqlStdOperatorTable.AS.createCall(
            position,
            SqlLiteral.createBoolean(true, position),
            new SqlIdentifier(MatchMarks.PREFIX, position)));
    SqlSelect outer = select(items, select(inner, match.getTableRef()));
    outer.setWhere(
        new MatchMarks.Clauses(clauses, match.getPartitionList().size(), sortKeys, shownFirst)
            .createCall(position, operands));
    return outer;
  }

  private static String columnName(SqlNode key) {
    if (!(key instanceof SqlIdentifier name)) {
      throw SourceLocation.of(key)
          .error(
              ErrorCode.INVALID_QUERY,
              "MATCH_RECOGNIZE partitions by columns. Compute this one in a subquery.");
    }
    return Util.last(name.names);
  }

  private SqlSelect select(List<SqlNode> items, SqlNode from) {
    return new SqlSelect(
        position,
        null,
        new SqlNodeList(items, position),
        from,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  /** A variable that is not defined takes any row. */
  private List<SqlNode> conditions() {
    SqlNode[] conditions = new SqlNode[variables.names().size()];
    for (SqlNode item : match.getPatternDefList()) {
      SqlIdentifier name = ((SqlCall) item).operand(1);
      int variable = variables.numberOf(name);
      if (conditions[variable] != null) {
        throw SourceLocation.of(name)
            .error(
                ErrorCode.INVALID_QUERY, name + " is defined twice. Join its conditions with AND.");
      }
      conditions[variable] = expressions.rewrite(((SqlCall) item).operand(0), variable);
    }
    return Stream.of(conditions)
        .map(condition -> condition != null ? condition : SqlLiteral.createBoolean(true, position))
        .toList();
  }

  private MatchClauses clauses() {
    MatchClauses.Skip skip = MatchClauses.Skip.PAST_LAST_ROW;
    long skipVariables = 0;
    if (match.getAfter() instanceof SqlCall to) {
      skip =
          to.getKind() == SqlKind.SKIP_TO_FIRST
              ? MatchClauses.Skip.TO_FIRST
              : MatchClauses.Skip.TO_LAST;
      SqlIdentifier name = to.operand(0);
      skipVariables = variables.bitsOf(name.getSimple());
      if (skipVariables == 0) {
        throw variables.unknown(name);
      }
    } else if (match.getAfter() instanceof SqlLiteral to
        && to.getValue() == SqlMatchRecognize.AfterOption.SKIP_TO_NEXT_ROW) {
      skip = MatchClauses.Skip.TO_NEXT_ROW;
    }
    SqlLiteral within = match.getInterval();
    SqlLiteral rows = match.getRowsPerMatch();
    return new MatchClauses(
        variables.pattern,
        variables.names(),
        match.getStrictStart().booleanValue(),
        match.getStrictEnd().booleanValue(),
        within == null
            ? MatchClauses.NO_LIMIT
            : Durations.of(within, SourceLocation.of(within)).millis(),
        skip,
        skipVariables,
        rows != null && rows.getValue() == SqlMatchRecognize.RowsPerMatchOption.ALL_ROWS);
  }

  private SqlNode window() {
    return SqlWindow.create(
        null,
        null,
        copyOf(match.getPartitionList()),
        copyOf(order),
        SqlLiteral.createBoolean(false, position),
        null,
        null,
        null,
        position);
  }

  private SqlNodeList copyOf(List<SqlNode> keys) {
    return new SqlNodeList(keys.stream().map(SelectForms::copyOf).toList(), position);
  }
}
