package dev.tufa.storage.job;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes a job's pipeline, at its start and whenever it goes back to a snapshot. It is called on any
 * thread while the job is locked, so it must take no lock that is held around calls to the store.
 */
public interface PipelineFactory {
  /** Among the facts of a job whose state goes back to a snapshot of format 1. */
  String BEGAN_IN_FORMAT_ONE = "began in format 1";

  /**
   * A new pipeline, or null for "not yet": it is asked again when more input comes.
   *
   * @param facts what the plan takes from the data, such as a detector's origin. The factory adds
   *     to them, and gets them back after a restart, when the rows may be gone.
   */
  @Nullable JobPlan create(Map<String, String> facts);
}
