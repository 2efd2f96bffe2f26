package dev.tufa.storage.job;

import dev.tufa.streaming.error.TufaException;
import java.util.function.BiConsumer;

/**
 * A pipeline that does the work of several numbered jobs at once. The last column of its output
 * says whose each row is. Its saved state can be restored into one that has fewer members.
 */
public interface SharedPipeline<P> {
  JobPlan plan();

  /** Takes in a member, and the state of a pipeline that ran it alone up to the same point. */
  void absorb(int member, P alone);

  void remove(int member);

  /** Hands over the members that have failed since the last call. The others go on. */
  void drainFailures(BiConsumer<Integer, TufaException> failures);
}
