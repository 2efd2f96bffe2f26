package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.TextAsNumber;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.function.Argument;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexInputRef;
import org.jspecify.annotations.Nullable;

/**
 * Says which of a rule's states a snapshot of format 1 has at each position. It numbered the parts
 * that have a state, inputs first.
 *
 * <p>Without a lateness, a rule then had no gate on its source, but one just before the first
 * operator that went by the time. The source's gate takes over the keys of such a gate.
 */
public final class FormatOneStates {
  private static final String NO_STATE = "";

  private final List<String> ids = new ArrayList<>();

  /** The parts whose rows had passed a gate. */
  private final Set<Plan> gated = new HashSet<>();

  private final Set<List<Object>> formerGates = new HashSet<>();

  private FormatOneStates() {}

  public static List<String> ids(Program program, Map<Plan, String> idsByPart) {
    // Such a state holds another type now, so it is rebuilt: no snapshot fits an empty list.
    if (idsByPart.keySet().stream().anyMatch(FormatOneStates::computesWithText)) {
      return List.of();
    }
    FormatOneStates states = new FormatOneStates();
    program.parts().forEach(part -> states.add(part, idsByPart));
    return states.ids;
  }

  private static boolean computesWithText(Plan part) {
    return (part instanceof Plan.Project project
            && project.items().stream().anyMatch(TextAsNumber::isComputedWith))
        || part.inputs().stream().anyMatch(FormatOneStates::computesWithText);
  }

  private void add(Plan part, Map<Plan, String> idsByPart) {
    if (!(part instanceof Plan.Stage stage)) {
      return;
    }
    if (gated.contains(stage.input()) || (stage instanceof Plan.Gate gate && gate.inFormatOne())) {
      gated.add(stage);
    } else if (hadGate(stage)) {
      gated.add(stage);
      if (formerGates.add(List.of(stage.input(), keysOf(stage)))) {
        String heir = idsByPart.getOrDefault(heirOf(stage), NO_STATE);
        ids.add(ids.contains(heir) ? NO_STATE : heir);
      }
    }
    if (idsByPart.containsKey(stage) && !(stage instanceof Plan.Gate gate && !gate.inFormatOne())) {
      ids.add(idsByPart.get(stage));
    }
  }

  private static boolean hadGate(Plan.Stage stage) {
    return timeColumnsOf(stage)
        .anyMatch(
            column ->
                column >= 0
                    && Lineage.of(stage.input(), column)
                        .filter(from -> from.isTime() && !from.scan().stream().plays())
                        .filter(from -> from.exact() || isRoundedTime(stage.input(), column))
                        .isPresent());
  }

  private static boolean isRoundedTime(Plan input, int column) {
    Plan part = input;
    while (part instanceof Plan.Gate || part instanceof Plan.Window) {
      part = part.inputs().get(0);
    }
    return part instanceof Plan.Project project
        && Lineage.of(project.input(), Lineage.risesWith(project.items().get(column)))
            .filter(Gates::isStreamTime)
            .isPresent();
  }

  private static IntStream timeColumnsOf(Plan.Stage stage) {
    if (stage instanceof Plan.HopGroup hop) {
      return IntStream.of(hop.timeColumn());
    } else if (stage instanceof Plan.Silence gaps) {
      return IntStream.of(gaps.timeColumn());
    } else if (stage instanceof Plan.Window window) {
      return IntStream.concat(
          window.order().stream().mapToInt(key -> key.column()),
          window.calls().stream()
              .filter(each -> each.call().function().name().equals("alert_state"))
              .map(each -> each.call().arguments())
              .filter(arguments -> arguments.stream().anyMatch(FormatOneStates::isDuration))
              .mapToInt(arguments -> arguments.get(0).column()));
    }
    return IntStream.empty();
  }

  private static boolean isDuration(Argument argument) {
    return argument.type().kind() == DataType.Kind.INTERVAL_MILLIS;
  }

  private static List<Integer> keysOf(Plan.Stage stage) {
    if (stage instanceof Plan.HopGroup hop) {
      return hop.keys();
    }
    return stage instanceof Plan.Window window ? window.keys() : ((Plan.Silence) stage).keys();
  }

  /** The gate below a stage, if it has the same keys and its rows begin the stage's own. */
  private static Plan.@Nullable Gate heirOf(Plan.Stage stage) {
    Gates.Below below = Gates.keyedBy(stage.input(), keysOf(stage)).orElse(null);
    if (below == null
        || below.gate().inFormatOne()
        || !below.keys().equals(IntStream.range(0, below.keys().size()).boxed().toList())) {
      return null;
    }
    int width = below.gate().schema().size();
    for (Plan part = stage.input(); !(part instanceof Plan.Gate); part = part.inputs().get(0)) {
      if (part instanceof Plan.Project project && !keepsFirst(project, width)) {
        return null;
      }
    }
    return below.gate();
  }

  private static boolean keepsFirst(Plan.Project project, int width) {
    return project.items().size() >= width
        && IntStream.range(0, width)
            .allMatch(i -> project.items().get(i) instanceof RexInputRef at && at.getIndex() == i);
  }
}
