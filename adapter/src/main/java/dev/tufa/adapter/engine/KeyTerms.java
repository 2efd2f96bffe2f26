package dev.tufa.adapter.engine;

import dev.tufa.adapter.objects.StoredTable;
import dev.tufa.adapter.parse.Literals;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * The terms of a WHERE that set each column of a primary key equal to a value, so that only one row
 * can meet it.
 *
 * @param values by column of the key, a stored value or a {@link SqlDynamicParam}
 * @param areAll whether the WHERE has no other term
 */
record KeyTerms(List<Object> values, boolean areAll) {
  /** Null if there are no such terms. */
  static @Nullable KeyTerms of(@Nullable SqlNode where, StoredTable table, String alias) {
    Schema key = table.schema().select(table.key());
    if (where == null || key.size() == 0) {
      return null;
    }
    List<SqlNode> terms = new ArrayList<>();
    addTerms(where, terms);
    @Nullable Object[] values = new Object[key.size()];
    for (SqlNode term : terms) {
      for (int side = 0; side < 2 && term.getKind() == SqlKind.EQUALS; side++) {
        int column = columnOf(((SqlCall) term).operand(side), key, alias);
        if (column >= 0 && values[column] == null) {
          values[column] = valueOf(((SqlCall) term).operand(1 - side), key.column(column));
        }
      }
    }
    List<Object> found = Arrays.stream(values).filter(Objects::nonNull).toList();
    return found.size() < key.size() ? null : new KeyTerms(found, terms.size() == key.size());
  }

  private static void addTerms(SqlNode condition, List<SqlNode> terms) {
    if (condition.getKind() == SqlKind.AND) {
      ((SqlCall) condition).getOperandList().forEach(part -> addTerms(part, terms));
    } else {
      terms.add(condition);
    }
  }

  /** The position of the column that a node names, bare or after {@code alias}; or -1. */
  static int columnOf(SqlNode node, Schema columns, String alias) {
    return node instanceof SqlIdentifier name
            && (name.isSimple()
                || (name.names.size() == 2 && name.names.get(0).equalsIgnoreCase(alias)))
        ? columns.indexOf(Util.last(name.names))
        : -1;
  }

  /** Null unless a comparison with the column is sure to take it as an assignment does. */
  private static @Nullable Object valueOf(SqlNode node, Column column) {
    if (!(node instanceof SqlLiteral literal)) {
      return node instanceof SqlDynamicParam ? node : null;
    }
    DataType type = column.type();
    boolean isPlain =
        literal instanceof SqlNumericLiteral number
            ? number.isInteger() && type.isInteger()
            : literal instanceof SqlCharStringLiteral && type.kind() == DataType.Kind.VARCHAR;
    try {
      return isPlain ? Assignment.store(column, Literals.toJava(literal)) : null;
    } catch (TufaException tooLarge) {
      return null;
    }
  }
}
