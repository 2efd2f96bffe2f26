package dev.tufa.adapter.alert;

import dev.tufa.adapter.objects.StoredTable;
import dev.tufa.adapter.plan.Plan;
import dev.tufa.adapter.plan.Program;
import dev.tufa.storage.job.Job;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.join.JoinKind;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has an alert look for keys that have dropped out, whenever a table that it joins changes. The
 * request is recorded in its input, so a replay looks at the same point.
 */
final class TableWatch implements StoredTable.Watcher {
  private static final Logger LOG = LoggerFactory.getLogger(TableWatch.class);

  private final Job job;
  private final List<StoredTable> tables;

  /** A new row shuts a key out only where the lack of a match lets it in. */
  private final boolean mindsNewRows;

  TableWatch(Job job, Program program) {
    this.job = job;
    List<Plan.Lookup> lookups =
        program.parts().stream()
            .filter(Plan.Lookup.class::isInstance)
            .map(Plan.Lookup.class::cast)
            .toList();
    tables =
        lookups.stream()
            .flatMap(
                lookup ->
                    lookup.table().versions() instanceof StoredTable table
                        ? Stream.of(table)
                        : Stream.empty())
            .distinct()
            .toList();
    mindsNewRows = lookups.stream().anyMatch(lookup -> lookup.kind() != JoinKind.INNER);
    tables.forEach(table -> table.addWatcher(this));
  }

  @Override
  public void changed(boolean removedRows) {
    if (removedRows || mindsNewRows) {
      check();
    }
  }

  /** Also for each start, since a crash may have come between a change and its request. */
  void check() {
    try {
      if (!tables.isEmpty() && job.source().endOffset() > 0) {
        job.command(IncidentControl.TABLES_CHANGED);
      }
    } catch (TufaException e) {
      // The table's change is stored, and must not be reported as failed.
      LOG.warn(
          "{} will look at its tables at their next change: {}",
          job.output().name(),
          e.getMessage());
    }
  }

  void close() {
    tables.forEach(table -> table.removeWatcher(this));
  }
}
