package dev.tufa.adapter.alert;

import dev.tufa.adapter.analysis.SingleTable;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.plan.Planner;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compiles the WHERE clauses of ALTER ALERT, which pick keys. */
record KeyConditions(StreamRelation alert, List<String> keys, FunctionTable functions) {
  static final String ALL = "TRUE";

  /** Reads an optional WHERE clause, checks it, and returns its condition as SQL. */
  String read(SqlReader reader) {
    if (!reader.accept("WHERE")) {
      return ALL;
    }
    Fragment written = reader.expression();
    where()
        .plan(
            written,
            "This WHERE is a plain condition on the alert's keys: %s."
                .formatted(keys.isEmpty() ? "it has none" : SqlText.names(keys)));
    return SqlText.of(written.node());
  }

  /** A key on which the condition is NULL or fails is not picked. */
  Predicate<List<@Nullable Object>> compile(String condition) {
    Pipeline filter = where().plan(condition).assemble(Long.MIN_VALUE).pipeline();
    BatchBuilder row = new BatchBuilder(alert.schema());
    return key -> {
      @Nullable Object[] values = new Object[alert.schema().size()];
      System.arraycopy(key.toArray(), 0, values, 1, key.size());
      row.addRow(values);
      try {
        return filter.push(0, row.build(), Step.NO_CLOCK, RowProblems.STRICT).size() > 0;
      } catch (TufaException e) {
        return false;
      }
    };
  }

  private PlainWhere where() {
    return new PlainWhere(
        new SingleTable(alert.name(), alert, functions), keys, Planner.Purpose.RULE);
  }
}
