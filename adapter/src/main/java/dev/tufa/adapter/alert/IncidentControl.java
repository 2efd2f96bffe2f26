package dev.tufa.adapter.alert;

import dev.tufa.adapter.plan.KeyPath;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.streaming.alert.OpenIncidents;
import dev.tufa.streaming.job.JobPlan;
import dev.tufa.streaming.log.HistoryReader;
import dev.tufa.streaming.log.LogEntry;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An alert's running pipeline, as its recorded commands and the system tables reach it. */
final class IncidentControl implements Consumer<String> {
  /** Followed by a condition on the keys. */
  static final String FORGET = "FORGET ";

  static final String REPLACED = "REPLACED";

  final OpenIncidents incidents;
  private final KeyConditions conditions;
  private final List<KeyPath.Held> keyedStates;

  private IncidentControl(KeyConditions conditions, List<KeyPath.Held> keyedStates) {
    this.conditions = conditions;
    this.keyedStates = keyedStates;
    incidents = new OpenIncidents(conditions.alert().schema());
  }

  /** The plan of the alert's SQL, with the open incidents kept after it. */
  static JobPlan addTo(JobPlan plan, RuleProgram rule, KeyConditions conditions) {
    List<Integer> keys = IntStream.rangeClosed(1, conditions.keys().size()).boxed().toList();
    var control =
        new IncidentControl(
            conditions, new KeyPath(rule.program(), keys).statesIn(plan.pipeline()));
    return plan.then(control.incidents, "open incidents").withCommands(control);
  }

  @Override
  public void accept(String command) {
    if (command.equals(REPLACED)) {
      incidents.reconcileWith(() -> published(conditions.alert()), "{\"reason\":\"replaced\"}");
      return;
    }
    Predicate<List<@Nullable Object>> picked =
        conditions.compile(command.substring(FORGET.length()));
    keyedStates.forEach(state -> state.forget(picked));
    incidents.close(picked, "{\"reason\":\"forgotten\"}");
  }

  /** The incidents that are open by the alert's stored rows. */
  static OpenIncidents published(StreamRelation alert) {
    OpenIncidents published = new OpenIncidents(alert.schema());
    Step step = new Step(Step.Kind.ROWS, Step.NO_CLOCK, RowProblems.STRICT);
    HistoryReader rows = alert.log().history();
    for (LogEntry entry = rows.next(); entry != null; entry = rows.next()) {
      published.process(entry.rows(), step);
    }
    return published;
  }
}
