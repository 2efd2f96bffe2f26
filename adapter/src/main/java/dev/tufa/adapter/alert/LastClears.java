package dev.tufa.adapter.alert;

import dev.tufa.adapter.catalog.SystemTables;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.alert.OpenIncidents;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends the incidents of an alert that is about to be dropped, for its subscribers and sinks. */
final class LastClears {
  private static final Logger LOG = LoggerFactory.getLogger(LastClears.class);

  private LastClears() {}

  /** A failure is only logged, since DROP must work on a full disk too. */
  static void write(Store store, Job alert, Job deliveries, long clock) {
    try {
      alert.command(IncidentControl.DROPPED);
      deliveries.command(ShelfControl.UNSHELVE);

      SystemTables.catchUp(store, deliveries, System.nanoTime());
      if (!alert.inspect(plan -> ((IncidentControl) plan.commands()).isDropped()).orElse(false)) {
        writeInItsPlace(deliveries, clock);
      }
    } catch (TufaException e) {
      LOG.warn(
          "The incidents of {} could not be cleared: {}", alert.output().name(), e.getMessage());
    }
  }

  /** An alert that has stopped, or is far behind, does not get to the request. */
  private static void writeInItsPlace(Job deliveries, long clock) {
    StreamLog told = deliveries.output();
    deliveries.suspend();
    try {
      OpenIncidents open = IncidentControl.published(told);
      open.close(key -> true, IncidentControl.reason("dropped"));
      Batch clears =
          open.process(
              Batch.empty(told.schema()), new Step(Step.Kind.TICK, clock, RowProblems.STRICT));
      told.emit(told.cause(), clears.sealedCopy(), null);
    } finally {
      deliveries.proceed();
    }
  }
}
