package dev.tufa.adapter.alert;

import dev.tufa.adapter.plan.KeyPath;
import dev.tufa.adapter.plan.KeyProbe;
import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.storage.job.JobPlan;
import dev.tufa.storage.log.HistoryReader;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.alert.JoinedValues;
import dev.tufa.streaming.alert.OpenIncidents;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An alert's running pipeline, as its recorded commands and the system tables reach it. */
final class IncidentControl implements Consumer<String> {
  /** Followed by a condition on the keys. */
  static final String FORGET = "FORGET ";

  static final String REPLACED = "REPLACED";
  static final String DROPPED = "DROPPED";
  static final String TABLES_CHANGED = "TABLES CHANGED";

  final OpenIncidents incidents;
  private final RuleProgram rule;
  private final KeyConditions conditions;
  private final List<KeyPath.Held> keyedStates;
  private final KeyProbe probe;
  private final Map<KeyProbe.Link, JoinedValues> joined = new HashMap<>();
  private boolean isDropped;

  private IncidentControl(RuleProgram rule, KeyConditions conditions, Pipeline pipeline) {
    this.rule = rule;
    this.conditions = conditions;
    List<Integer> keys = keyColumns(conditions.keys().size());
    probe = new KeyProbe(rule.program(), keys);
    keyedStates = new KeyPath(rule.program(), keys).statesIn(pipeline);
    incidents = new OpenIncidents(conditions.alert().schema());
  }

  private static List<Integer> keyColumns(int count) {
    return IntStream.rangeClosed(1, count).boxed().toList();
  }

  /** The states that {@link #addTo} adds for this rule, and may not for another. */
  static List<String> statesFor(RuleProgram rule, int keyCount) {
    var links = new KeyProbe(rule.program(), keyColumns(keyCount)).links();
    return IntStream.range(0, links.size()).mapToObj(i -> i + links.get(i).stateName()).toList();
  }

  /** The plan of the alert's SQL, with the open incidents kept after it. */
  static JobPlan addTo(JobPlan plan, RuleProgram rule, KeyConditions conditions) {
    var control = new IncidentControl(rule, conditions, plan.pipeline());
    for (KeyProbe.Link link : control.probe.links()) {
      var values = new JoinedValues(link.input().schema(), link.keys(), link.joined());
      plan.watch(control.probe.nodeOf(link), values, link.stateName());
      control.joined.put(link, values);
    }
    return plan.then(control.incidents, "open incidents").withCommands(control);
  }

  @Override
  public void accept(String command) {
    switch (command) {
      case REPLACED ->
          incidents.reconcileWith(() -> published(conditions.alert().log()), reason("replaced"));
      case TABLES_CHANGED -> incidents.closeAt(this::forgetDroppedOut, reason("no longer joined"));
      case DROPPED -> {
        isDropped = true;
        forget(key -> true, "dropped");
      }
      default -> forget(conditions.compile(command.substring(FORGET.length())), "forgotten");
    }
  }

  boolean isDropped() {
    return isDropped;
  }

  /** The details of a clear that no reading brought about. */
  static String reason(String words) {
    return "{\"reason\":\"" + words + "\"}";
  }

  private void forget(Predicate<List<@Nullable Object>> picked, String why) {
    keyedStates.forEach(state -> state.forget(picked));
    joined.values().forEach(values -> values.state().removeIf(picked));
    incidents.close(picked, reason(why));
  }

  /** A key's models stay, so that a table which is emptied and filled again costs no warm-up. */
  private Predicate<List<@Nullable Object>> forgetDroppedOut(long clock) {
    List<KeyPath.Held> active = keyedStates.stream().filter(state -> !state.isPassive()).toList();
    KeyedState<?> open = incidents.state();
    List<List<@Nullable Object>> known =
        Stream.concat(
                open.slots().intStream().mapToObj(open::key),
                active.stream().flatMap(KeyPath.Held::keys))
            .toList();
    Predicate<List<@Nullable Object>> gone =
        probe.droppedOut(known, joined, Math.max(clock, rule.tableClock()));
    active.forEach(state -> state.forget(gone));
    return gone;
  }

  /** The incidents that are open by the alert's stored rows. */
  static OpenIncidents published(StreamLog alert) {
    OpenIncidents published = new OpenIncidents(alert.schema());
    Step step = new Step(Step.Kind.ROWS, Step.NO_CLOCK, RowProblems.STRICT);
    HistoryReader rows = alert.history();
    for (LogEntry entry = rows.next(); entry != null; entry = rows.next()) {
      published.process(entry.rows(), step);
    }
    return published;
  }
}
