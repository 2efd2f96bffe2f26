package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.join.HashJoin;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;

/**
 * Joins each row to the rows of a table that have its key, as the table stood at the step's clock.
 * The table is not state: after a restart it is read again from its own log.
 */
final class LookupJoin implements Operator {
  private final HashJoin join;
  private final RowsRelation.Reader versions;
  private final long earliestClock;

  /** Rows that arrived before {@code earliestClock} see the table as it was then. */
  LookupJoin(HashJoin join, Plan.Lookup plan, long earliestClock) {
    this.join = join;
    this.versions = requireNonNull(plan.table().versions()).reader(plan.keys());
    this.earliestClock = earliestClock;
  }

  @Override
  public Batch process(Batch rows, Step step) {
    if (rows.size() > 0) {
      Batch table = versions.seek(rows, Math.max(step.clock(), earliestClock));
      join.hold(join.heldColumns().narrow(table), versions);
    }
    return join.joinAll(rows, step.problems());
  }

  @Override
  public long memoryBytes() {
    return join.indexBytes();
  }
}
