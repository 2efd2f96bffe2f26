package dev.tufa.adapter.engine;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.rule.RuleSource;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Converts values for the columns that they are written to. Nothing is cut off or wrapped round.
 */
final class Assignment {
  private Assignment() {}

  /** A batch in {@code to}'s types, which shares the vectors that need no conversion. */
  static Batch convert(Batch rows, Schema from, Schema to) {
    Vector[] columns = new Vector[to.size()];
    for (int i = 0; i < columns.length; i++) {
      DataType type = from.type(i);
      boolean fits =
          type.equals(to.type(i))
              || (type.kind() == DataType.Kind.VARCHAR && to.type(i).equals(DataType.VARCHAR));
      columns[i] = fits ? rows.column(i) : Vector.of(to.type(i), rows.size());
      for (int row = 0; !fits && row < rows.size(); row++) {
        Object stored = rows.column(i).get(row);
        boolean asText = stored != null && to.type(i).kind() == DataType.Kind.VARCHAR;
        columns[i].set(
            row,
            store(
                to.column(i),
                asText
                    ? Values.format(type, requireNonNull(stored))
                    : Values.toJava(type, stored)));
      }
    }
    return rows.withColumns(columns);
  }

  static @Nullable Object store(Column column, @Nullable Object value) {
    try {
      return Values.store(column.type(), value);
    } catch (TufaException e) {
      throw new TufaException(e.code(), "Column " + column.name() + ": " + e.getMessage(), e);
    }
  }

  /** The positions of named columns; of all, if {@code names} is empty. */
  static List<Integer> columns(Relation target, List<SqlIdentifier> names) {
    return columns(target, target.name(), names);
  }

  /** {@code alias} is what the statement calls the target. */
  static List<Integer> columns(Relation target, String alias, List<SqlIdentifier> names) {
    Schema schema = target.schema();
    List<Integer> columns = new ArrayList<>();
    for (SqlIdentifier name : names) {
      if (!name.isSimple() && !Util.last(name.skipLast(1).names).equalsIgnoreCase(alias)) {
        throw SourceLocation.of(name)
            .error(ErrorCode.INVALID_QUERY, name + " is not a column of " + alias + ".");
      }
      int column =
          schema
              .columns()
              .indexOf(RuleSource.column(target, Util.last(name.names), SourceLocation.of(name)));
      if (columns.contains(column)) {
        throw SourceLocation.of(name)
            .error(ErrorCode.INVALID_QUERY, "The column " + name + " is named twice.");
      }
      columns.add(column);
    }
    return names.isEmpty() ? IntStream.range(0, schema.size()).boxed().toList() : columns;
  }

  /** Rows of some columns as rows of all, with NULL in the others. */
  static Batch spread(Batch rows, List<Integer> columns, Schema all) {
    Vector[] vectors = new Vector[all.size()];
    for (int i = 0; i < vectors.length; i++) {
      int given = columns.indexOf(i);
      vectors[i] = given >= 0 ? rows.column(given) : Vector.ofNulls(all.type(i), rows.size());
    }
    return rows.withColumns(vectors);
  }

  /**
   * A parameter, NULL or time in quotes that is assigned as it is has its column's type, so that it
   * can stand beside other rows' expressions.
   */
  static SqlNode typed(SqlNode value, DataType type) {
    boolean isQuotedTime =
        value instanceof SqlCharStringLiteral
            && (type.isTime() || type.kind() == DataType.Kind.TIME);
    if (!isQuotedTime
        && !(value instanceof SqlDynamicParam)
        && !SqlUtil.isNullLiteral(value, false)) {
      return value;
    }
    // A CAST to a length would cut the text off, where the assignment refuses it.
    DataType wide = type.kind() == DataType.Kind.VARCHAR ? DataType.VARCHAR : type;
    return SqlStdOperatorTable.CAST.createCall(
        value.getParserPosition(), value, SqlReader.ofAccepted(wide.toString()).type());
  }
}
