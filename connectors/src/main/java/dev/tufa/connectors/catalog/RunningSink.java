package dev.tufa.connectors.catalog;

import dev.tufa.connectors.incident.AllAlerts;
import dev.tufa.connectors.incident.Journal;
import dev.tufa.connectors.sink.Sample;
import dev.tufa.connectors.sink.Sink;
import dev.tufa.connectors.sink.SinkRunner;
import dev.tufa.connectors.sink.SinkSetup;
import dev.tufa.connectors.worker.Refusal;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.error.TufaException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A sink that has its thread.
 *
 * @param gatherer the second thread of a sink for all alerts
 */
record RunningSink(Running running, Sink sink, SinkSetup setup, @Nullable Worker gatherer)
    implements Listed {
  private static final Logger LOG = LoggerFactory.getLogger(RunningSink.class);

  @Override
  public Clause clause() {
    return running.clause();
  }

  /** Rows that cannot be gathered do not arrive either, whatever the target says. */
  @Override
  public void describe(BatchBuilder rows) {
    running.describe(
        rows, (gatherer != null && gatherer.isRetrying() ? gatherer : running.worker()).health());
  }

  /** Runs a step of a sink for all alerts at once. If it fails, the gatherer makes up for it. */
  void gather(Consumer<AllAlerts> step) {
    if (setup.subject() instanceof AllAlerts alerts) {
      try {
        step.accept(alerts);
      } catch (TufaException e) {
        LOG.warn("The {} is behind its alerts: {}", clause(), e.getMessage());
      }
    }
  }

  @Override
  public Trial test() {
    Worker worker = running.worker();
    try {
      String answer = sink.test(Sample.of(setup.schema(), setup.clock().millis()));
      if (answer != null) {
        return new Trial("delivered", worker.hide(answer));
      }
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      return new Trial(e instanceof Refusal ? "refused" : "failed", worker.describe(e));
    }
    Worker.Health health = worker.health();
    return new Trial(
        "not sent",
        "A sample would stay among the real rows of a %s sink. It is %s%s"
            .formatted(
                clause().type(),
                health.status(),
                worker.isRetrying() ? ": " + health.lastError() : "."));
  }

  @Override
  public void close() {
    if (gatherer != null) {
      gatherer.stop();
      // A data folder keeps what the alerts have yet to make.
      gather(clause().store().isDurable() ? AllAlerts::copyPresentRows : all -> all.catchUp(null));
      gather(AllAlerts::close);
    }
    running.close();
  }

  @Override
  public void dropped() {
    String target = SinkKind.target(clause(), sink);
    boolean hasHeir =
        clause().store().entries().stream()
            .anyMatch(entry -> target.equals(entry.definition().properties().get(SinkKind.TARGET)));
    if (!hasHeir) {
      try {
        sink.retire();
      } catch (Exception e) {
        LOG.warn("The {} could not take its leave: {}", clause(), running.worker().describe(e));
      }
    }
    boolean isReplaced =
        clause().store().entries().stream().anyMatch(entry -> entry.id() == running.entry().id());
    if (!isReplaced
        && clause().store().isDurable()
        && running.connector() instanceof SinkRunner runner
        && runner.rowsLeft() > 0) {
      LOG.warn("The {} was dropped with {} rows not delivered.", clause(), runner.rowsLeft());
    }
    Journal.sweep(clause().store());
  }
}
