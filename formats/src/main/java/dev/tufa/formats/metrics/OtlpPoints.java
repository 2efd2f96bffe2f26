package dev.tufa.formats.metrics;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.SortedMap;
import java.util.TreeMap;

/** Turns the data points of OTLP's metrics into samples. An invalid point spoils no other. */
final class OtlpPoints {
  private static final int DELTA = 1;
  private static final int CUMULATIVE = 2;
  private static final int NO_RECORDED_VALUE = 1;
  private static final int MAX_NAME_CHARS = 1024;
  private static final int POINT_BYTES = 64;

  /** The types of metric, and where their points have the fields that all have. */
  private enum Type {
    GAUGE(
        OtlpField.GAUGE,
        OtlpField.NUMBER_ATTRIBUTES,
        OtlpField.NUMBER_FLAGS,
        OtlpField.NUMBER_EXEMPLARS),
    SUM(
        OtlpField.SUM,
        OtlpField.NUMBER_ATTRIBUTES,
        OtlpField.NUMBER_FLAGS,
        OtlpField.NUMBER_EXEMPLARS),
    HISTOGRAM(
        OtlpField.HISTOGRAM,
        OtlpField.HISTOGRAM_ATTRIBUTES,
        OtlpField.HISTOGRAM_FLAGS,
        OtlpField.HISTOGRAM_EXEMPLARS),
    EXPONENTIAL(
        OtlpField.EXPONENTIAL_HISTOGRAM,
        OtlpField.EXPONENTIAL_ATTRIBUTES,
        OtlpField.HISTOGRAM_FLAGS,
        OtlpField.EXPONENTIAL_EXEMPLARS),
    /** It has no exemplars, and no field of that number. */
    SUMMARY(
        OtlpField.SUMMARY,
        OtlpField.NUMBER_ATTRIBUTES,
        OtlpField.NUMBER_FLAGS,
        OtlpField.EXPONENTIAL_EXEMPLARS);

    final OtlpField data;
    final OtlpField attributes;
    final OtlpField flags;
    final OtlpField exemplars;

    Type(OtlpField data, OtlpField attributes, OtlpField flags, OtlpField exemplars) {
      this.data = data;
      this.attributes = attributes;
      this.flags = flags;
      this.exemplars = exemplars;
    }
  }

  private record Metric(Type type, String name, long temporality, boolean isMonotonic) {}

  private final OtlpAttributes attributes;
  private final Room room;
  private final Receipt receipt;
  private final Samples.Builder rows;
  private final LabelText text;
  private long newestMillis;

  // Of the point being read.
  private SortedMap<String, String> labels = new TreeMap<>();
  private long millis;
  private boolean isDelta;

  OtlpPoints(OtlpAttributes attributes, Room room, Receipt receipt) {
    this.attributes = attributes;
    this.room = room;
    this.receipt = receipt;
    rows = new Samples.Builder(room);
    text = new LabelText(room);
  }

  void beginResource() {
    newestMillis = 0;
  }

  /** It has the time of the resource's newest point. */
  void addTargetInfo(SortedMap<String, String> info) {
    labels = info;
    millis = newestMillis;
    isDelta = false;
    try {
      if (millis > 0) {
        add("target_info", 1);
      }
    } catch (Malformed e) {
      receipt.refuse(1, () -> "target_info: " + e.why());
    }
  }

  Samples build() {
    return rows.build();
  }

  void read(OtlpMessage message, SortedMap<String, String> shared) throws IOException, Malformed {
    room.take(POINT_BYTES);
    String name = message.text(OtlpField.NAME);
    for (Type type : Type.values()) {
      OtlpMessage data = message.message(type.data);
      if (data != null) {
        Metric metric = describe(type, name, message.text(OtlpField.UNIT), data);
        data.forEach(
            OtlpField.DATA_POINTS,
            point -> {
              try {
                readPoint(metric, point, shared);
              } catch (Malformed e) {
                receipt.refuse(1, () -> "%.200s: %s".formatted(name, e.why()));
              }
            });
      }
    }
  }

  private static Metric describe(Type type, String name, String unit, OtlpMessage data)
      throws IOException {
    boolean isMonotonic = type == Type.SUM && data.integer(OtlpField.IS_MONOTONIC) != 0;
    OtlpNames.Kind kind =
        switch (type) {
          case GAUGE, SUM -> isMonotonic ? OtlpNames.Kind.COUNTER : OtlpNames.Kind.GAUGE;
          default -> OtlpNames.Kind.DISTRIBUTION;
        };
    return new Metric(
        type,
        name.length() + unit.length() > MAX_NAME_CHARS ? "" : OtlpNames.metric(name, unit, kind),
        type == Type.GAUGE || type == Type.SUMMARY
            ? CUMULATIVE
            : data.integer(OtlpField.AGGREGATION_TEMPORALITY),
        isMonotonic);
  }

  private void readPoint(Metric metric, OtlpMessage point, SortedMap<String, String> shared)
      throws IOException, Malformed {
    room.take(POINT_BYTES + (long) Long.BYTES * shared.size());
    Type type = metric.type;
    if ((point.integer(type.flags) & NO_RECORDED_VALUE) != 0) {
      receipt.add(Outcome.STALE_MARKER, 1);
      return;
    }
    isDelta = metric.temporality == DELTA;
    millis = Long.divideUnsigned(point.integer(OtlpField.TIME_UNIX_NANO), 1_000_000);
    check(metric);
    labels = OtlpAttributes.labels("", attributes.read(point, type.attributes));
    // As in a scrape, a point's own job or instance still tells it from others.
    shared.forEach(
        (name, value) -> {
          String own = labels.put(name, value);
          if (own != null && !own.equals(value)) {
            labels.put("exported_" + name, own);
          }
        });
    switch (type) {
      case GAUGE, SUM -> add(metric.name, number(point));
      case HISTOGRAM -> addHistogram(metric.name, point);
      case SUMMARY -> addSummary(metric.name, point);
      case EXPONENTIAL -> {
        addCountAndSum(metric.name, point, point.has(OtlpField.POINT_SUM));
        receipt.add(Outcome.EXPONENTIAL_BUCKETS, 1);
      }
    }
    point.forEach(type.exemplars, exemplar -> receipt.add(Outcome.EXEMPLAR, 1));
    newestMillis = Math.max(newestMillis, millis);
  }

  private void check(Metric metric) throws Malformed {
    if (metric.name.isEmpty()) {
      throw new Malformed("A metric needs a name, of at most " + MAX_NAME_CHARS + " characters.");
    } else if (millis == 0) {
      throw new Malformed("A point has no time.");
    } else if (!isDelta && metric.temporality != CUMULATIVE) {
      throw new Malformed("The temporality must be cumulative or delta.");
    } else if (isDelta && metric.type == Type.SUM && !metric.isMonotonic) {
      throw new Malformed(
          "The deltas of a sum that may fall have no known total. Send it as cumulative.");
    }
  }

  private double number(OtlpMessage point) throws IOException, Malformed {
    if (point.has(OtlpField.AS_INT)) {
      return (double) point.integer(OtlpField.AS_INT);
    } else if (!point.has(OtlpField.AS_DOUBLE)) {
      throw new Malformed("A point has no value.");
    }
    return point.real(OtlpField.AS_DOUBLE);
  }

  private void addHistogram(String name, OtlpMessage point) throws IOException, Malformed {
    long[] counts = point.integers(OtlpField.BUCKET_COUNTS);
    double[] bounds = point.reals(OtlpField.EXPLICIT_BOUNDS);
    if (bounds.length != Math.max(0, counts.length - 1)) {
      throw new Malformed("A histogram must have one more bucket than bounds.");
    }
    for (int i = 0; i < bounds.length; i++) {
      if (!(i == 0 ? !Double.isNaN(bounds[i]) : bounds[i] > bounds[i - 1])) {
        throw new Malformed("A histogram's bounds must rise.");
      }
    }
    addCountAndSum(name, point, point.has(OtlpField.POINT_SUM));
    long below = 0;
    for (int i = 0; i < bounds.length && bounds[i] < Double.POSITIVE_INFINITY; i++) {
      below += counts[i];
      labels.put("le", OtlpNames.number(bounds[i]));
      add(name + "_bucket", (double) below);
    }
    labels.put("le", "+Inf");
    add(name + "_bucket", (double) point.integer(OtlpField.COUNT));
  }

  private void addSummary(String name, OtlpMessage point) throws IOException, Malformed {
    addCountAndSum(name, point, true);
    point.forEach(
        OtlpField.QUANTILE_VALUES,
        quantile -> {
          labels.put("quantile", OtlpNames.number(quantile.real(OtlpField.QUANTILE)));
          add(name, quantile.real(OtlpField.VALUE));
        });
  }

  private void addCountAndSum(String name, OtlpMessage point, boolean hasSum)
      throws IOException, Malformed {
    add(name + "_count", (double) point.integer(OtlpField.COUNT));
    if (hasSum) {
      add(name + "_sum", point.real(OtlpField.POINT_SUM));
    }
  }

  private void add(String name, double value) throws Malformed {
    if (isDelta && !Double.isFinite(value)) {
      throw new Malformed("A delta that is not finite would spoil its total for good.");
    }
    byte[] bytes = name.getBytes(StandardCharsets.US_ASCII);
    text.set(labels);
    rows.series(bytes, 0, bytes.length, text);
    rows.add(millis, value, isDelta);
  }
}
