package dev.tufa.adapter.rule;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.analysis.Analysis;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Replacements;
import dev.tufa.adapter.function.UserAggregate;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.plan.Assembly;
import dev.tufa.adapter.plan.FormatOneStates;
import dev.tufa.adapter.plan.Plan;
import dev.tufa.adapter.plan.Planner;
import dev.tufa.adapter.plan.Program;
import dev.tufa.adapter.plan.StateIds;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.storage.job.JobPlan;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.time.Rewinder;
import dev.tufa.streaming.time.TimeGate;
import dev.tufa.streaming.time.Timing;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelDistributions;
import org.apache.calcite.rel.logical.LogicalExchange;

/**
 * A rule's SQL, planned as a live query.
 *
 * @param stream the first that it reads, with the timing of all that its rows come from
 * @param tableClock rows that arrived before this see joined tables as they were then
 */
public record RuleProgram(String sql, Program program, StreamRelation stream, long tableClock) {
  /** The property in which a rule keeps {@link #tableClock()}. */
  public static final String TABLE_CLOCK = Replacements.TABLE_CLOCK;

  /**
   * Plans SQL that reads {@code source}. The first call must be made while the rule is designed.
   */
  public static RuleProgram of(Creation creation, RuleSource source, String sql) {
    List<Integer> keys =
        source.keyNames().stream().map(source.relation().schema()::indexOf).toList();
    Analysis query =
        new Analyzer(creation.scope(), FileAccess.NONE)
            .decorating(
                (relation, rel) ->
                    relation.name().equals(source.relation().name())
                        ? LogicalExchange.create(rel, RelDistributions.hash(keys))
                        : rel)
            .analyze(sql);
    return of(creation, sql, query, () -> tableClockOfReplaced(creation, source));
  }

  /** Plans the query of a materialized view. */
  public static RuleProgram of(Creation creation, Fragment query, Analysis analysis) {
    RuleProgram view =
        of(
            creation,
            query.text(),
            analysis,
            () ->
                creation
                    .scope()
                    .find(creation.name())
                    .filter(old -> old.dependencies().equals(analysis.dependencies()))
                    .map(
                        old ->
                            old.object() instanceof Derived kept
                                ? kept.query().tableClock()
                                : null));
    view.tellStates(creation, /* hasStage= */ false);
    return view;
  }

  private static RuleProgram of(
      Creation creation,
      String sql,
      Analysis query,
      Supplier<Optional<Long>> tableClockOfReplaced) {
    Program program = Planner.plan(query.rel(), query.columns(), Planner.Purpose.RULE);

    if (creation.catalog().store().isDurable()) {
      requireSaveable(program);
    }
    long tableClock =
        Long.parseLong(
            creation
                .properties()
                .computeIfAbsent(
                    TABLE_CLOCK,
                    key ->
                        Long.toString(
                            tableClockOfReplaced
                                .get()
                                .filter(clock -> clock != Long.MIN_VALUE)
                                .orElseGet(program::tableClock))));
    StreamRelation first = program.streams().iterator().next();
    boolean plays = program.streams().stream().allMatch(StreamRelation::plays);
    RuleProgram rule =
        new RuleProgram(
            sql,
            program,
            new StreamRelation(first.name(), first.log(), first.layout(), program.timing(), plays),
            tableClock);
    rule.tellStates(creation, /* hasStage= */ true);
    return rule;
  }

  /** For the log that a job with this query writes. */
  public LogSpec logOf(Schema output, int timeColumn) {
    return new LogSpec(
        output, timeColumn, program.inputs().stream().map(StreamRelation::log).toList());
  }

  /** The gate before a {@link Stage} is another one under a lateness. */
  void tellStates(Creation creation, boolean hasStage) {
    if (creation.occasion() == Creation.Occasion.TRYING) {
      creation.states().clear();
      creation.states().addAll(StateIds.shapes(program, program.assemble(tableClock)));
      if (hasStage) {
        creation
            .states()
            .add(stream.timing().latenessMillis() > 0 ? "gate of the source" : "gate of the stage");
      }
    }
  }

  /**
   * A rule warms up on the tables as the one that it replaces saw them. By today's limits it would
   * find incidents in rows that were within theirs.
   */
  private static Optional<Long> tableClockOfReplaced(Creation creation, RuleSource source) {
    return creation
        .scope()
        .find(creation.name())
        .filter(old -> old.dependencies().contains(source.relation().name()))
        .map(
            old ->
                old.object() instanceof Derived rule && rule.keys().equals(source.keyNames())
                    ? rule.query().tableClock()
                    : null);
  }

  /** The same, but what looks at single rows sees one that may be misdated at once. */
  public RuleProgram passingSuspects() {
    return new RuleProgram(sql, program.passingSuspects().withoutMergeWaits(), stream, tableClock);
  }

  /** Refuses a function whose state cannot be put in a snapshot. */
  public static void requireSaveable(Program program) {
    program.parts().stream()
        .filter(Plan.Window.class::isInstance)
        .flatMap(part -> ((Plan.Window) part).calls().stream())
        .forEach(
            call -> {
              if (call.call().function() instanceof UserAggregate function
                  && !function.isSerializable()) {
                throw new TufaException(
                    ErrorCode.UNSUPPORTED,
                    "The state of "
                        + function.name()
                        + " cannot be saved for a restart. Make the class that its init returns Serializable.");
              }
            });
  }

  /** A new pipeline with no state. */
  public JobPlan newPlan() {
    return planOf(program.assemble(tableClock));
  }

  private JobPlan planOf(Assembly assembly) {
    boolean readsOne = program.streams().size() == 1;
    return new JobPlan(
            assembly.pipeline(),
            readsOne && ((Plan.Scan) assembly.sources().get(0)).withOffset(),
            FormatOneStates.ids(program, StateIds.assign(program, assembly)))
        .reading(readsOne ? stream.layout() : program.confluenceRows().layout());
  }

  /** The same query, for {@link #newPlan(Stage)}, which puts a gate of its own after it. */
  public RuleProgram beforeStage() {
    return stream.timing().latenessMillis() > 0
        ? this
        : new RuleProgram(sql, program.passingSuspects(), stream, tableClock);
  }

  /**
   * An operator that goes by the time in a column of the query's result.
   *
   * @param setUp is given the gate that stands before it
   */
  public record Stage(
      Operator operator,
      String stateName,
      int timeColumn,
      Consumer<TimeGate> setUp,
      boolean gatedInFormatOne) {}

  /** A new pipeline that goes on with a stage, behind a gate with the stage's keys. */
  public JobPlan newPlan(Stage stage) {
    Assembly assembly = program.assemble(tableClock);
    JobPlan plan = planOf(assembly);
    if (stream.timing().latenessMillis() > 0) {
      return plan.then(assembly.behindGate(stage.operator, stage.setUp), stage.stateName);
    }
    List<Integer> keys = requireNonNull(stage.operator.state()).keyColumns();
    Timing timing = stream.plays() ? stream.timing().withoutWait() : stream.timing();
    TimeGate gate = new TimeGate(program.columns(), keys, stage.timeColumn, timing, true);
    stage.setUp.accept(gate);
    JobPlan gated = plan.then(gate, "gate of " + stage.stateName);
    List<Integer> places = IntStream.range(0, keys.size()).boxed().toList();
    return (stage.gatedInFormatOne ? gated : plan)
        .then(
            new Rewinder(gate, stage.operator, places, column -> true, column -> true),
            stage.stateName);
  }
}
