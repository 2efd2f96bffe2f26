package dev.tufa.bench.soak;

import static dev.tufa.bench.soak.Sensors.WINDOW_SECONDS;
import static dev.tufa.bench.soak.Sensors.level;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One of the rules, with a plain recomputation of its rows. Each watches a level of its own. */
record Rule(Kind kind, int mark) {
  private static final int COUNT = 200;
  private static final int BAND = 20;
  private static final int HELD_SECONDS = 3;
  private static final String EVENT = "EVENT";

  /** In the SQL, {@code @} stands for the mark. */
  enum Kind {
    ROW("CREATE DETECTOR NAME ON STREAM_NAME PARTITION BY device METRICS (level = @) OPTIONS"),
    WINDOW(
        """
        CREATE DETECTOR NAME ON STREAM_NAME PARTITION BY device WINDOW %d SECONDS
        METRICS (sum(level = @) > 0) OPTIONS"""
            .formatted(WINDOW_SECONDS)),
    INCIDENT(
        """
        CREATE ALERT NAME ON STREAM_NAME PARTITION BY device
        WHEN level BETWEEN @ AND @ + %d FOR %d SECONDS OPTIONS"""
            .formatted(BAND, HELD_SECONDS)),
    SEQUENCE(
        """
        CREATE PATTERN NAME ON STREAM_NAME PARTITION BY device MATCH SEQ(a, b) WITHIN 1 MINUTE
        DEFINE a AS level = @, b AS level = @ + %d OPTIONS"""
            .formatted(BAND)),
    ROLLUP(
        """
        CREATE MATERIALIZED VIEW NAME OPTIONS AS SELECT window_end AS time, device
        FROM TABLE(TUMBLE(TABLE STREAM_NAME, DESCRIPTOR(time), INTERVAL '%d' SECOND))
        GROUP BY window_start, window_end, device
        HAVING count(CASE WHEN level = @ THEN 1 END) > 0"""
            .formatted(WINDOW_SECONDS)),
    /** The time for which Tufa is down must not count. */
    SILENCE(
        "CREATE ALERT NAME ON STREAM_NAME PARTITION BY device WHEN SILENT FOR 30 SECONDS OPTIONS"),
    /** On a share of Prometheus's series. Its rows cannot be foretold. */
    LEARNED(
        """
        CREATE ALERT NAME ON metrics WHERE mod(char_length(name), 19) = mod(@, 19)
        PARTITION BY name || labels AS device WHEN is_anomaly(value) OPTIONS""");

    private final String sql;

    Kind(String sql) {
      this.sql = sql;
    }
  }

  static List<Rule> all() {
    List<Kind> turns =
        List.of(
            Kind.ROW,
            Kind.WINDOW,
            Kind.INCIDENT,
            Kind.SEQUENCE,
            Kind.ROLLUP,
            Kind.ROW,
            Kind.WINDOW,
            Kind.INCIDENT,
            Kind.SILENCE,
            Kind.LEARNED);
    return IntStream.range(0, COUNT)
        .mapToObj(i -> new Rule(turns.get(i % turns.size()), 4 * i))
        .toList();
  }

  String name() {
    return kind.name().toLowerCase(Locale.ROOT) + "_" + mark;
  }

  boolean isAlert() {
    return kind.sql.startsWith("CREATE ALERT");
  }

  String sql(String stream) {
    return kind.sql
        .replace("STREAM_NAME", stream)
        .replace("NAME", name())
        .replace("OPTIONS", "WITH (" + Plant.RETENTION + ")")
        .replace("@", Integer.toString(mark));
  }

  String file() {
    return name() + ".jsonl";
  }

  String sinkSql() {
    return "CREATE SINK save_%1$s FROM %1$s WITH (type = 'file', path = '%2$s')"
        .formatted(name(), file());
  }

  /** The rows that the sensors' readings so far call for, each as its time, device and state. */
  List<String> expected(Sensors sensors) {
    List<String> rows = new ArrayList<>();
    for (int second = 0; second < sensors.seconds(); second++) {
      for (int device = 0; device < Sensors.DEVICES; device++) {
        String state = stateAt(device, second);
        if (state != null) {
          rows.add(row(sensors.millis(second), Sensors.name(device), state));
        }
      }
    }
    return rows;
  }

  /** Only an alert's rows have a state. */
  static String row(long millis, String device, @Nullable String state) {
    return millis + " " + device + " " + (state == null ? EVENT : state);
  }

  private @Nullable String stateAt(int device, int second) {
    return switch (kind) {
      case ROW -> level(device, second) == mark ? EVENT : null;
      case WINDOW, ROLLUP -> closesMarkedWindow(device, second) ? EVENT : null;
      case SEQUENCE -> second >= BAND && level(device, second) == mark + BAND ? EVENT : null;
      case INCIDENT -> {
        boolean open = isOpen(device, second);
        yield open == isOpen(device, second - 1) ? null : open ? "RAISED" : "CLEARED";
      }
      case SILENCE -> null;
      case LEARNED -> throw new IllegalStateException(name() + " has no recomputation");
    };
  }

  private boolean closesMarkedWindow(int device, int second) {
    return second > 0
        && second % WINDOW_SECONDS == 0
        && IntStream.range(second - WINDOW_SECONDS, second).anyMatch(s -> level(device, s) == mark);
  }

  private boolean isOpen(int device, int second) {
    int level = level(device, second);
    return second >= HELD_SECONDS && level >= mark + HELD_SECONDS && level <= mark + BAND;
  }
}
