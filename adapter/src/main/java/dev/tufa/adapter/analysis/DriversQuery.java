package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.function.DriversAggregate;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlShuttle;

/** Writes {@code DRIVERS(table, DESCRIPTOR(flag), DESCRIPTOR(columns))} as a query. */
final class DriversQuery {
  private static final String INPUT = "_drivers_input";
  private static final String QUERY =
      """
      SELECT d.* FROM (
        SELECT %1$s(flagged_rows, total_rows, %2$s) AS drivers FROM (
          SELECT count(*) FILTER (WHERE CAST(%3$s AS BOOLEAN)) AS flagged_rows,
            count(%3$s) AS total_rows, %2$s
          FROM %4$s GROUP BY %2$s)) AS g, UNNEST(g.drivers) AS d (%2$s, %5$s)""";

  private DriversQuery() {}

  static SqlNode of(SqlCall call) {
    if (call.operandCount() != 3
        || !(call.operand(0).isA(SqlKind.QUERY)
            || call.operand(0).getKind() == SqlKind.EXPLICIT_TABLE)
        || names(call, 1).size() != 1) {
      throw misuse(call);
    }
    List<String> columns = names(call, 2);
    if (columns.size() > DriversAggregate.MOST_COLUMNS) {
      throw SourceLocation.of(call)
          .error(
              ErrorCode.INVALID_QUERY,
              "DRIVERS takes up to "
                  + DriversAggregate.MOST_COLUMNS
                  + " columns, not "
                  + columns.size()
                  + ".");
    }
    List<String> measures = DriversAggregate.MEASURES.stream().map(Column::name).toList();
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    taken.addAll(measures);
    for (String column : columns) {
      if (!taken.add(column)) {
        throw SourceLocation.of(call)
            .error(
                ErrorCode.INVALID_QUERY,
                "DRIVERS would have two columns named '" + column + "'. Rename or remove one.");
      }
    }
    String sql =
        QUERY.formatted(
            DriversAggregate.NAME,
            SqlText.names(columns),
            SqlText.names(names(call, 1)),
            INPUT,
            SqlText.names(measures));
    SqlShuttle withInput =
        new SqlShuttle() {
          @Override
          public SqlNode visit(SqlIdentifier name) {
            // An error must point into the user's text, not into ours.
            return name.names.equals(List.of(INPUT))
                ? call.operand(0)
                : name.clone(call.getParserPosition());
          }
        };
    return requireNonNull(new SqlReader(sql).query().node().accept(withInput));
  }

  private static List<String> names(SqlCall call, int operand) {
    if (!(call.operand(operand) instanceof SqlCall descriptor
        && descriptor.getOperator().isName("DESCRIPTOR", false))) {
      throw misuse(call);
    }
    List<String> names = new ArrayList<>();
    for (SqlNode item : descriptor.getOperandList()) {
      if (!(item instanceof SqlIdentifier name && name.isSimple())) {
        throw misuse(call);
      }
      names.add(name.getSimple());
    }
    return names;
  }

  private static TufaException misuse(SqlCall call) {
    return SourceLocation.of(call)
        .error(
            ErrorCode.INVALID_QUERY,
            "Write DRIVERS(TABLE name, DESCRIPTOR(flag), DESCRIPTOR(column, ...)).");
  }
}
