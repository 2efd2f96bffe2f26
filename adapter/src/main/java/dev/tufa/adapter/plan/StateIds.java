package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.Frame;
import dev.tufa.streaming.join.JoinShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.jspecify.annotations.Nullable;

/**
 * Names each state of a rule for what it remembers, as in {@code frames by k: avg(v) ROWS 8 0}.
 *
 * <p>A name has the kind of operator, its keys, and its aggregates with their frames. A column is
 * given as the stored columns that it is made from, with a mark for each window on the way. So the
 * wording of the SQL, its scalar expressions, the order of rows and the place in the pipeline play
 * no part. Snapshots hold these names: a change to them needs a new format.
 */
public final class StateIds {
  private final IdentityHashMap<Plan, List<Set<String>>> origins = new IdentityHashMap<>();

  private final Program program;

  private StateIds(Program program) {
    this.program = program;
  }

  /** Names the states of a program's new pipeline, and returns the ids by part. */
  public static Map<Plan, String> assign(Program program, Assembly assembly) {
    StateIds names = new StateIds(program);
    Map<Plan, String> ids = new HashMap<>();
    for (Plan part : program.parts()) {
      int node = assembly.nodeOf(part);
      var state = assembly.pipeline().stateOf(node);
      if (state != null && part instanceof Plan.Stage stage) {
        ids.put(part, assembly.pipeline().nameState(node, names.of(stage, state.keyColumns())));
      } else if (part instanceof Plan.Merge merge) {
        String name = names.of(merge);
        assembly.pipeline().nameState(node - 1, "inputs of " + name);
        ids.put(part, assembly.pipeline().nameState(node, name));
      }
    }
    return ids;
  }

  /**
   * Each state's id, with the types of the rows that it may hold, and how many results wait for
   * them.
   */
  public static Set<String> shapes(Program program, Assembly assembly) {
    Map<Plan, Long> uses = new HashMap<>(Map.of(program.plan(), 1L));
    for (Plan part : Lists.reverse(List.copyOf(program.parts()))) {
      part.inputs().forEach(input -> uses.merge(input, requireNonNull(uses.get(part)), Long::sum));
    }
    Set<String> shapes = new HashSet<>();
    assign(program, assembly)
        .forEach((part, id) -> shapes.add(uses.get(part) + " of " + id + shapeOf(part, program)));
    return shapes;
  }

  private static Object shapeOf(Plan part, Program program) {
    if (part instanceof Plan.StreamJoin join) {
      // It keeps only the columns that are read, and for as long as its band says.
      JoinShape shape = program.shapeOf(join);
      return List.of(
          typesOf(shape.needed(true).schema()),
          typesOf(shape.needed(false).schema()),
          join.band(),
          join.keys());
    }
    return typesOf(part.inputs().get(0).schema());
  }

  private static List<DataType> typesOf(Schema columns) {
    return columns.columns().stream().map(Column::type).toList();
  }

  private String of(Plan.Merge merge) {
    return (merge instanceof Plan.Aligned ? "union of " : "join of ")
        + String.join("+", union(originsOf(merge).stream()));
  }

  private String of(Plan.Stage stage, List<Integer> keyColumns) {
    List<Set<String>> input = originsOf(stage.input());
    String keys =
        keyColumns.stream()
            .map(key -> String.join("+", input.get(key)))
            .collect(joining(", ", " by ", ""));
    if (stage instanceof Plan.Window window) {
      return "frames"
          + keys
          + list(
              window.calls().stream()
                  .map(each -> describe(each.call(), input) + describe(each.frame())));
    } else if (stage instanceof Plan.HopGroup hop) {
      return (hop.stepsPerWindow() == Plan.Hop.SESSIONS
              ? "sessions"
              : "windows of " + hop.stepsPerWindow() + " steps")
          + keys
          + list(hop.calls().stream().map(call -> describe(call, input)));
    } else if (stage instanceof Plan.Matches matches) {
      return "matches of " + String.join(" ", matches.clauses().variables()) + keys;
    } else if (stage instanceof Plan.Silence) {
      return "silences" + keys;
    } else if (stage instanceof Plan.Gate gate) {
      // An only gate has one name, so that its state outlasts a change of the lateness.
      boolean isBesideAnother =
          !gate.holdsSuspects()
              && program.parts().stream()
                  .anyMatch(part -> part instanceof Plan.Gate other && other.holdsSuspects());
      return (isBesideAnother ? "passing gate" : "gate") + keys;
    }
    throw new IllegalStateException("The state of " + stage.getClass() + " has no name");
  }

  private static String list(Stream<String> calls) {
    return calls.sorted().distinct().collect(joining(", ", ": ", ""));
  }

  /** Several functions read one model, and which of them are called changes nothing in it. */
  private static String describe(Call call, List<Set<String>> input) {
    String function = call.function().isSequential() ? "model" : call.function().name();
    return function + "(" + String.join("+", originsOf(call, input)) + ")";
  }

  private static String describe(Frame frame) {
    return frame.equals(Frame.ROWS_SO_FAR)
        ? ""
        : " " + frame.unit() + " " + frame.start() + " " + frame.end();
  }

  private List<Set<String>> originsOf(Plan part) {
    List<Set<String>> known = origins.get(part);
    if (known == null) {
      known = trace(part);
      origins.put(part, known);
    }
    return known;
  }

  private List<Set<String>> trace(Plan part) {
    List<Set<String>> columns = new ArrayList<>();
    if (part instanceof Plan.Stage stage) {
      List<Set<String>> input = originsOf(stage.input());
      for (int column = 0, width = part.schema().size(); column < width; column++) {
        int copied = Sections.inputColumn(stage, column);
        columns.add(copied >= 0 ? input.get(copied) : computed(stage, column, input));
      }
    } else if (part instanceof Plan.StreamJoin) {
      part.inputs().forEach(side -> columns.addAll(originsOf(side)));
    } else if (part.inputs().isEmpty()) {
      List<String> first = part instanceof Plan.Scan scan ? scan.stream().firstNames() : List.of();
      first.forEach(name -> columns.add(Set.of(name)));
      part.schema().names().stream().skip(first.size()).forEach(name -> columns.add(Set.of(name)));
    } else {
      for (int column = 0; column < part.schema().size(); column++) {
        int at = column;
        columns.add(union(part.inputs().stream().map(arm -> originsOf(arm).get(at))));
      }
    }
    return columns;
  }

  private static Set<String> computed(Plan.Stage stage, int column, List<Set<String>> input) {
    if (stage instanceof Plan.Project project) {
      return union(
          RelOptUtil.InputFinder.bits(project.items().get(column)).asList().stream()
              .map(input::get));
    }
    Call call = callOf(stage, column);
    return call == null
        ? Set.of(stage.schema().column(column).name())
        : union(originsOf(call, input).stream().map(name -> Set.of(name + "'")));
  }

  /** The call whose result a column is, if any. */
  static @Nullable Call callOf(Plan.Stage stage, int column) {
    if (stage instanceof Plan.Window window) {
      int call = column - window.input().schema().size();
      return call < 0 ? null : window.calls().get(call).call();
    } else if (stage instanceof Plan.HopGroup hop) {
      int call = column - hop.keys().size() - Plan.Hop.BOUNDS.size();
      return call < 0 ? null : hop.calls().get(call);
    }
    return null;
  }

  private static Set<String> originsOf(Call call, List<Set<String>> input) {
    return union(
        call.arguments().stream()
            .filter(argument -> !argument.isConstant())
            .map(Argument::column)
            .map(input::get));
  }

  private static Set<String> union(Stream<Set<String>> sets) {
    return sets.collect(TreeSet::new, Set::addAll, Set::addAll);
  }
}
