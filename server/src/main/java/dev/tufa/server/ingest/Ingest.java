package dev.tufa.server.ingest;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Route;
import dev.tufa.server.http.Router;
import java.io.IOException;

/** The routes that metrics agents write to. */
public final class Ingest {
  /** The release of InfluxDB that has both write calls, and takes USER:PASSWORD as a token. */
  private static final String INFLUX_VERSION = "1.8.0";

  private Ingest() {}

  /** Returns the counts of what the routes receive. */
  public static Received addRoutes(Router router, Engine engine) {
    Received received = new Received(engine);
    Streams streams = new Streams(engine);
    SampleStore samples = new SampleStore(streams, new DeltaTotals(engine.catalog()));
    router.add("POST", "/api/v1/write", new RemoteWriteRoute(samples, received));
    router.add("POST", "/v1/metrics", new OtlpRoute(samples, received));

    Route lines = new InfluxRoute(streams, received);
    Route query = new InfluxQueryRoute();
    router.add("POST", "/write", lines);
    router.add("POST", "/api/v2/write", lines);
    router.add("GET", "/query", query);
    router.add("POST", "/query", query);
    router.add("GET", "/ping", Ingest::ping);
    router.add(
        "GET",
        "/ready",
        exchange -> exchange.respondJson(200, json -> json.writeStringField("status", "ready")));
    return received;
  }

  private static void ping(Exchange exchange) throws IOException {
    exchange.setHeader("X-Influxdb-Build", "Tufa");
    exchange.setHeader("X-Influxdb-Version", INFLUX_VERSION);
    exchange.respondNoContent();
  }
}
