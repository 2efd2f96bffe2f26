package dev.tufa.adapter.parse;

import dev.tufa.streaming.error.ErrorCode;
import java.math.BigDecimal;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSampleSpec;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.util.Litmus;
import org.jspecify.annotations.Nullable;

/** Clauses that the grammar takes, and that would then have no effect, or not the one they name. */
final class IgnoredClauses {
  private static final Pattern PART_OF_TIME = Pattern.compile("(?i)YY|MM|MON|DD|DY|DAY|HH|MI|SS");

  private IgnoredClauses() {}

  static void check(@Nullable SqlNode node) {
    if (node instanceof SqlNodeList list) {
      list.forEach(IgnoredClauses::check);
    } else if (node instanceof SqlCall call) {
      String reason = reason(call);
      if (reason != null) {
        throw SourceLocation.of(call).error(ErrorCode.UNSUPPORTED, reason);
      }
      call.getOperandList().forEach(IgnoredClauses::check);
    }
  }

  private static @Nullable String reason(SqlCall call) {
    if (call instanceof SqlWindow window && !window.isAllowPartial()) {
      return "DISALLOW PARTIAL is not supported. Test count(*) over the same window.";
    } else if (call instanceof SqlOrderBy sort) {
      return reason(sort);
    } else if (call instanceof SqlSelect select
        && select.getGroup() != null
        && select.getGroup().stream().anyMatch(key -> isStrayText(key, select))) {
      return "GROUP BY of quoted text groups nothing. A column's name goes in double quotes.";
    }
    return switch (call.getKind()) {
      case EXTEND -> "A query cannot add columns to a table. Compute them in the select list.";
      case TABLESAMPLE ->
          call.<SqlLiteral>operand(1).getValue() instanceof SqlSampleSpec.SqlSubstitutionSampleSpec
              ? "There are no named samples. Use TABLESAMPLE BERNOULLI (percent)."
              : null;
      case UNION ->
          saysStream(call.operand(1)) && !saysStream(call.operand(0))
              ? "STREAM makes the whole query live, so it goes after the first SELECT. To replay and then follow, use WHERE _offset >= 0."
              : null;

      case OVER ->
          call.<SqlCall>operand(0).getOperator().isName("ntile", false)
                  && call.operand(1) instanceof SqlWindow window
                  && window.getLowerBound() != null
              ? "ntile divides the whole partition. Leave out the frame."
              : null;
      case CAST, SAFE_CAST ->
          call.operandCount() > 2 && !PART_OF_TIME.matcher(call.operand(2).toString()).find()
              ? "FORMAT is for dates and times, as in 'YYYY-MM-DD'. For a number, use round or a DECIMAL."
              : null;
      default -> null;
    };
  }

  private static @Nullable String reason(SqlOrderBy sort) {
    if (Stream.of(sort.offset, sort.fetch).anyMatch(IgnoredClauses::isNoCount)) {
      return "LIMIT and OFFSET take a whole number of rows.";
    }
    for (SqlNode item : sort.orderList) {
      SqlNode key = item;
      while (key.isA(Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))) {
        key = ((SqlCall) key).operand(0);
      }
      if (key instanceof SqlCharStringLiteral || isNoCount(key)) {
        return "ORDER BY of a constant sorts nothing. Give a column's number, or its name with no quotes or double ones.";
      }
    }
    return null;
  }

  /** Tools group by every item that they select, constants too. */
  private static boolean isStrayText(SqlNode key, SqlSelect select) {
    return key instanceof SqlCharStringLiteral
        && select.getSelectList().stream()
            .noneMatch(item -> SqlUtil.stripAs(item).equalsDeep(key, Litmus.IGNORE));
  }

  private static boolean isNoCount(@Nullable SqlNode node) {
    if (!(node instanceof SqlNumericLiteral literal)) {
      return false;
    }
    BigDecimal number = literal.getValueAs(BigDecimal.class);
    return number.signum() < 0 || number.stripTrailingZeros().scale() > 0;
  }

  private static boolean saysStream(SqlNode query) {
    return query instanceof SqlSelect select
        ? select.isKeywordPresent(SqlSelectKeyword.STREAM)
        : query.isA(SqlKind.SET_QUERY) && saysStream(((SqlCall) query).operand(0));
  }
}
