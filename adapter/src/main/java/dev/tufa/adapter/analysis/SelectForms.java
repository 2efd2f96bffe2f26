package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.expression.Bucket;
import dev.tufa.adapter.parse.ClauseSpellings;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Writes out DISTINCT ON, GROUP BY ALL and an aggregate's order, and readies a gap fill. */
final class SelectForms {
  private static final Set<SqlKind> DIRECTIONS =
      Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST);

  private final Predicate<SqlCall> isAggregate;
  private final SeriesCalls series;

  SelectForms(Predicate<SqlCall> isAggregate, SeriesCalls series) {
    this.isAggregate = isAggregate;
    this.series = series;
  }

  /** The call, changed in place, or what stands for it. */
  SqlCall writeOut(SqlCall call) {
    if (call instanceof SqlOrderBy sort
        && (sort.query instanceof SqlWith with ? with.body : sort.query)
            instanceof SqlSelect select) {
      distinctOn(select, sort.orderList);
    } else if (call instanceof SqlSelect select) {
      distinctOn(select, SqlNodeList.EMPTY);
      groupByAll(select);
      allowForGaps(select);
    } else if (call.getKind() == SqlKind.WITHIN_GROUP
        && call.operand(0) instanceof SqlCall function
        && function.getOperator().getName().matches("(?i)count|min|max|(bit|bool)_(and|or|xor)")) {
      // No order changes these, and Calcite takes none.
      return function;
    } else if (call.getKind() == SqlKind.WITHIN_GROUP
        && call.operand(0) instanceof SqlBasicCall function
        && function.getOperator().getName().matches("(?i)arg_(min|max)")) {
      // An order settles their ties, and Calcite allows one only under their other names.
      String name = function.getOperator().getName().substring("arg_".length()) + "_by";
      function.setOperator(
          new SqlUnresolvedFunction(
              new SqlIdentifier(name, function.getParserPosition()),
              null,
              null,
              null,
              null,
              SqlFunctionCategory.USER_DEFINED_FUNCTION));
    }
    return call;
  }

  private static void distinctOn(SqlSelect select, SqlNodeList order) {
    SqlNodeList all = select.getSelectList();
    if (all.isEmpty()
        || !(all.get(0) instanceof SqlCall keys)
        || !keys.getOperator().getName().equals(ClauseSpellings.DISTINCT_ON)) {
      return;
    }
    if (select.getQualify() != null || select.getFrom() == null || keys.operandCount() == 0) {
      throw SourceLocation.of(keys)
          .error(
              ErrorCode.UNSUPPORTED,
              "DISTINCT ON needs keys and a FROM, and does not go with QUALIFY.");
    }
    SqlParserPos position = keys.getParserPosition();
    SqlNodeList items = new SqlNodeList(Util.skip(all), all.getParserPosition());
    SqlWindow window =
        SqlWindow.create(
            null,
            null,
            new SqlNodeList(
                keys.getOperandList().stream().map(key -> meaningOf(key, items)).toList(),
                position),
            new SqlNodeList(order.stream().map(key -> meaningOf(key, items)).toList(), position),
            SqlLiteral.createBoolean(false, position),
            null,
            null,
            null,
            position);
    select.setSelectList(items);
    select.setQualify(
        SqlStdOperatorTable.EQUALS.createCall(
            position,
            SqlStdOperatorTable.OVER.createCall(
                position, SqlStdOperatorTable.ROW_NUMBER.createCall(position), window),
            SqlLiteral.createExactNumeric("1", position)));
  }

  /** A copy of a key, or of the item that it numbers or names. */
  private static SqlNode meaningOf(SqlNode key, SqlNodeList items) {
    if (key instanceof SqlCall direction && direction.isA(DIRECTIONS)) {
      return direction
          .getOperator()
          .createCall(key.getParserPosition(), meaningOf(direction.operand(0), items));
    }
    for (int i = 0; i < items.size(); i++) {
      SqlNode item = items.get(i);
      if (key instanceof SqlNumericLiteral && isStar(item)) {
        break;
      } else if (key instanceof SqlNumericLiteral
          ? key.toString().equals("" + (i + 1))
          : key instanceof SqlIdentifier name
              && name.isSimple()
              && item.getKind() == SqlKind.AS
              && name.getSimple().equalsIgnoreCase(SqlValidatorUtil.alias(item))) {
        return copyOf(SqlUtil.stripAs(item));
      }
    }
    if (key instanceof SqlNumericLiteral) {
      throw SourceLocation.of(key)
          .error(
              ErrorCode.INVALID_QUERY,
              "With DISTINCT ON, a number must be that of an item before any *. Name the column.");
    }
    return copyOf(key);
  }

  static SqlNode copyOf(SqlNode node) {
    return requireNonNull(
        node.accept(
            new SqlShuttle() {
              @Override
              public SqlNode visit(SqlIdentifier name) {
                return name.clone(name.getParserPosition());
              }

              @Override
              public SqlNode visit(SqlCall call) {
                CallCopyingArgHandler copier = new CallCopyingArgHandler(call, true);
                call.getOperator().acceptCall(this, call, false, copier);
                return copier.result();
              }
            }));
  }

  private static boolean isStar(SqlNode item) {
    return item instanceof SqlIdentifier name && name.isStar();
  }

  private void groupByAll(SqlSelect select) {
    SqlNodeList group = select.getGroup();
    if (group == null
        || group.size() != 1
        || !(group.get(0) instanceof SqlIdentifier all)
        || !all.names.equals(List.of(ClauseSpellings.ALL_ITEMS))) {
      return;
    }
    SqlNodeList keys = new SqlNodeList(group.getParserPosition());
    SqlNodeList items = select.getSelectList();
    for (int i = 0; i < items.size(); i++) {
      SqlNode item = SqlUtil.stripAs(items.get(i));
      if (isStar(item)) {
        throw SourceLocation.of(item)
            .error(ErrorCode.INVALID_QUERY, "GROUP BY ALL needs the columns by name, not *.");
      } else if (has(item, SqlIdentifier.class::isInstance) && !has(item, this::readsSeveralRows)) {
        keys.add(SqlLiteral.createExactNumeric("" + (i + 1), item.getParserPosition()));
      }
    }
    select.setGroupBy(keys);
  }

  private boolean readsSeveralRows(SqlNode node) {
    return node instanceof SqlCall call
        && (call.getKind() == SqlKind.OVER || isAggregate.test(call));
  }

  /** Calcite takes the least of a group's values for never NULL, but a gap has none. */
  private void allowForGaps(SqlSelect select) {
    Predicate<SqlNode> fillsGaps = node -> series.calls(node, Bucket.GAPFILL.getName());
    SqlNodeList items = select.getSelectList();
    if (!has(items, fillsGaps) && !has(select.getGroup(), fillsGaps)) {
      return;
    } else if (select.getGroup() == null) {
      throw SourceLocation.of(select)
          .error(ErrorCode.INVALID_QUERY, "time_bucket_gapfill must be a key of GROUP BY.");
    }
    for (int i = 0; i < items.size(); i++) {
      SqlNode value = SqlUtil.stripAs(items.get(i));
      if (!has(value, this::readsSeveralRows)) {
        continue;
      }
      if (items.get(i).getKind() == SqlKind.AS) {
        ((SqlCall) items.get(i)).setOperand(0, OtherDialects.nullable(value));
      } else {
        items.set(i, OtherDialects.nullable(value));
      }
    }
  }

  /** Whether an expression has such a part, outside its subqueries. */
  private static boolean has(@Nullable SqlNode node, Predicate<SqlNode> test) {
    if (node instanceof SqlNodeList list) {
      return list.stream().anyMatch(item -> has(item, test));
    }
    return node != null
        && (test.test(node)
            || (node instanceof SqlCall call
                && !call.isA(SqlKind.QUERY)
                && call.getOperandList().stream().anyMatch(operand -> has(operand, test))));
  }
}
