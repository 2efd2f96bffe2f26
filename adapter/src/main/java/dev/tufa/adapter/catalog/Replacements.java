package dev.tufa.adapter.catalog;

import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.JobStatus;
import dev.tufa.storage.store.Store;
import java.util.Map;

/** What CREATE OR REPLACE does with a rule that runs already. */
public final class Replacements {
  /** The property that says from which clock reading on a rule sees its tables change. */
  public static final String TABLE_CLOCK = "table_clock";

  /** The property of an object that has taken the place of another. */
  public static final String REPLACES = "replaces";

  private Replacements() {}

  /**
   * Whether a rule's own text would only make the same rule again. It would not if the rule has
   * stopped, or if a table that it has a copy of has changed.
   *
   * @param properties those of the rule that the text gives now
   */
  static boolean wouldRepeat(Store store, Listing old, Map<String, String> properties) {
    Job job = store.findJob(old.entry()).orElse(null);
    Map<String, String> kept = old.entry().definition().properties();
    if (job == null
        || old.object() instanceof Broken
        || !properties.entrySet().stream()
            .allMatch(
                each ->
                    each.getKey().equals(TABLE_CLOCK)
                        || each.getValue().equals(kept.get(each.getKey())))) {
      return false;
    }
    SystemTables.catchUp(store, job, System.nanoTime());
    return job.stats().health().state() != JobStatus.State.STOPPED && !old.object().isOutdated();
  }
}
