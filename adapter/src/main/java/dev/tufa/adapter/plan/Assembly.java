package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.expression.Projection;
import dev.tufa.adapter.expression.Selection;
import dev.tufa.storage.log.ConfluenceRows;
import dev.tufa.streaming.aggregate.GapFill;
import dev.tufa.streaming.aggregate.GroupAggregate;
import dev.tufa.streaming.aggregate.HopAggregate;
import dev.tufa.streaming.aggregate.HopExpand;
import dev.tufa.streaming.aggregate.Sessions;
import dev.tufa.streaming.alert.Silences;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.join.UnnestOperator;
import dev.tufa.streaming.join.Unpivot;
import dev.tufa.streaming.operator.Limit;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.UnionAll;
import dev.tufa.streaming.time.TimeGate;
import dev.tufa.streaming.window.Contenders;
import dev.tufa.streaming.window.PartitionWindow;
import dev.tufa.streaming.window.SortKey;
import dev.tufa.streaming.window.SortedInput;
import dev.tufa.streaming.window.WindowOperator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A fresh pipeline for a plan, and what has to be fed to each of its sources. */
public final class Assembly {
  private final Pipeline pipeline = new Pipeline();
  private final List<Plan> sources = new ArrayList<>();
  private final Map<Plan, Integer> nodes = new HashMap<>();
  private final GateLinks gates;
  private final Program program;
  private final Plan root;
  private final Predicate<Plan> isFed;
  private final Bindings bindings;
  private final Function<Plan, Mode> modes;
  private final long tableClock;

  /** How the rows of all streams come through one source; null if each scan is one. */
  private final @Nullable ConfluenceRows confluence;

  Assembly(
      Program program, Plan root, Bindings bindings, Function<Plan, Mode> modes, long tableClock) {
    this(program, root, bindings, modes, tableClock, part -> false);
  }

  /** For a job. If it reads several streams, their rows come as those of a confluence. */
  Assembly(Program program, long tableClock) {
    this(
        program,
        program.plan(),
        Bindings.NONE,
        part -> Mode.LIVE,
        tableClock,
        part -> false,
        program.streams().size() > 1 ? program.confluenceRows() : null);
  }

  /** A part that {@code isFed} is run elsewhere, and becomes a source. */
  Assembly(
      Program program,
      Plan root,
      Bindings bindings,
      Function<Plan, Mode> modes,
      long tableClock,
      Predicate<Plan> isFed) {
    this(program, root, bindings, modes, tableClock, isFed, null);
  }

  private Assembly(
      Program program,
      Plan root,
      Bindings bindings,
      Function<Plan, Mode> modes,
      long tableClock,
      Predicate<Plan> isFed,
      @Nullable ConfluenceRows confluence) {
    this.confluence = confluence;
    this.isFed = isFed;
    this.program = program;
    this.root = root;
    this.bindings = bindings;
    this.modes = modes;
    this.tableClock = tableClock;
    gates = new GateLinks(program);
    if (confluence != null) {
      Schema all = confluence.layout().schema();
      node(Plan.Rows.of(Batch.empty(all), all));
    }
    node(root);
  }

  public Pipeline pipeline() {
    return pipeline;
  }

  /** By source number: a leaf of the plan, or a part that is fed. */
  public List<Plan> sources() {
    return sources;
  }

  /**
   * Joins an operator that will take the result to the plan's gate with the same keys, if there is
   * one, which is first given to {@code setUp}. Returns the operator to run.
   */
  public Operator behindGate(Operator operator, Consumer<TimeGate> setUp) {
    return gates.joinResult(operator, setUp);
  }

  /** The pipeline's node that gives a part's rows. */
  int nodeOf(Plan part) {
    return requireNonNull(nodes.get(part));
  }

  private int node(Plan plan) {
    Integer known = nodes.get(plan);
    if (known != null) {
      return known;
    }
    int node;
    if (isFed.test(plan)) {
      node = source(plan);
    } else if (plan instanceof Plan.Stage stage) {
      int input = node(stage.input());
      node = pipeline.add(gates.join(stage, operator(stage)), input);
    } else if (plan instanceof Plan.Merge merge) {
      node =
          Merges.operator(merge, program, bindings)
              .addTo(pipeline, merge.inputs().stream().map(this::node).toList());
    } else if (plan instanceof Plan.Union union) {
      node =
          pipeline.add(
              new UnionAll(union.schema(), union.schema().firstTimeColumn()),
              union.inputs().stream().map(this::node).toList());
    } else if (plan instanceof Plan.Scan scan && confluence != null) {
      int input = program.inputs().indexOf(scan.stream());
      node = pipeline.add(confluence.branch(input, scan.withOffset(), program.isRead(scan)), 0);
    } else if (plan instanceof Plan.Scan scan
        && !scan.withOffset()
        && Lineage.scans(root).anyMatch(withOffset(scan)::equals)) {
      int width = scan.schema().size();
      node =
          pipeline.add(
              (rows, step) ->
                  rows.withColumns(
                      IntStream.range(0, width).mapToObj(rows::column).toArray(Vector[]::new)),
              node(withOffset(scan)));
    } else {
      node = source(plan);
    }
    nodes.put(plan, node);
    return node;
  }

  private int source(Plan plan) {
    sources.add(plan);
    return pipeline.addSource(plan.schema());
  }

  private static Plan.Scan withOffset(Plan.Scan scan) {
    return new Plan.Scan(scan.stream(), true, scan.bounds());
  }

  private Operator operator(Plan.Stage stage) {
    Schema input = stage.input().schema();
    if (stage instanceof Plan.Project project) {
      return new Projection(program.itemsOf(project), bindings);
    } else if (stage instanceof Plan.Filter filter) {
      Operator selection =
          new Selection(program.conditionOf(stage), bindings, program.isRead(stage));
      return FirstTerm.of(filter)
          .map(term -> term.before(selection, program.isRead(stage.input())))
          .orElse(selection);
    } else if (stage instanceof Plan.Keyed keyed) {
      return keyed(keyed, modes.apply(keyed));
    } else if (stage instanceof Plan.Hop hop) {
      if (hop.empties().any()) {
        throw new TufaException(
            ErrorCode.UNSUPPORTED,
            "An empty window has no row to show. Group by window_start or window_end, or leave out the numbers of empty windows.");
      }
      return new HopExpand(input, hop.timeColumn(), hop.grid(), hop.stepsPerWindow());
    } else if (stage instanceof Plan.Silence gaps) {
      return new Silences(
          input, gaps.keys(), gaps.timeColumn(), gaps.limitMillis(), gaps.graceMillis());
    } else if (stage instanceof Plan.Gate gate) {
      return gates.operator(gate);
    } else if (stage instanceof Plan.Lookup lookup) {
      return new LookupJoin(program.joinOf(lookup, false, bindings), lookup, tableClock);
    } else if (stage instanceof Plan.Unpivot unpivot) {
      return new Unpivot(input, unpivot.labels(), unpivot.stacks(), program.isRead(stage));
    } else if (stage instanceof Plan.Unnest unnest) {
      return new UnnestOperator(input, unnest.arrays(), unnest.keepsEmpty());
    }
    Plan.Limit limit = (Plan.Limit) stage;
    return new Limit(
        program.count(limit.offset(), bindings, 0),
        program.count(limit.fetch(), bindings, Long.MAX_VALUE));
  }

  @CanIgnoreReturnValue
  static Operator keyed(Plan.Keyed stage, Mode mode) {
    Schema input = stage.input().schema();
    if (stage instanceof Plan.Window window) {
      return new WindowOperator(input, window.keys(), window.order(), window.calls(), mode);
    } else if (stage instanceof Plan.Contenders few) {
      return new Contenders(input, few.keys(), few.order(), few.places());
    } else if (stage instanceof Plan.Matches matches) {
      return MatchPlanner.operator(matches, mode);
    } else if (stage instanceof Plan.GapsFilled gaps) {
      return new GapFill(input, gaps.keys(), gaps.layout());
    } else if (stage instanceof Plan.Partitions window) {
      return new PartitionWindow(input, window.keys(), window.order(), window.calls());
    } else if (stage instanceof Plan.HopGroup hop && hop.stepsPerWindow() == Plan.Hop.SESSIONS) {
      Operator sessions =
          new Sessions(
              input,
              hop.keys(),
              hop.timeColumn(),
              hop.grid().step().millis(),
              hop.calls(),
              mode,
              hop.idleTimeoutMillis());
      return mode == Mode.UNORDERED
          ? new SortedInput(input, List.of(SortKey.ascending(hop.timeColumn())), sessions)
          : sessions;
    } else if (stage instanceof Plan.HopGroup hop) {
      return new HopAggregate(
          input,
          hop.keys(),
          hop.timeColumn(),
          hop.grid(),
          hop.stepsPerWindow(),
          hop.empties(),
          hop.calls(),
          mode,
          hop.idleTimeoutMillis());
    }
    return new GroupAggregate(input, stage.keys(), ((Plan.Group) stage).calls());
  }
}
