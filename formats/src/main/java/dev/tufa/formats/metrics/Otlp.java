package dev.tufa.formats.metrics;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads OTLP's request to export metrics. A resource gives each of its series the labels {@code
 * job} and {@code instance}, and has its other attributes in the series {@code target_info}.
 */
public final class Otlp {
  private static final String SCOPE_PREFIX = "otel_scope_";
  private static final int MESSAGE_BYTES = 16;

  private final Room room;
  private final OtlpAttributes attributes;
  private final OtlpPoints points;

  private Otlp(Room room, Receipt receipt) {
    this.room = room;
    attributes = new OtlpAttributes(room);
    points = new OtlpPoints(attributes, room, receipt);
  }

  public static Samples readProtobuf(byte[] body, Room room, Receipt receipt) {
    try {
      return new Otlp(room, receipt).read(new OtlpProtobuf(body, 0, body.length));
    } catch (IOException e) {
      throw Fields.unreadable("ExportMetricsServiceRequest", e);
    }
  }

  public static Samples readJson(byte[] body, Room room, Receipt receipt) {
    try {
      return new Otlp(room, receipt).read(OtlpJson.parse(body, room));
    } catch (IOException e) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "The body is not OTLP's JSON: %.200s. Nothing was stored."
              .formatted(
                  e instanceof JsonProcessingException json
                      ? json.getOriginalMessage()
                      : e.getMessage()),
          e);
    }
  }

  private Samples read(OtlpMessage request) throws IOException {
    try {
      request.forEach(OtlpField.RESOURCE_METRICS, this::readResource);
    } catch (Malformed e) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "In a resource or a scope: " + e.why() + " Nothing was stored.",
          e);
    }
    return points.build();
  }

  private void readResource(OtlpMessage metrics) throws IOException, Malformed {
    room.take(MESSAGE_BYTES);
    SortedMap<String, String> resource =
        attributes.read(metrics.message(OtlpField.RESOURCE), OtlpField.RESOURCE_ATTRIBUTES);
    SortedMap<String, String> target = new TreeMap<>();
    String namespace = resource.remove("service.namespace");
    String service = resource.remove("service.name");
    put(
        target,
        "job",
        namespace == null || namespace.isEmpty() || service == null
            ? service
            : namespace + "/" + service);
    put(target, "instance", resource.remove("service.instance.id"));
    points.beginResource();
    metrics.forEach(OtlpField.SCOPE_METRICS, scope -> readScope(scope, target));
    SortedMap<String, String> info = OtlpAttributes.labels("", resource);
    if (!info.isEmpty()) {
      info.putAll(target);
      points.addTargetInfo(info);
    }
  }

  private void readScope(OtlpMessage metrics, SortedMap<String, String> target)
      throws IOException, Malformed {
    room.take(MESSAGE_BYTES);
    OtlpMessage scope = metrics.message(OtlpField.SCOPE);
    SortedMap<String, String> shared =
        OtlpAttributes.labels(SCOPE_PREFIX, attributes.read(scope, OtlpField.SCOPE_ATTRIBUTES));
    if (scope != null) {
      put(shared, SCOPE_PREFIX + "name", scope.text(OtlpField.NAME));
      put(shared, SCOPE_PREFIX + "version", scope.text(OtlpField.VERSION));
    }
    shared.putAll(target);
    metrics.forEach(OtlpField.METRICS, metric -> points.read(metric, shared));
  }

  private static void put(SortedMap<String, String> labels, String name, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      labels.put(name, value);
    }
  }
}
