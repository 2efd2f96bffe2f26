package dev.tufa.adapter.plan;

import static java.util.stream.Collectors.joining;

import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.join.JoinBand;
import dev.tufa.streaming.window.WindowCall;
import java.util.List;

/** A plan as EXPLAIN shows it: one operator a line, each above its inputs. */
public final class PlanText {
  private PlanText() {}

  public static String of(Plan plan) {
    return (describe(plan)
            + "\n"
            + plan.inputs().stream().map(input -> of(input).indent(2)).collect(joining()))
        .stripTrailing();
  }

  private static String describe(Plan plan) {
    Object details = "";
    if (plan instanceof Plan.Scan scan) {
      details =
          scan.stream().name()
              + scan.bounds().stream()
                  .map(
                      bound ->
                          ", "
                              + scan.stream().schemaWithOffset().column(bound.column()).name()
                              + " "
                              + bound.comparison().sql
                              + " "
                              + bound.value())
                  .collect(joining());
    } else if (plan instanceof Plan.Rows rows) {
      details = rows.description();
    } else if (plan instanceof Plan.Filter filter) {
      details = filter.condition();
    } else if (plan instanceof Plan.Project project) {
      details = project.items();
    } else if (plan instanceof Plan.Lookup lookup) {
      details = lookup.table().name();
    } else if (plan instanceof Plan.Joining join) {
      boolean isAsOf = join.bands().stream().anyMatch(JoinBand::isAsOf);
      details =
          (isAsOf ? "ASOF " : "")
              + join.kind()
              + (join.bands().isEmpty() || isAsOf ? " " : " by range ")
              + join.keys().stream().map(key -> "$" + key.left() + " = $" + key.right()).toList()
              + (join.condition() == null ? "" : " " + join.condition());
    } else if (plan instanceof Plan.Window window) {
      details = calls(window.calls().stream().map(WindowCall::call).toList(), window.keys());
    } else if (plan instanceof Plan.HopGroup group) {
      details =
          calls(group.calls(), group.keys())
              + (group.stepsPerWindow() == Plan.Hop.SESSIONS ? " in sessions" : "");
    } else if (plan instanceof Plan.Matches matches) {
      details =
          matches.clauses().variables()
              + " by "
              + matches.keys().stream().map(key -> "$" + key).toList();
    } else if (plan instanceof Plan.Group group) {
      details = calls(group.calls(), group.keys());
    }
    return (plan.getClass().getSimpleName() + " " + details).strip();
  }

  private static String calls(List<Call> calls, List<Integer> keys) {
    return calls.stream().map(call -> call.function().name()).toList()
        + " by "
        + keys.stream().map(key -> "$" + key).toList();
  }
}
