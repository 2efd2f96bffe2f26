package dev.tufa.adapter.catalog;

import dev.tufa.storage.job.PipelineFactory;
import java.util.List;

/** A rule that can be tried on the stored rows before it exists, as a query or as its pipeline. */
public interface Preview extends PipelineFactory {
  /** The SQL as it would run if the rule were created now. */
  String sql();

  /** The columns that follow the time in its rows. */
  List<String> keys();
}
