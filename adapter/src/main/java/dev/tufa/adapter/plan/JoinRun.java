package dev.tufa.adapter.plan;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.streaming.aggregate.FirstOfEach;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.ColumnSubset;
import dev.tufa.streaming.join.HashJoin;
import dev.tufa.streaming.join.JoinKind;
import dev.tufa.streaming.join.JoinShape;
import dev.tufa.streaming.memory.MemoryPool;
import dev.tufa.streaming.memory.SpillFile;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a join on history: holds the smaller side, and looks the other's rows up in it. If that does
 * not fit in memory, both sides are split by their keys, and each pair of shares is joined.
 */
final class JoinRun {
  private static final int INDEX_BYTES_PER_ROW = 12;
  private static final int INDEX_BYTES_PER_KEY = 32;
  private static final int BAND_BYTES_PER_ROW = 36;

  private final Program program;
  private final Plan.Join plan;
  private final Execution execution;
  private final JoinShape shape;
  private final ColumnSubset leftColumns;
  private final ColumnSubset rightColumns;

  private JoinRun(Program program, Plan.Join plan, Execution execution) {
    this.program = program;
    this.plan = plan;
    this.execution = execution;
    shape = program.shapeOf(plan);
    leftColumns = shape.needed(true);
    rightColumns = shape.needed(false);
  }

  static Feed of(Program program, Plan.Join plan, Execution execution) {
    JoinRun run = new JoinRun(program, plan, execution);
    Share left = run.whole(plan.left(), run.leftColumns);
    Share right = run.whole(plan.right(), run.rightColumns);
    boolean holdsLeft = prefersLeft(plan);
    return run.joinOrSplit(left, right, holdsLeft, !plan.keys().isEmpty());
  }

  /** Whether the left side is the one to hold, if memory allows. */
  static boolean prefersLeft(Plan.Join plan) {
    return 2 * Sizes.rows(plan.left()) < Sizes.rows(plan.right()) && canHoldLeft(plan);
  }

  /** A join that holds one side, for a caller that has the other; or null if that does not fit. */
  static @Nullable HashJoin holding(
      Program program,
      Plan.Join plan,
      boolean left,
      MemoryPool.Reservation memory,
      Execution execution) {
    JoinRun run = new JoinRun(program, plan, execution);
    HashJoin join = program.joinOf(plan, left, execution.bindings());
    Share side = run.whole(left ? plan.left() : plan.right(), join.heldColumns());
    return run.hold(join, side, memory) == 0 ? join : null;
  }

  private static boolean canHoldLeft(Plan.Join plan) {
    return plan.kind() != JoinKind.MARK && !plan.isAsOf();
  }

  private Share whole(Plan side, ColumnSubset needed) {
    return Share.whole(
        needed.schema(), () -> Feeds.map(new HistoryRun(program, side, execution), needed::narrow));
  }

  private Feed joinOrSplit(Share left, Share right, boolean holdsLeft, boolean canSplit) {
    Share held = holdsLeft ? left : right;
    HashJoin join = program.joinOf(plan, holdsLeft, execution.bindings());
    MemoryPool.Reservation memory = execution.workspace().reserve();
    long tooMany = hold(join, held, memory);
    if (tooMany == 0) {
      Feed probing = (holdsLeft ? right : left).feed().get();
      ColumnSubset columns = holdsLeft ? rightColumns : leftColumns;
      return Feeds.closing(new Probe(join, Feeds.map(probing, columns::widen)), memory::close);
    }
    memory.close();
    return Feeds.inTurn(1, once -> split(left, right, held.sharesFor(tooMany), canSplit));
  }

  private Feed split(Share left, Share right, int count, boolean canSplit) {
    if (!canSplit) {
      throw execution
          .workspace()
          .tooLarge("the rows that a join has for one key", "Filter a side, join by more keys");
    }
    SpillFile file = execution.workspace().newFile();

    List<Share> lefts = left.split(keysOf(true, leftColumns), count, file, execution);
    List<Share> rights = right.split(keysOf(false, rightColumns), count, file, execution);
    Feed joined =
        Feeds.inTurn(
            count,
            i -> {
              boolean smaller = lefts.get(i).rows() < rights.get(i).rows() && canHoldLeft(plan);
              return joinOrSplit(
                  lefts.get(i),
                  rights.get(i),
                  smaller,
                  smaller ? lefts.get(i).isSmallerThan(left) : rights.get(i).isSmallerThan(right));
            });
    return Feeds.closing(joined, file::close);
  }

  private List<Integer> keysOf(boolean ofLeft, ColumnSubset columns) {
    return shape.keysOf(ofLeft).stream().map(columns::placeOf).toList();
  }

  /** Returns 0, or else the number of rows that were too many. */
  private long hold(HashJoin join, Share side, MemoryPool.Reservation memory) {
    BatchBuilder rows = new BatchBuilder(side.schema());
    // Where it matters only whether a key is there, one row of each is enough.
    Operator once =
        plan.kind() == JoinKind.MARK && plan.condition() == null && side.round() > 0
            ? new FirstOfEach(side.schema(), keysOf(false, rightColumns))
            : (batch, step) -> batch;
    long indexBytes =
        INDEX_BYTES_PER_ROW
            + (long) INDEX_BYTES_PER_KEY * plan.keys().size()
            + (plan.bands().isEmpty() ? 0 : BAND_BYTES_PER_ROW);
    try {
      Feeds.drain(
          side.feed().get(),
          execution,
          batch -> {
            Batch kept = once.process(batch, Step.BOUNDED_ROWS);
            rows.addRows(kept, 0, kept.size());
            Workspace.require(
                memory, rows.memoryBytes() + indexBytes * rows.size() + once.memoryBytes());
          });
    } catch (Workspace.OverBudget e) {
      return rows.size();
    }
    long rowBytes = rows.memoryBytes();
    join.hold(rows.build());
    memory.resize(rowBytes + join.indexBytes());
    return 0;
  }

  private final class Probe implements Feed {
    private final HashJoin join;
    private final Feed probing;
    private boolean hasProbed;

    Probe(HashJoin join, Feed probing) {
      this.join = join;
      this.probing = probing;
    }

    @Override
    public @Nullable Batch next() {
      while (!hasProbed) {
        execution.checkCancelled();
        Batch joined = join.next(RowProblems.STRICT);
        if (joined != null) {
          return joined;
        }
        Batch rows = probing.next();
        hasProbed = rows == null;
        if (rows != null) {
          join.lookUp(rows);
        }
      }
      return join.nextUnmatched();
    }

    @Override
    public void close() {
      probing.close();
    }
  }
}
