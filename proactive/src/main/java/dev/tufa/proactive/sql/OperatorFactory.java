package dev.tufa.proactive.sql;

import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.streaming.job.JobPlan;
import dev.tufa.streaming.job.PipelineFactory;
import dev.tufa.streaming.operator.Operator;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Makes pipelines that run a query and then one operator, and remembers the newest such operator.
 */
final class OperatorFactory<O extends Operator> implements PipelineFactory {
  final RuleProgram program;

  private final Supplier<O> operators;
  private final String stateName;
  private volatile O newest;

  OperatorFactory(RuleProgram program, String stateName, Supplier<O> operators) {
    this.program = program;
    this.stateName = stateName;
    this.operators = operators;
    newest = operators.get();
  }

  @Override
  public JobPlan create(Map<String, String> facts) {

    O operator = operators.get();

    newest = operator;
    return program.newPlan().then(operator, stateName);
  }

  O newest() {
    return newest;
  }
}
