package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.expression.Bucket;
import dev.tufa.adapter.expression.Series;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.Durations;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** The calls of time-series functions, in the forms that Calcite's validator takes. */
final class SeriesCalls {
  private static final Pattern DATE_FIRST = Pattern.compile("\\d{4}-\\d\\d-\\d\\d.*");

  private final FunctionTable functions;

  SeriesCalls(FunctionTable functions) {
    this.functions = functions;
  }

  boolean calls(@Nullable SqlNode node, String name) {
    return node instanceof SqlCall call
        && call.getOperator() instanceof SqlUnresolvedFunction
        && call.getOperator().isName(name, false)
        && !functions.isUsers(name);
  }

  /** The call, or what stands for it. Its operands are still to be rewritten. */
  SqlCall translate(SqlCall call) {
    SqlParserPos position = call.getParserPosition();
    if (Stream.of(Bucket.PLAIN, Bucket.DATE_BIN, Bucket.GAPFILL)
        .anyMatch(bucket -> calls(call, bucket.getName()))) {
      for (int i = 0; i < call.operandCount(); i++) {
        call.setOperand(i, i == 0 ? asDuration(call.operand(i)) : asTime(call.operand(i)));
      }
    } else if (calls(call, "to_timestamp") && call.operandCount() == 1) {
      return (SqlCall)
          OtherDialects.fill(
              "timestamp_millis(CAST(CAST(? AS DOUBLE) * 1000 AS BIGINT))",
              call.<SqlNode>operand(0));
    } else if (call.getOperator().getName().matches("(?i)SESSION_(START|END)")
        && call.operandCount() == 2) {
      // Calcite would give the start for both.
      return (SqlCall)
          (call.getOperator().isName("SESSION_START", false)
              ? OtherDialects.fill("min(?)", call.<SqlNode>operand(0))
              : OtherDialects.fill(
                  "CAST(max(?) AS TIMESTAMP) + ?", call.operand(0), call.operand(1)));
    } else if (calls(call, "SESSION")
        && call.operandCount() == 3
        && call.operand(0).getKind() == SqlKind.SET_SEMANTICS_TABLE) {
      return withKeysInDescriptor(call);
    } else if (isSeries(call)) {
      SqlIdentifier name = new SqlIdentifier(Series.INSTANCE.getName(), position);
      return SqlStdOperatorTable.AS.createCall(
          position, unnest(call.operand(0)), name, name.clone(position));
    } else if (call.getKind() == SqlKind.AS && isSeries(call.operand(0))) {
      // As in PostgreSQL, the table's name also names its column.
      SqlNode column = Util.last(call.getOperandList()).clone(position);
      return SqlStdOperatorTable.AS.createCall(
          position, unnest(call.<SqlCall>operand(0).operand(0)), call.operand(1), column);
    } else if (call instanceof SqlSelect select && select.getFrom() == null) {
      moveSeriesToFrom(select);
    } else if (calls(call, Series.INSTANCE.getName())) {
      throw SourceLocation.of(call)
          .error(
              ErrorCode.INVALID_QUERY,
              "generate_series goes in FROM, as in FROM generate_series(1, 10) AS g (i).");
    }
    return call;
  }

  /** For Flink's form, {@code SESSION(TABLE t PARTITION BY k, DESCRIPTOR(time), gap)}. */
  private static SqlCall withKeysInDescriptor(SqlCall call) {
    SqlCall table = call.operand(0);
    if (!table.<SqlNodeList>operand(2).isEmpty()) {
      throw SourceLocation.of(table)
          .error(ErrorCode.INVALID_QUERY, "SESSION goes by its time. Leave out ORDER BY.");
    }
    SqlParserPos position = call.getParserPosition();
    SqlNode keys =
        call.<SqlCall>operand(1)
            .getOperator()
            .createCall(position, table.<SqlNodeList>operand(1).getList());
    return call.getOperator()
        .createCall(position, table.operand(0), call.operand(1), keys, call.operand(2));
  }

  private boolean isSeries(SqlNode node) {
    return node.getKind() == SqlKind.COLLECTION_TABLE
        && calls(((SqlCall) node).operand(0), Series.INSTANCE.getName());
  }

  private void moveSeriesToFrom(SqlSelect select) {
    SqlNodeList items = select.getSelectList();
    for (int i = 0; i < items.size() && select.getFrom() == null; i++) {
      SqlNode value = SqlUtil.stripAs(items.get(i));
      if (calls(value, Series.INSTANCE.getName())) {
        SqlParserPos position = value.getParserPosition();
        select.setFrom(SqlStdOperatorTable.COLLECTION_TABLE.createCall(position, value));
        SqlNode column = new SqlIdentifier(Series.INSTANCE.getName(), position);
        if (items.get(i).getKind() == SqlKind.AS) {
          ((SqlCall) items.get(i)).setOperand(0, column);
        } else {
          items.set(i, column);
        }
      }
    }
  }

  private static SqlCall unnest(SqlCall series) {
    List<SqlNode> operands = new ArrayList<>();
    for (SqlNode operand : series.getOperandList()) {
      String type =
          series.operandCount() == 3 && isDuration(series.operand(2)) ? "TIMESTAMP" : "BIGINT";
      operands.add(
          operands.size() == 2 && isDuration(operand)
              ? asDuration(operand)
              : OtherDialects.typed(asTime(operand), type));
    }
    SqlParserPos position = series.getParserPosition();
    return SqlStdOperatorTable.UNNEST.createCall(
        position, Series.INSTANCE.createCall(position, operands));
  }

  private static boolean isDuration(SqlNode node) {
    return node instanceof SqlCharStringLiteral
        || node instanceof SqlIntervalLiteral
        || node.getKind() == SqlKind.INTERVAL;
  }

  private static SqlNode asDuration(SqlNode node) {
    return node instanceof SqlCharStringLiteral text
        ? literal(
            SqlText.interval(
                Durations.ofText(text.getValueAs(String.class), SourceLocation.of(node))),
            node)
        : node;
  }

  private static SqlNode asTime(SqlNode node) {
    return node instanceof SqlCharStringLiteral text
            && DATE_FIRST.matcher(text.getValueAs(String.class)).matches()
        ? literal(
            SqlText.timestamp(
                (Long)
                    requireNonNull(
                        Values.store(DataType.TIMESTAMP, text.getValueAs(String.class)))),
            node)
        : node;
  }

  private static SqlNode literal(String sql, SqlNode at) {
    return new SqlReader(sql).expression().node().clone(at.getParserPosition());
  }
}
