package dev.tufa.server.endpoint;

import dev.tufa.adapter.jdbc.Activity;
import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Route;
import dev.tufa.server.http.Router;
import dev.tufa.server.ingest.Received;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** {@code GET /metrics}, for Prometheus. */
final class MetricsRoute implements Route {
  /** The library's names for these break Prometheus's rules, so they are given under others. */
  private static final Set<String> MISNAMED = Set.of("system.cpu.count", "process.cpu.time");

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Activity activity;
  private final Received received;

  MetricsRoute(Activity activity, Router router, Received received) {
    this.received = received;
    this.activity = activity;
    registry.config().meterFilter(MeterFilter.deny(id -> MISNAMED.contains(id.getName())));
    count("tufa.statements", "Statements that were started", Activity::startedCount);
    count("tufa.statements.failed", "Statements that failed", Activity::failedCount);
    count("tufa.rows.read", "Rows that statements returned", Activity::rowsReadCount);
    count("tufa.rows.written", "Rows that statements stored", Activity::rowsWrittenCount);
    Gauge.builder("tufa.statements.running", activity, Activity::runningCount)
        .description("Statements that are running, or have an open result")
        .register(registry);
    Gauge.builder("tufa.connections", router, Router::connectionCount)
        .description("Open sockets")
        .register(registry);
    Gauge.builder("system.cpus", Runtime.getRuntime(), Runtime::availableProcessors)
        .description("Processors that Java may use")
        .register(registry);
    FunctionCounter.builder("process.cpu.seconds", activity, unused -> cpuSeconds())
        .description("CPU time that the process has used")
        .register(registry);
    Stream.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new ProcessorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
  }

  private static double cpuSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toMillis() / 1e3;
  }

  private void count(String name, String description, ToDoubleFunction<Activity> counter) {
    FunctionCounter.builder(name, activity, counter).description(description).register(registry);
  }

  @Override
  public void handle(Exchange exchange) throws IOException {
    List<MetricSnapshot> metrics = new ArrayList<>(TableMetrics.read(exchange.backend()));
    metrics.addAll(TableMetrics.of(exchange.site().engine().catalog().troubles().current()));
    metrics.add(TableMetrics.of(received));
    registry.getPrometheusRegistry().scrape().forEach(metrics::add);
    PrometheusTextFormatWriter writer = PrometheusTextFormatWriter.create();
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    writer.write(text, new MetricSnapshots(metrics));
    exchange.respond(200, writer.getContentType(), text.toByteArray());
  }
}
