package dev.tufa.adapter.analysis;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Litmus;

/**
 * The keys of an ORDER BY that stand for items of the select list. Calcite checks such a key all
 * over again, and fails to recognise it if it has FILTER, OVER or a column of USING.
 */
final class SortKeys {
  private static final Set<SqlKind> DIRECTIONS =
      Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST);

  private SortKeys() {}

  /** Replaces each key that repeats an item's expression by that item's number. */
  static void number(SqlSelect select) {
    SqlNodeList keys = select.getOrderList();
    List<SqlNode> items =
        select.getSelectList().stream()
            .takeWhile(item -> !(item instanceof SqlIdentifier name && name.isStar()))
            .map(SqlUtil::stripAs)
            .toList();
    for (int i = 0; keys != null && i < keys.size(); i++) {
      keys.set(i, number(keys.get(i), items));
    }
  }

  private static SqlNode number(SqlNode key, List<SqlNode> items) {
    if (!(key instanceof SqlCall call)) {
      return key;
    } else if (call.isA(DIRECTIONS)) {
      return call.getOperator()
          .createCall(call.getParserPosition(), number(call.operand(0), items));
    }
    int index = Iterables.indexOf(items, item -> item.equalsDeep(key, Litmus.IGNORE));
    return index < 0
        ? key
        : SqlLiteral.createExactNumeric("" + (index + 1), key.getParserPosition());
  }

  /** Whether a key is the number or the name of one item of a validated select list. */
  static boolean isItem(SqlNode key, SqlNodeList items) {
    if (key.isA(DIRECTIONS)) {
      return isItem(((SqlCall) key).operand(0), items);
    } else if (key instanceof SqlNumericLiteral number) {
      return IntStream.rangeClosed(1, items.size()).anyMatch(i -> number.toString().equals("" + i));
    }
    return key instanceof SqlIdentifier name
        && name.isSimple()
        && items.stream()
                .filter(item -> name.getSimple().equalsIgnoreCase(SqlValidatorUtil.alias(item)))
                .count()
            == 1;
  }
}
