package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.expression.Purity;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.storage.column.StripeScan;
import dev.tufa.streaming.aggregate.SharedGroups;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.ColumnSubset;
import dev.tufa.streaming.join.HashJoin;
import dev.tufa.streaming.memory.MemoryPool;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.work.Workers;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a GROUP BY whose results do not depend on the order of its rows, where those come from scans
 * through filters, projections, unions and joins. Each core takes whole stripes and batches through
 * a copy of all that. The groups come in order of first sight, with a union's arms taken in turn.
 */
final class GroupRun {
  /** Each thread has an index of its own of a join's held side, so a larger one is left to one. */
  private static final int MOST_COPIED_ROWS = 1 << 16;

  private static final int LEAST_BATCH_ROWS = 8192;

  /** A place is a portion's number, and below it so many bits for a row's place in the portion. */
  private static final int PLACE_BITS = 36;

  private final Program program;
  private final Plan.Group group;
  private final Execution execution;
  private final List<Plan.Scan> scans = new ArrayList<>();
  private final Map<Plan.Join, Boolean> holdsLeft = new LinkedHashMap<>();
  private final Map<Plan.Join, HashJoin> held = new LinkedHashMap<>();
  private final Set<HashJoin> used = new HashSet<>();
  private final List<Runnable> releases = new ArrayList<>();
  private final List<Lane> lanes = new ArrayList<>();
  private final MemoryPool.Reservation memory;
  private @Nullable GroupFromStatistics statistics;

  /** Present if a stripe all of whose rows are wanted need not be read. */
  private @Nullable ScanUse digestible;

  private @Nullable ScanRun open;
  private int scan;
  private long portions;

  /** A stripe, or else rows of a log. No row's place is below {@code start}. */
  private record Portion(int scan, long start, @Nullable StripeScan stripe, @Nullable Batch rows) {
    int size() {
      return stripe != null ? stripe.rows() : requireNonNull(rows).size();
    }
  }

  private GroupRun(Program program, Plan.Group group, Execution execution) {
    this.program = program;
    this.group = group;
    this.execution = execution;
    memory = execution.workspace().reserve();
  }

  /** Null if it is no such group. Throws {@link Workspace.OverBudget} if it is too large. */
  static @Nullable Feed of(Program program, Plan.Group group, Execution execution) {
    GroupRun run = new GroupRun(program, group, execution);
    try {
      return run.follow(group.input())
              && SharedGroups.takeAnyOrder(group.calls())
              && run.holdSides()
          ? run.run()
          : null;
    } catch (RuntimeException | Error e) {
      run.memory.close();
      throw e;
    } finally {
      run.releases.forEach(Runnable::run);
    }
  }

  /** Notes the scans below a part, and says whether their rows can come to it on any thread. */
  private boolean follow(Plan part) {
    if (part instanceof Plan.Scan leaf) {
      return scans.add(leaf);
    } else if (part instanceof Plan.Filter filter) {
      return Purity.isPure(filter.condition()) && follow(filter.input());
    } else if (part instanceof Plan.Project project) {
      return project.items().stream().allMatch(Purity::isPure) && follow(project.input());
    } else if (part instanceof Plan.Join join) {
      holdsLeft.computeIfAbsent(join, JoinRun::prefersLeft);
      return (join.condition() == null || Purity.isPure(join.condition())) && follow(probing(join));
    }
    return part instanceof Plan.Union union && union.inputs().stream().allMatch(this::follow);
  }

  private boolean holdsLeft(Plan.Join join) {
    return requireNonNull(holdsLeft.get(join));
  }

  private Plan probing(Plan.Join join) {
    return holdsLeft(join) ? join.right() : join.left();
  }

  private boolean holdSides() {
    for (Plan.Join join : holdsLeft.keySet()) {
      MemoryPool.Reservation side = execution.workspace().reserve();
      releases.add(side::close);
      HashJoin holding = JoinRun.holding(program, join, holdsLeft(join), side, execution);
      if (holding == null) {
        return false;
      }
      held.put(join, holding);
    }
    return true;
  }

  private Feed run() {
    scans.forEach(each -> execution.endOf(each.stream().log()));
    if (scans.size() == 1 && held.isEmpty() && scans.get(0).stream().log().compactedOffset() > 0) {
      chooseShortcut(scans.get(0));
    }
    boolean keepsOrder = !group.keys().isEmpty() && RowOrderUse.matters(group, program.parts());
    SharedGroups groups =
        statistics != null
            ? statistics.newGroups(keepsOrder)
            : new SharedGroups(
                group.input().schema(),
                group.keys(),
                group.calls(),
                program.isRead(group.input()),
                keepsOrder);
    boolean canCopy =
        held.values().stream().allMatch(join -> join.held().size() <= MOST_COPIED_ROWS);
    Crew.work(
        this::nextPortion,
        Portion::size,
        canCopy ? Workers.CORES : 1,
        () -> new Lane(groups)::read);
    lanes.get(0).addUnmatched();
    Feed results =
        Feeds.of(groups.finish(group.schema(), execution.end().problems()), memory::close);
    return statistics == null ? results : Feeds.map(results, statistics::withZeros);
  }

  /** Bounds on time leave most stripes whole. Other conditions are better met run by run. */
  private void chooseShortcut(Plan.Scan only) {
    ScanUse use = program.useOf(only);
    ScanUse.Conditions conditions = use.conditions(execution.bindings());
    if (group.keys().isEmpty()
        && group.equals(use.taker)
        && conditions.isExact()
        && conditions.all().stream()
            .allMatch(each -> only.isTime(each.column()) || only.isOffset(each.column()))) {
      digestible = use;
    } else {
      statistics = GroupFromStatistics.of(program, group, only, execution);
    }
  }

  private @Nullable Portion nextPortion() {
    for (; scan < scans.size(); scan++, open = null) {
      execution.checkCancelled();
      if (open == null) {
        open =
            statistics != null
                ? statistics.open(program, execution)
                : ScanRun.ofRows(program, scans.get(scan), digestible == null, execution);
        releases.add(open::close);
      }
      StripeScan stripe = open.nextStripe();
      Batch rows = stripe == null ? open.nextOfLog(LEAST_BATCH_ROWS) : null;
      if (stripe != null || rows != null) {
        return new Portion(scan, portions++ << PLACE_BITS, stripe, rows);
      }
    }
    return null;
  }

  /** One thread's copy of the way from the scans to the group. */
  private final class Lane {
    private final SharedGroups groups;
    private final SharedGroups.Adder adder;
    private final List<Entrance> entrances = new ArrayList<>();

    /** The lower ones come first. */
    private final List<Probe> probes = new ArrayList<>();

    private long start;
    private long nextPlace;
    private long[] places = {};

    /** While a stripe is read as it is stored, its rows' offsets; and the first of them. */
    private @Nullable Supplier<long[]> offsets;

    private long firstOffset;

    private record Entrance(ColumnSubset columns, StripeScan.Room room, Consumer<Batch> next) {}

    private record Probe(HashJoin join, Consumer<Batch> next) {}

    Lane(SharedGroups groups) {
      this.groups = groups;
      adder = groups.newAdder();
      GroupFromStatistics form = statistics;
      connect(group.input(), form == null ? this::add : rows -> add(form.summaries(rows)));
      lanes.add(this);
    }

    private void connect(Plan part, Consumer<Batch> next) {
      if (part instanceof Plan.Scan) {
        entrances.add(
            new Entrance(
                new ColumnSubset(part.schema(), program.isRead(part)),
                new StripeScan.Room(),
                next));
      } else if (part instanceof Plan.Stage stage) {
        Pipeline one =
            new Assembly(
                    program,
                    stage,
                    execution.bindings(),
                    any -> Mode.ORDERED,
                    Long.MIN_VALUE,
                    other -> other != stage)
                .pipeline();
        connect(
            stage.input(),
            rows -> next.accept(one.push(0, rows, Step.NO_CLOCK, RowProblems.STRICT)));
      } else if (part instanceof Plan.Join plan) {
        Probe probe = new Probe(copyOf(plan), next);
        connect(probing(plan), rows -> lookUp(rows, probe));
        probes.add(probe);
      } else {
        part.inputs().forEach(arm -> connect(arm, next));
      }
    }

    private HashJoin copyOf(Plan.Join plan) {
      HashJoin first = requireNonNull(held.get(plan));
      if (used.add(first)) {
        return first;
      }
      HashJoin copy = program.joinOf(plan, holdsLeft(plan), execution.bindings());
      copy.hold(first.held());
      return copy;
    }

    private void lookUp(Batch rows, Probe probe) {
      probe.join.lookUp(rows);
      Feeds.drain(() -> probe.join.next(RowProblems.STRICT), execution, probe.next);
    }

    void read(Portion portion) {
      start = portion.start;
      nextPlace = start;
      Entrance entrance = entrances.get(portion.scan);
      StripeScan stripe = portion.stripe;
      if (stripe == null) {
        entrance.next.accept(requireNonNull(portion.rows));
      } else if (!probes.isEmpty()) {
        // A join may make several rows of one, which offsets could not tell apart.
        stripe
            .read(Batch.PREFERRED_ROWS)
            .forEach(rows -> entrance.next.accept(entrance.columns.widen(rows)));
      } else if (!addDigests(stripe)) {
        firstOffset = stripe.firstOffset();
        stripe.readAsStored(
            entrance.room,
            (rows, theirOffsets) -> {
              offsets = theirOffsets;
              if (statistics != null) {
                add(rows);
              } else {
                entrance.next.accept(entrance.columns.widen(rows));
              }
            });
        offsets = null;
      }
    }

    private boolean addDigests(StripeScan stripe) {
      ScanUse use = digestible;
      return use != null
          && stripe.isWhole()
          && adder.addDigests(
              column -> {
                int source = use.sourceOf(column);
                return column >= 0 && (source < 0 || use.scan.isOffset(source))
                    ? null
                    : stripe.digest(source);
              });
    }

    private void add(Batch rows) {
      if (rows.size() > 0) {
        adder.add(rows, start, () -> placesOf(rows));
        nextPlace += rows.size();
        Workspace.require(memory, groups.memoryBytes());
      }
    }

    private long[] placesOf(Batch rows) {
      places = LongArrays.grow(places, rows.size(), 0);
      long[] byCause = offsets == null ? null : offsets.get();
      for (int row = 0; row < rows.size(); row++) {
        places[row] =
            byCause == null ? nextPlace + row : start + byCause[rows.cause(row)] - firstOffset;
      }
      return places;
    }

    /** Once all lanes are done, adds the held rows that outer joins keep. */
    void addUnmatched() {
      start = portions << PLACE_BITS;
      nextPlace = start;
      for (int i = 0; i < probes.size(); i++) {
        Probe probe = probes.get(i);
        for (Lane other : lanes) {
          probe.join.addMatchesOf(other.probes.get(i).join);
        }
        Feeds.drain(probe.join::nextUnmatched, execution, probe.next);
      }
    }
  }
}
