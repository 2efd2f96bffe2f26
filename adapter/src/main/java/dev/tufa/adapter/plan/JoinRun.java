package dev.tufa.adapter.plan;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.join.HashJoin;
import dev.tufa.streaming.join.JoinKind;
import dev.tufa.streaming.operator.RowProblems;
import org.jspecify.annotations.Nullable;

/** Runs a join on history: reads one side whole, and looks the other's rows up in it. */
final class JoinRun implements Feed {
  private final HashJoin join;
  private final Feed probing;
  private final Execution execution;
  private boolean hasProbed;

  JoinRun(Program program, Plan.Join plan, Execution execution) {
    this.execution = execution;
    boolean holdsLeft =
        plan.kind() != JoinKind.MARK && 2 * Sizes.rows(plan.left()) < Sizes.rows(plan.right());
    join = program.joinOf(plan, holdsLeft, execution.bindings());
    BatchBuilder held = new BatchBuilder(join.heldColumns().schema());
    try (Feed rows = new HistoryRun(program, holdsLeft ? plan.left() : plan.right(), execution)) {
      for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
        held.addRows(join.heldColumns().narrow(batch), 0, batch.size());
      }
    }
    join.hold(held.build());
    probing = new HistoryRun(program, holdsLeft ? plan.right() : plan.left(), execution);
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
