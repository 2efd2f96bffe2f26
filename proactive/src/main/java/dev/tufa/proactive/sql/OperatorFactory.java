package dev.tufa.proactive.sql;

import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.storage.job.JobPlan;
import dev.tufa.storage.job.PipelineFactory;
import dev.tufa.streaming.operator.Operator;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Makes pipelines that run a query and then one operator, and remembers the newest such operator.
 */
final class OperatorFactory<O extends Operator> implements PipelineFactory {
  private final Supplier<O> operators;
  private final Function<O, JobPlan> plans;
  private volatile O newest;

  final RuleProgram program;

  /** {@code plans} puts an operator after a new pipeline of the program. */
  OperatorFactory(RuleProgram program, Supplier<O> operators, Function<O, JobPlan> plans) {
    this.program = program;
    this.operators = operators;
    this.plans = plans;
    newest = operators.get();
  }

  @Override
  public JobPlan create(Map<String, String> facts) {
    O operator = operators.get();
    newest = operator;
    return plans.apply(operator);
  }

  O newest() {
    return newest;
  }
}
