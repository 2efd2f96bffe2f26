package dev.tufa.server.ingest;

import static dev.tufa.server.ingest.Posts.shown;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.server.fixture.TestServer;
import dev.tufa.server.http.Limits;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.exporter.logging.otlp.internal.metrics.OtlpStdoutMetricExporter;
import io.opentelemetry.exporter.otlp.http.metrics.OtlpHttpMetricExporter;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.metrics.Aggregation;
import io.opentelemetry.sdk.metrics.InstrumentSelector;
import io.opentelemetry.sdk.metrics.InstrumentType;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.View;
import io.opentelemetry.sdk.metrics.data.AggregationTemporality;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.metrics.export.CollectionRegistration;
import io.opentelemetry.sdk.metrics.export.MetricReader;
import io.opentelemetry.sdk.resources.Resource;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** OpenTelemetry's own SDK measures, and its own exporters send. */
class OtlpTest {
  @TempDir static Path data;
  private static TestServer server;

  /** An instrumented service, with a clock that moves a minute at each collection. */
  private static final class Service implements MetricReader, io.opentelemetry.sdk.common.Clock {
    private final AggregationTemporality temporality;
    private final Meter meter;
    private CollectionRegistration source;
    private long nanos =
        TimeUnit.SECONDS.toNanos(Instant.parse("2024-01-01T12:00:00Z").getEpochSecond());

    Service(AggregationTemporality temporality) {
      this.temporality = temporality;
      meter =
          SdkMeterProvider.builder()
              .setClock(this)
              .setResource(
                  Resource.builder()
                      .put("service.namespace", "shop")
                      .put("service.name", "cart")
                      .put("service.instance.id", "1")
                      .put("host.name", "web")
                      .build())
              .registerView(
                  InstrumentSelector.builder().setName("size").build(),
                  View.builder()
                      .setAggregation(Aggregation.base2ExponentialBucketHistogram())
                      .build())
              .registerMetricReader(this)
              .build()
              .get("lib");
    }

    Collection<MetricData> collect() {
      nanos += TimeUnit.MINUTES.toNanos(1);
      return source.collectAllMetrics();
    }

    DoubleHistogram durations() {
      return meter
          .histogramBuilder("http.duration")
          .setUnit("s")
          .setExplicitBucketBoundariesAdvice(List.of(0.0005, 1.0))
          .build();
    }

    @Override
    public void register(CollectionRegistration registration) {
      source = registration;
    }

    @Override
    public AggregationTemporality getAggregationTemporality(InstrumentType type) {
      return temporality;
    }

    @Override
    public CompletableResultCode forceFlush() {
      return CompletableResultCode.ofSuccess();
    }

    @Override
    public CompletableResultCode shutdown() {
      return CompletableResultCode.ofSuccess();
    }

    @Override
    public long now() {
      return nanos;
    }

    @Override
    public long nanoTime() {
      return nanos;
    }
  }

  @BeforeAll
  static void start() {
    server = new TestServer(data, Limits.DEFAULT);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static void export(String stream, Collection<MetricData> metrics) {
    try (OtlpHttpMetricExporter exporter =
        OtlpHttpMetricExporter.builder()
            .setEndpoint(server.address() + "/v1/metrics?stream=" + stream)
            .setCompression("gzip")
            .setTimeout(1, TimeUnit.MINUTES)
            .build()) {
      assertThat(exporter.export(metrics).join(1, TimeUnit.MINUTES).isSuccess()).isTrue();
    }
  }

  private static String postJson(String stream, String json) throws Exception {
    return shown(
        Posts.post(
            server,
            "/v1/metrics?stream=" + stream,
            json.getBytes(UTF_8),
            "Content-Type",
            "application/json"));
  }

  private static List<String> rows(String stream) throws Exception {
    return server.sql("SELECT name, labels, value FROM " + stream + " ORDER BY 1, 2").stream()
        .map(row -> row.replace("\"", ""))
        .map(row -> row.replaceAll(",?(instance:1|job:shop/cart|otel_scope_name:lib)", "+"))
        .toList();
  }

  @Test
  void bothEncodingsGivePrometheusNames() throws Exception {
    Service service = new Service(AggregationTemporality.CUMULATIVE);
    Meter meter = service.meter;
    Attributes attributes =
        Attributes.builder()
            .put("a.b", "x")
            .put("a_b", "y")
            .put("code", 500)
            .put("ok", false)
            .put("job", "own")
            .put(AttributeKey.longArrayKey("ports"), List.of(1L, 2L))
            .build();
    meter.counterBuilder("http.requests").setUnit("{request}").build().add(3, attributes);
    meter.counterBuilder("sent.bytes.total").setUnit("By").build().add(4);
    meter.upDownCounterBuilder("queue.length").build().add(-2);
    meter.gaugeBuilder("cpu.utilization").setUnit("1").build().set(0.25);
    meter.gaugeBuilder("flow").setUnit("m/s").build().set(0);
    meter.histogramBuilder("size").build().record(9);
    List.of(0.0001, 0.5, 0.75, 4.0).forEach(service.durations()::record);
    Collection<MetricData> metrics = service.collect();

    export("binary", metrics);
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    OtlpStdoutMetricExporter.builder().setOutput(json).build().export(metrics);
    assertThat(postJson("textual", json.toString(UTF_8))).contains("200", "exponential histogram");

    assertThat(rows("\"binary\""))
        .isEqualTo(rows("textual"))
        .containsExactly(
            "cpu_utilization_ratio, {+++}, 0.25",
            "flow_meters_per_second, {+++}, 0.0",
            "http_duration_seconds_bucket, {++,le:+Inf+}, 4.0",
            "http_duration_seconds_bucket, {++,le:0.0005+}, 1.0",
            "http_duration_seconds_bucket, {++,le:1+}, 3.0",
            "http_duration_seconds_count, {+++}, 4.0",
            "http_duration_seconds_sum, {+++}, 5.2501",
            "http_requests_total, {a_b:x;y,code:500,exported_job:own++,ok:false+,ports:[1,2]}, 3.0",
            "queue_length, {+++}, -2.0",
            "sent_bytes_total, {+++}, 4.0",
            "size_count, {+++}, 1.0",
            "size_sum, {+++}, 9.0",
            "target_info, {host_name:web++}, 1.0");
    assertThat(server.sql("SELECT DISTINCT time FROM textual"))
        .containsExactly("2024-01-01 12:01:00.000");
  }

  @Test
  void deltasAddUpOnceAlsoAcrossARestart() throws Exception {
    Service service = new Service(AggregationTemporality.DELTA);
    LongCounter errors = service.meter.counterBuilder("errors").build();
    Attributes odd = Attributes.of(AttributeKey.stringKey("path"), "it's \\ ☃");
    for (int minute = 1; minute <= 4; minute++) {
      errors.add(minute, odd);
      service.durations().record(0.5);
      Collection<MetricData> metrics = service.collect();
      export("deltas", metrics);
      if (minute == 2) {
        server.close();
        server.start();
      }
      export("deltas", metrics);
    }
    assertThat(server.sql("SELECT value FROM deltas WHERE name = 'errors_total'"))
        .containsExactly("1.0", "3.0", "6.0", "10.0");
    assertThat(server.sql("SELECT value FROM deltas WHERE labels->>'le' = '1'"))
        .containsExactly("1.0", "2.0", "3.0", "4.0");
  }

  @Test
  void deletingAMisdatedDeltaLetsItsSeriesGoOn() throws Exception {
    String delta =
        """
        {"resourceMetrics": [{"scopeMetrics": [{"metrics": [{"name": "n", "sum": {
          "aggregationTemporality": 1, "isMonotonic": true,
          "dataPoints": [{"timeUnixNano": "%d000000000", "asInt": "%d"}]}}]}]}]}""";
    postJson("mended", delta.formatted(1_700_000_000L, 1));
    postJson("mended", delta.formatted(4_000_000_000L, 10));
    server.sql("DELETE FROM mended WHERE time > '2090-01-01'");
    postJson("mended", delta.formatted(1_700_000_060L, 100));
    assertThat(server.sql("SELECT value FROM mended")).containsExactly("1.0", "101.0");
  }

  @Test
  void invalidPointsAreRejectedAloneAndSaidSo() throws Exception {
    String request =
        """
        {'resourceMetrics': [{'scopeMetrics': [{'metrics': [
          {'sum': {'aggregationTemporality': 1, 'dataPoints': [{TIME, 'asInt': '1'}]}, 'name': 'falls'},
          {'name': 'g', 'gauge': {'dataPoints': [
            {TIME, 'flags': 1}, {'asInt': 1}, {TIME}, {TIME, 'asDouble': '-Infinity', 'new': 1}]}},
          {'name': 'h', 'histogram': {'aggregationTemporality': 2, 'dataPoints': [
            {TIME, 'bucketCounts': ['1'], 'explicitBounds': [1]}]}},
          {'name': 's', 'summary': {'dataPoints': [
            {TIME, 'count': '2', 'sum': 3, 'quantileValues': [{'value': 1}, {'quantile': 0.99, 'value': 2}]}]}}
        ]}]}]}"""
            .replace("TIME", "'timeUnixNano': '1704110400000000000'")
            .replace('\'', '"');
    assertThat(postJson("partly", request))
        .startsWith(
            "200 {\"partialSuccess\":{\"rejectedDataPoints\":\"4\",\"errorMessage\":\"falls: ");
    assertThat(rows("partly"))
        .containsExactly(
            "g, {}, -Infinity",
            "s, {quantile:0}, 1.0",
            "s, {quantile:0.99}, 2.0",
            "s_count, {}, 2.0",
            "s_sum, {}, 3.0");
  }

  @Test
  void aBadRequestGetsAStatusInItsOwnEncoding() throws Exception {
    assertThat(postJson("none", "{}")).isEqualTo("200 {}");
    assertThat(postJson("none", "{\"resourceMetrics\": 1}"))
        .startsWith("400 {\"code\":3,\"message\":")
        .contains("resourceMetrics must be an array");
    assertThat(
            shown(
                Posts.post(
                    server,
                    "/v1/metrics",
                    new byte[] {10, 9},
                    "Content-Type",
                    "application/x-protobuf")))
        .startsWith("400 \b\3\22");
    assertThat(shown(Posts.post(server, "/v1/metrics", new byte[0]))).startsWith("415");
    assertThat(shown(Posts.post(server, "/v1/traces", new byte[0]))).startsWith("404");
  }
}
