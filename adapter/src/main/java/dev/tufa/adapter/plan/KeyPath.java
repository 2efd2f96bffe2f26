package dev.tufa.adapter.plan;

import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Pipeline;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows the key of a rule's rows down its plan, as far as its columns are plain copies. */
public final class KeyPath {
  private final Program program;

  /** Where the key stands in each stage's input; -1 for a column that is not there. */
  private final Map<Plan.Stage, List<Integer>> inInputs = new LinkedHashMap<>();

  /**
   * A state that is kept by the key.
   *
   * @param places where each column of the key stands in the state's own
   */
  public record Held(Plan.Stage stage, KeyedState<?> state, List<Integer> places) {
    public Stream<List<@Nullable Object>> keys() {
      Stream.Builder<List<@Nullable Object>> keys = Stream.builder();
      state.forEachKey(key -> keys.add(select(key, places)));
      return keys.build();
    }

    public void forget(Predicate<List<@Nullable Object>> picked) {
      state.removeIf(key -> picked.test(select(key, places)));
    }

    /** Whether it only helps to judge the key's next row, as a model or a moving mean does. */
    public boolean isPassive() {
      return stage instanceof Plan.Window && !holdsAlertState(stage);
    }
  }

  static List<@Nullable Object> select(List<@Nullable Object> values, List<Integer> places) {
    List<@Nullable Object> chosen = new ArrayList<>();
    places.forEach(place -> chosen.add(values.get(place)));
    return chosen;
  }

  static boolean holdsAlertState(Plan part) {
    return part instanceof Plan.Window window
        && window.calls().get(0).call().function().name().equals("alert_state");
  }

  /** {@code keys} are columns of the program's result. */
  public KeyPath(Program program, List<Integer> keys) {
    this.program = program;
    follow(program.plan(), keys);
  }

  private void follow(Plan part, List<Integer> keys) {
    if (part instanceof Plan.StreamJoin join) {
      int width = join.left().schema().size();
      follow(join.left(), keys.stream().map(key -> key < width ? key : -1).toList());
    } else if (!(part instanceof Plan.Stage stage)) {
      part.inputs().forEach(arm -> follow(arm, keys));
    } else if (!inInputs.containsKey(stage)) {
      List<Integer> below =
          keys.stream().map(key -> key < 0 ? key : Sections.inputColumn(stage, key)).toList();
      inInputs.put(stage, below);
      follow(stage.input(), below);
    }
  }

  /** The states that are kept by just this key, in a pipeline that begins with the program's. */
  public List<Held> statesIn(Pipeline pipeline) {
    Assembly alike = program.assemble(Long.MIN_VALUE);
    List<Held> held = new ArrayList<>();
    inInputs.forEach(
        (stage, keys) -> {
          KeyedState<?> state = pipeline.stateOf(alike.nodeOf(stage));
          if (state != null && Set.copyOf(state.keyColumns()).equals(Set.copyOf(keys))) {
            held.add(
                new Held(stage, state, keys.stream().map(state.keyColumns()::indexOf).toList()));
          }
        });
    return held;
  }
}
