package dev.tufa.adapter.plan;

import java.util.List;
import java.util.Map;

/** Says which of a rule's states a snapshot of format 1 has at each position. */
public final class FormatOneStates {
  private FormatOneStates() {}

  /** Format 1 numbered the parts that have a state, inputs first. */
  public static List<String> ids(Program program, Map<Plan, String> idsByPart) {
    return program.parts().stream().filter(idsByPart::containsKey).map(idsByPart::get).toList();
  }
}
