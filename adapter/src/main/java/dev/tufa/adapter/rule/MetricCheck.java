package dev.tufa.adapter.rule;

import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether one metric is why a rule's SQL was refused. Calcite's position is then in text
 * that the user never wrote, so the metric's own takes its place.
 */
public final class MetricCheck {
  private MetricCheck() {}

  /** Throws if the metric is at fault. */
  public static void check(
      Creation creation, RuleSource source, @Nullable Windowing windowing, Fragment metric) {
    RuleQuery query =
        new RuleQuery(
            source,
            windowing,
            0,
            false,
            new ExpressionTypes(creation.scope(), source.relation().name()),
            false);
    RuleQuery.Evaluation evaluation = query.evaluate(metric);
    DataType type;
    try {
      type =
          RuleProgram.of(
                  creation,
                  source,
                  query.with(
                      "SELECT " + evaluation.condition() + " FROM " + evaluation.from().get()))
              .program()
              .columns()
              .type(0);
    } catch (TufaException e) {
      // A fault of the source itself shows without any metric.
      RuleProgram.of(creation, source, "SELECT 1 FROM " + SqlText.name(source.relation().name()));
      throw metric
          .position()
          .error(
              e.code(),
              "In "
                  + metric.text()
                  + ": "
                  + e.getMessage().replaceFirst("^Line \\d+, column \\d+: ", ""));
    }
    if (type.kind() != DataType.Kind.BOOLEAN) {
      throw metric
          .position()
          .error(
              ErrorCode.INVALID_QUERY,
              "A metric must be BOOLEAN, but %1$s is %2$s. Compare it with a limit, such as %1$s > 100."
                  .formatted(metric.text(), type));
    }
  }
}
