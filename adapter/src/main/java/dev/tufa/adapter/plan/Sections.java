package dev.tufa.adapter.plan;

import com.google.common.collect.Lists;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Pipeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexInputRef;

/**
 * Cuts a rule's pipeline where its key changes. Each section is as long as it can be while all its
 * states have some column of its input among their keys.
 */
public final class Sections {
  private static final int NONE = -1;

  private final Assembly assembly;
  private final Pipeline pipeline;

  /** The parts that all rows come through, from the scan up. */
  private final List<Plan> cuts;

  private final List<Holder> holders = new ArrayList<>();

  /** A node with a state, whose key is these columns of {@code input}. */
  private record Holder(int node, Plan input, List<Integer> keys) {}

  private Sections(Program program, Pipeline pipeline) {
    this.pipeline = pipeline;
    assembly = program.assemble(Long.MIN_VALUE);
    Set<Plan> parts = program.parts();
    Plan source = assembly.sources().get(0);
    List<Plan.Scan> scans = Lineage.scans(program.plan()).distinct().toList();
    int lastScan = scans.stream().mapToInt(assembly::nodeOf).max().orElseThrow();
    // Offsets are numbered where they are read, so they order nothing beyond a cut.
    cuts =
        scans.stream().anyMatch(Plan.Scan::withOffset)
            ? List.of(source)
            : Stream.concat(
                    Stream.of(source),
                    parts.stream()
                        .filter(part -> assembly.nodeOf(part) >= lastScan && canCutAt(part, parts)))
                .distinct()
                .toList();
    for (Plan part : parts) {
      if (part instanceof Plan.Stage stage) {
        addHolder(assembly.nodeOf(stage), stage.input());
      } else if (part instanceof Plan.Merge) {
        // It goes by its inputs as wholes too, so its rows cannot be shared out.
        holders.add(new Holder(assembly.nodeOf(part) - 1, part, List.of()));
        holders.add(new Holder(assembly.nodeOf(part), part, List.of()));
      }
    }
    for (int node = assembly.nodeOf(program.plan()) + 1; node <= pipeline.lastNode(); node++) {
      addHolder(node, program.plan());
    }
    holders.sort(Comparator.comparingInt(Holder::node));
  }

  /**
   * The sections, in the order that rows pass them.
   *
   * @param pipeline the program's, perhaps followed by operators whose keys are columns of its
   *     result
   */
  public static List<Section> of(Program program, Pipeline pipeline) {
    Sections cutter = new Sections(program, pipeline);
    List<Section> sections = new ArrayList<>();
    int output = pipeline.lastNode();
    do {
      sections.add(0, cutter.endingAt(output));
      output = sections.get(0).inputNode();
    } while (output > 0);
    return sections;
  }

  private boolean canCutAt(Plan cut, Set<Plan> parts) {
    int node = assembly.nodeOf(cut);
    return cut.schema().columns().stream().noneMatch(c -> c.type().kind() == DataType.Kind.ANY)
        && parts.stream()
            .filter(part -> assembly.nodeOf(part) > node)
            .flatMap(part -> part.inputs().stream())
            .allMatch(input -> assembly.nodeOf(input) >= node);
  }

  private void addHolder(int node, Plan input) {
    KeyedState<?> state = pipeline.stateOf(node);
    if (state != null) {
      holders.add(new Holder(node, input, state.keyColumns()));
    }
  }

  private Section endingAt(int output) {
    if (!between(cuts.get(0), output).hasState()) {
      return between(cuts.get(0), output);
    }
    return longestKeyed(output).orElseGet(() -> shortestUndivided(output));
  }

  private Optional<Section> longestKeyed(int output) {
    return cuts.stream()
        .map(cut -> between(cut, output))
        .filter(section -> !section.routing().isEmpty())
        .findFirst();
  }

  /** It reaches down only until what lies below can be divided. */
  private Section shortestUndivided(int output) {
    return Lists.reverse(cuts).stream()
        .map(cut -> between(cut, output))
        .filter(section -> section.hasState() && longestKeyed(section.inputNode()).isPresent())
        .findFirst()
        .orElseGet(() -> between(cuts.get(0), output));
  }

  private Section between(Plan cut, int output) {
    int input = assembly.nodeOf(cut);
    List<List<Integer>> keys =
        holders.stream()
            .filter(holder -> holder.node > input && holder.node <= output)
            .map(holder -> holder.keys.stream().map(key -> trace(holder.input, key, cut)).toList())
            .toList();
    Schema schema = cut instanceof Plan.Scan scan ? scan.stream().schema() : cut.schema();
    List<Integer> routing =
        IntStream.range(0, keys.isEmpty() ? 0 : schema.size())
            .filter(column -> hashesAlikeEverywhere(schema.type(column)))
            .filter(column -> keys.stream().allMatch(key -> key.contains(column)))
            .boxed()
            .toList();
    return new Section(
        input,
        output,
        schema,
        routing,
        keys.stream().map(key -> routing.stream().map(key::indexOf).toList()).toList());
  }

  private static boolean hashesAlikeEverywhere(DataType type) {
    return type.storage() != DataType.Storage.OBJECT || type.isNumeric();
  }

  /** The column of {@code cut} that a column of a part above it is a copy of, or NONE. */
  private int trace(Plan part, int column, Plan cut) {
    if (column == NONE || part.equals(cut)) {
      return column;
    } else if (part instanceof Plan.Scan) {
      return cut instanceof Plan.Scan ? column : NONE;
    }
    if (part instanceof Plan.Stage stage) {
      return trace(stage.input(), inputColumn(stage, column), cut);
    }
    if (part instanceof Plan.Merge) {
      return NONE;
    }
    List<Integer> byArm =
        part.inputs().stream().map(arm -> trace(arm, column, cut)).distinct().toList();
    return byArm.size() == 1 ? byArm.get(0) : NONE;
  }

  /** The input column that a stage's column is a copy of, or -1. */
  static int inputColumn(Plan.Stage stage, int column) {
    if (stage instanceof Plan.Project project) {
      return project.items().get(column) instanceof RexInputRef copy ? copy.getIndex() : NONE;
    } else if (stage instanceof Plan.Matches matches) {
      return column < matches.keys().size() ? matches.keys().get(column) : NONE;
    } else if (stage instanceof Plan.HopGroup group) {
      return column < group.keys().size() ? group.keys().get(column) : NONE;
    } else if (stage instanceof Plan.Silence gaps) {
      return column > 0 && column <= gaps.keys().size() ? gaps.keys().get(column - 1) : NONE;
    }
    boolean keepsColumns =
        stage instanceof Plan.Filter
            || stage instanceof Plan.Window
            || stage instanceof Plan.Gate
            || stage instanceof Plan.Hop
            || stage instanceof Plan.Widening;
    return keepsColumns && column < stage.input().schema().size() ? column : NONE;
  }
}
