package dev.tufa.adapter.alert;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.adapter.analysis.Analysis;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.analysis.SingleTable;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.plan.Planner;
import dev.tufa.adapter.plan.Program;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;

/** Plans conditions that read only some columns of a table's rows, and no other table. */
public record PlainWhere(SingleTable table, List<String> columns, Planner.Purpose purpose) {
  /** Gives a row for each that meets the condition. */
  public Program plan(String condition) {
    String sql =
        "SELECT 1 FROM (SELECT %1$s FROM %2$s) AS %2$s WHERE %3$s"
            .formatted(
                columns.isEmpty() ? "1" : SqlText.names(columns),
                SqlText.name(table.name()),
                condition);
    Analysis query = new Analyzer(table, FileAccess.NONE).analyze(sql);
    if (query.parameters().size() > 0) {
      throw new TufaException(ErrorCode.INVALID_QUERY, "It cannot have a parameter.");
    }
    return Planner.plan(query.rel(), query.columns(), purpose);
  }

  /** An error points to the user's own text, and ends with the advice. */
  @CanIgnoreReturnValue
  public Program plan(Fragment written, String advice) {
    try {
      return plan(SqlText.of(written.node()));
    } catch (TufaException e) {
      String cause = e.getMessage().replaceAll("^Line \\d+, column \\d+: | The columns of .*", "");
      throw written.position().error(e.code(), cause + " " + advice);
    }
  }
}
