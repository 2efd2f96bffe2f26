package dev.tufa.adapter.rule;

import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.analysis.Scope;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/** Finds the type of a part of a rule's expression, before the rule has any SQL. Thread-safe. */
final class ExpressionTypes {
  private final Scope scope;
  private final String relation;
  private final Map<String, Optional<DataType>> known = new ConcurrentHashMap<>();

  ExpressionTypes(Scope scope, String relation) {
    this.scope = scope;
    this.relation = relation;
  }

  FunctionTable functions() {
    return scope.functions();
  }

  /** Empty for an expression with a mistake, which is left for the rule's own analysis to name. */
  Optional<DataType> of(SqlNode expression) {
    if (expression instanceof SqlIdentifier name && name.isSimple()) {
      var columns = scope.relation(relation).schema();
      int column = columns.indexOf(name.getSimple());
      if (column >= 0) {
        return Optional.of(columns.type(column));
      }
    }
    return MetricCall.of(expression, scope.functions())
        .map(this::ofCall)
        .orElseGet(() -> select(withoutCalls(expression)));
  }

  private Optional<DataType> ofCall(MetricCall call) {
    List<SqlNode> arguments =
        call.kind() == MetricCall.Kind.MOVING
            ? call.arguments().stream().limit(1).toList()
            : call.arguments();
    return select(
        call.text(arguments.stream().map(this::withoutCalls).toList()) + " OVER (ORDER BY 0)");
  }

  /** With a NULL of its type for each function of more than one row, since those do not nest. */
  private String withoutCalls(SqlNode expression) {
    SqlNode scalar =
        expression.accept(
            new SqlShuttle() {
              @Override
              public @Nullable SqlNode visit(SqlCall call) {
                return MetricCall.of(call, scope.functions())
                    .map(
                        each ->
                            ofCall(each).map(type -> "CAST(NULL AS " + type + ")").orElse("NULL"))
                    .map(text -> SqlReader.ofAccepted(text).expression().node())
                    .orElseGet(() -> super.visit(MetricTranslator.asComparison(call)));
              }
            });
    return SqlText.of(Objects.requireNonNull(scalar));
  }

  private Optional<DataType> select(String item) {
    return known.computeIfAbsent(
        item,
        text -> {
          try {
            String query = "SELECT " + text + " FROM " + SqlText.name(relation);
            return Optional.of(
                new Analyzer(scope, FileAccess.NONE).analyze(query).columns().type(0));
          } catch (TufaException e) {
            return Optional.empty();
          }
        });
  }
}
