package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Litmus;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an alias from hiding the column of the same name where the column must be meant. Calcite
 * would read the second {@code sum(v)} of {@code SELECT sum(v) AS v ... ORDER BY sum(v)} as {@code
 * sum(sum(v))}.
 */
final class ShadowedColumns {
  private static final SqlNameMatcher NAMES = SqlNameMatchers.withCaseSensitive(false);

  private final Validator validator;
  private final SelectScope scope;
  private final boolean grouped;
  private final Set<String> aliases = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /** The expressions of the select list and of GROUP BY. */
  private final List<SqlNode> computed = new ArrayList<>();

  private ShadowedColumns(Validator validator, SqlSelect select) {
    this.validator = validator;
    scope = requireNonNull(validator.getRawSelectScope(select));
    grouped = validator.isAggregate(select);
    for (SqlNode item : select.getSelectList()) {
      if (item.getKind() == SqlKind.AS) {
        computed.add(((SqlCall) item).operand(0));
        aliases.add(((SqlCall) item).<SqlIdentifier>operand(1).getSimple());
      } else {
        computed.add(item);
      }
    }
    computed.addAll(Objects.requireNonNullElse(select.getGroup(), List.of()));
  }

  /** Puts their table's name before such columns, in a SELECT whose FROM has been validated. */
  static void qualify(Validator validator, SqlSelect select) {
    ShadowedColumns columns = new ShadowedColumns(validator, select);
    if (!columns.aliases.isEmpty()) {
      Stream.of(select.getHaving(), select.getQualify(), select.getOrderList())
          .forEach(clause -> columns.visit(clause, false));
    }
  }

  private void visit(@Nullable SqlNode node, boolean meansColumn) {
    if (node instanceof SqlIdentifier name) {
      if (meansColumn && name.isSimple() && aliases.contains(name.getSimple())) {
        qualify(name);
      }
    } else if (node instanceof SqlNodeList list) {
      list.forEach(item -> visit(item, meansColumn));
    } else if (node instanceof SqlCall call && !call.isA(SqlKind.QUERY)) {
      boolean inside = meansColumn || readsColumns(call);
      if (call.getKind() == SqlKind.OVER) {
        // Over groups, a window function reads the select list's values, whatever its name.
        call.<SqlCall>operand(0).getOperandList().forEach(operand -> visit(operand, inside));
        visit(call.operand(1) instanceof SqlCall window ? window : null, inside);
      } else {
        call.getOperandList().forEach(operand -> visit(operand, inside));
      }
    }
  }

  private boolean readsColumns(SqlCall call) {
    return call.getKind() == SqlKind.OVER
        ? !grouped
        : call.isA(Set.of(SqlKind.FILTER, SqlKind.WITHIN_GROUP))
            || isAggregate(call.getOperator())
            || computed.stream().anyMatch(item -> item.equalsDeep(call, Litmus.IGNORE));
  }

  private boolean isAggregate(SqlOperator operator) {
    List<SqlOperator> meanings = new ArrayList<>(List.of(operator));
    if (operator.getSyntax() == SqlSyntax.FUNCTION) {
      validator
          .getOperatorTable()
          .lookupOperatorOverloads(
              operator.getNameAsId(), null, SqlSyntax.FUNCTION, meanings, NAMES);
    }
    return meanings.stream().anyMatch(SqlOperator::isAggregator);
  }

  private void qualify(SqlIdentifier name) {
    String column = name.getSimple();
    Set<String> tables = scope.findQualifyingTableNames(column, name, NAMES).keySet();
    String table =
        tables.size() == 1
            ? tables.iterator().next()
            : leftOfUsing(scope.getNode().getFrom(), column);
    if (table != null) {
      name.setNames(List.of(table, column), null);
    }
  }

  /** The first table of FROM, if the column is one of its USING and takes that table's value. */
  private @Nullable String leftOfUsing(@Nullable SqlNode from, String column) {
    if (!(from instanceof SqlJoin join) || join.getJoinType().generatesNullsOnLeft()) {
      return null;
    } else if (join.getLeft() instanceof SqlJoin) {
      return leftOfUsing(join.getLeft(), column);
    }
    List<String> using = validator.usingNames(join);
    return using != null && using.stream().anyMatch(column::equalsIgnoreCase)
        ? SqlValidatorUtil.alias(join.getLeft())
        : null;
  }
}
