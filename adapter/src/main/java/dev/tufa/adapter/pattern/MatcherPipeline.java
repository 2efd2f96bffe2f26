package dev.tufa.adapter.pattern;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.storage.job.JobPlan;
import dev.tufa.storage.job.SharedPipeline;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.pattern.MatcherSettings;
import dev.tufa.streaming.pattern.PatternDefinition;
import dev.tufa.streaming.pattern.PatternMatcher;
import dev.tufa.streaming.time.TimeGate;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** The query that gives patterns their rows, and then their matcher. */
final class MatcherPipeline implements SharedPipeline<MatcherPipeline> {
  private final Map<Integer, PatternDefinition> definitions;
  private final PatternMatcher matcher;
  private final JobPlan plan;

  MatcherPipeline(PatternInput input, Map<Integer, PatternDefinition> definitions, int cores) {
    this.definitions = definitions;
    MatcherSettings settings = input.settings();
    matcher = new PatternMatcher(settings, cores);
    definitions.forEach(matcher::add);
    plan =
        input
            .rows()
            .newPlan(
                new RuleProgram.Stage(
                    matcher, "matches", settings.timeColumn(), TimeGate::forgetIdleKeys, true));
  }

  /** A pipeline for one pattern, whose output has only its columns, and which fails if it does. */
  static JobPlan alone(PatternInput input, PatternDefinition definition) {
    MatcherPipeline alone = new MatcherPipeline(input, Map.of(0, definition), 1);
    alone
        .plan
        .pipeline()
        .append(
            (rows, step) -> {
              alone.drainFailures(
                  (pattern, failure) -> {
                    throw failure;
                  });
              return rows.withColumns(
                  IntStream.range(0, rows.width() - 1)
                      .mapToObj(rows::column)
                      .toArray(Vector[]::new));
            });
    return alone.plan;
  }

  @Override
  public JobPlan plan() {
    return plan;
  }

  @Override
  public void absorb(int member, MatcherPipeline alone) {
    matcher.add(member, requireNonNull(alone.definitions.get(member)));
    matcher.absorb(alone.matcher);
  }

  @Override
  public void remove(int member) {
    matcher.remove(member);
  }

  @Override
  public void drainFailures(BiConsumer<Integer, TufaException> failures) {
    IntList stopped = matcher.drainStopped();
    for (int i = 0; i < stopped.size(); i++) {
      failures.accept(stopped.getInt(i), requireNonNull(matcher.failure(stopped.getInt(i))));
    }
  }
}
