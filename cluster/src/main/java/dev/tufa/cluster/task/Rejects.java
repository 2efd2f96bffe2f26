package dev.tufa.cluster.task;

import dev.tufa.cluster.exchange.Dispatcher;
import dev.tufa.cluster.exchange.Parcel;
import dev.tufa.cluster.exchange.Route;
import dev.tufa.cluster.script.Script;
import dev.tufa.cluster.script.ScriptCatalog;
import dev.tufa.cluster.script.Task;
import dev.tufa.storage.job.Problem;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rows that a task could not treat like the others. Each is counted, and sent to the sink for
 * such rows if the job has one. A few are logged.
 */
final class Rejects {
  private static final Logger LOG = LoggerFactory.getLogger(Rejects.class);
  private static final long LOG_EVERY_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Task task;
  private final Counter rejected;
  private final Counter late;
  private long loggedNanos = System.nanoTime() - LOG_EVERY_NANOS;
  private @Nullable Outlet outlet;

  private record Outlet(BatchBuilder rows, Dispatcher dispatcher) {}

  Rejects(Task task, MetricGroup metrics) {
    this.task = task;
    rejected = metrics.counter("rejectedRows");
    late = metrics.counter("lateRows");
  }

  static Rejects of(
      Posting posting, ScriptCatalog catalog, RuntimeContext context, Consumer<Parcel> out) {
    Rejects rejects = new Rejects(posting.task(), context.getMetricGroup());
    if (posting.routes().contains(Route.REJECTED)) {
      Schema schema = catalog.schema(Script.REJECTED);
      int sender = posting.sender(context.getTaskInfo());
      rejects.outlet =
          new Outlet(
              new BatchBuilder(schema),
              new Dispatcher(schema, posting.routes(), Route.REJECTED::equals, sender, out));
    }
    return rejects;
  }

  void add(Problem problem) {
    String kind = problem.kind().name().toLowerCase(Locale.ROOT);
    (problem.kind() == Problem.Kind.REJECTED ? rejected : late).inc();
    if (outlet != null) {
      outlet.rows.addRow(problem.clock(), task.object(), kind, problem.text(), problem.cause());
    }
    if (System.nanoTime() - loggedNanos >= LOG_EVERY_NANOS) {
      loggedNanos = System.nanoTime();
      LOG.warn(
          "The {} has a {} row ({} so far): {} {}",
          task.label(),
          kind,
          rejected.getCount() + late.getCount(),
          problem.cause(),
          problem.text());
    }
  }

  /** Sends what has been added, with the stamp of the batch that brought it. */
  void send(long stamp, int origin) {
    if (outlet != null && outlet.rows.size() > 0) {
      outlet.dispatcher.send(stamp, origin, outlet.rows.build(), row -> row);
    }
  }
}
