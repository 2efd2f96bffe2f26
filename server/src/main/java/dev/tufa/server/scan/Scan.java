package dev.tufa.server.scan;

import static java.util.stream.Collectors.joining;

import dev.tufa.formats.file.DataFile;
import dev.tufa.formats.file.FileBatches;
import dev.tufa.server.chart.Roles;
import dev.tufa.server.chart.Trace;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.udf.score.AnomalyDetector;
import dev.tufa.udf.score.AnomalyOptions;
import dev.tufa.udf.score.JointDetector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs {@code anomaly_score}'s detectors over the number columns of every key of a file. */
public final class Scan implements AutoCloseable {
  private static final int MAX_SERIES = 100_000;
  private static final int WIDE_COLUMNS = 5;

  /** Of so many columns one is always a little odd, so alone each must pass twice its limit. */
  private static final double WIDE_SENSITIVITY = 0.25;

  private static final double LEAST_SENSITIVITY = 0.01;

  final ScanRequest request;
  final Schema schema;
  final Roles roles;

  private final FileBatches batches;
  private final AnomalyOptions options;
  private final List<Series> series;
  private long rows;
  private long untimedRows;

  public Scan(ScanRequest request) {
    this.request = request;
    try {
      options = new AnomalyOptions(request.sensitivity(), "both", 0);
    } catch (IllegalArgumentException e) {
      throw new TufaException(ErrorCode.INVALID_PARAMETER, "The " + e.getMessage() + ".", e);
    }
    DataFile file = DataFile.of(request.file(), request.fileOptions());
    String named = request.time();
    schema = named == null ? file.inferSchema() : withTime(file.inferSchema(), named);
    int time =
        named == null
            ? schema.firstTimeColumn()
            : named.isEmpty() ? -1 : find(named, DataType::isTime, "timestamps or dates");
    batches = file.load(schema, time, FileBatches.Watcher.NONE);
    try {
      Batch sample = sample();
      if (named == null && time < 0) {
        SerialDates.refuse(schema, sample);
      }
      roles = assign(Roles.guess(schema, time, sample));
      series = score((key, column) -> null);
    } catch (RuntimeException e) {
      batches.close();
      throw e;
    }
  }

  /** Numbers that are said to be the time are read as times, whatever their column is called. */
  private static Schema withTime(Schema found, String name) {
    List<Column> columns = new ArrayList<>(found.columns());
    int time = found.indexOf(name);
    if (time >= 0 && found.type(time).isNumeric()) {
      columns.set(time, new Column(found.column(time).name(), DataType.TIMESTAMP));
    }
    return new Schema(columns);
  }

  private Batch sample() {
    BatchBuilder sample = new BatchBuilder(schema);
    for (Iterator<Batch> all = batches.iterator();
        sample.size() < Roles.SAMPLE_ROWS && all.hasNext(); ) {
      Batch next = all.next();
      sample.addRows(next, 0, next.size());
    }
    if (sample.size() == 0) {
      throw new TufaException(ErrorCode.INVALID_VALUE, request.file() + " has no rows.");
    }
    return sample.build();
  }

  private Roles assign(Roles guess) {
    List<Integer> named =
        request.values().stream()
            .map(name -> find(name, DataType::isNumeric, "numbers"))
            .distinct()
            .toList();
    List<Integer> keys =
        request.keys() == null
            ? guess.keys().stream().filter(i -> !named.contains(i)).toList()
            : request.keys().stream()
                .map(name -> find(name, type -> !type.isTime(), "keys"))
                .distinct()
                .toList();
    List<Integer> values =
        named.isEmpty() ? guess.values().stream().filter(i -> !keys.contains(i)).toList() : named;
    if (values.isEmpty()) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          request.file() + " has no column of numbers to scan. " + columns());
    }
    return new Roles(guess.time(), keys, values);
  }

  private int find(String name, Predicate<DataType> fits, String wanted) {
    int index = schema.indexOf(name);
    if (index < 0 || !fits.test(schema.type(index))) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "There is no column '%s' of %s. %s".formatted(name, wanted, columns()));
    }
    return index;
  }

  private String columns() {
    return schema.columns().stream()
        .map(column -> column.name() + " " + column.type())
        .collect(joining(", ", "The columns are ", "."));
  }

  private interface Traces {
    @Nullable Trace of(List<@Nullable Object> key, int column);
  }

  private List<Series> score(Traces traces) {
    Map<List<@Nullable Object>, KeyScan> byKey = new LinkedHashMap<>();
    boolean timed = roles.time() >= 0;
    long unit =
        timed && schema.type(roles.time()).equals(DataType.DATE) ? Values.MILLIS_PER_DAY : 1;
    double[] values = new double[roles.values().size()];
    rows = 0;
    untimedRows = 0;
    for (Batch batch : batches) {
      for (int row = 0; row < batch.size(); row++) {
        rows++;
        if (timed && batch.column(roles.time()).isNull(row)) {
          untimedRows++;
          continue;
        }
        long time = timed ? batch.longs(roles.time()).values[row] * unit : rows;
        for (int i = 0; i < values.length; i++) {
          Object value = batch.column(roles.values().get(i)).get(row);
          values[i] = value instanceof Number number ? number.doubleValue() : Double.NaN;
        }
        byKey
            .computeIfAbsent(key(batch, row), key -> begin(key, byKey.size(), traces))
            .add(time, values, timed);
      }
    }
    return byKey.values().stream()
        .flatMap(key -> key.columns.stream())
        .filter(one -> one.rows() > 0)
        .toList();
  }

  private List<@Nullable Object> key(Batch batch, int row) {
    List<@Nullable Object> key = new ArrayList<>(roles.keys().size());
    for (int column : roles.keys()) {
      key.add(batch.column(column).get(row));
    }
    return key;
  }

  private KeyScan begin(List<@Nullable Object> key, int keysSoFar, Traces traces) {
    if ((keysSoFar + 1L) * roles.values().size() > MAX_SERIES) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "The file has over %d series. Choose fewer with --key and --value."
              .formatted(MAX_SERIES));
    }
    AnomalyOptions alone = new AnomalyOptions(sensitivityAlone(), "both", 0);
    return new KeyScan(
        roles.values().stream()
            .map(column -> new Series(key, column, alone, traces.of(key, column)))
            .toList(),
        names(roles.values()),
        isWide() ? new JointDetector(options) : null);
  }

  /** Whether the columns are also scored together. */
  boolean isWide() {
    int count = roles.values().size();
    return count >= WIDE_COLUMNS && count <= JointDetector.MOST_COLUMNS;
  }

  /** The sensitivity for one column by itself. */
  double sensitivityAlone() {
    return Math.max(LEAST_SENSITIVITY, request.sensitivity() * (isWide() ? WIDE_SENSITIVITY : 1));
  }

  /** Scores the rows again, to draw some of its series. */
  Map<Series, Trace> trace(List<Series> chosen, int maxRuns) {
    Map<List<?>, Trace> traces = new HashMap<>();
    Map<Series, Trace> drawn = new LinkedHashMap<>();
    for (Series one : chosen) {
      Trace trace = new Trace(maxRuns);
      traces.put(List.of(one.key, one.column), trace);
      drawn.put(one, trace);
    }
    score((key, column) -> traces.get(List.of(key, column)));
    return drawn;
  }

  List<Series> series() {
    return series;
  }

  /** In time order. */
  public List<Incident> incidents() {
    return series.stream()
        .flatMap(one -> one.incidents.stream())
        .sorted(Comparator.comparingLong(Incident::start))
        .toList();
  }

  List<String> names(List<Integer> columns) {
    return schema.select(columns).names();
  }

  /** What was read, and what could not be judged, in sentences. */
  public List<String> summary() {
    List<String> lines = new ArrayList<>();
    lines.add(
        String.format(
            Locale.ROOT,
            "%,d rows in %,d series. Time: %s. Key: %s. Values: %s.",
            rows,
            series.size(),
            roles.time() < 0
                ? "none, so rows count in the file's order"
                : schema.column(roles.time()).name(),
            roles.keys().isEmpty() ? "none" : String.join(", ", names(roles.keys())),
            String.join(", ", names(roles.values()))));
    List<String> passedOver =
        IntStream.range(0, schema.size())
            .filter(
                i -> i != roles.time() && !roles.keys().contains(i) && !roles.values().contains(i))
            .mapToObj(i -> schema.column(i).name() + " (" + schema.type(i) + ")")
            .toList();
    if (!passedOver.isEmpty()) {
      lines.add("Not scanned: " + String.join(", ", passedOver) + ".");
    }
    if (isWide()) {
      lines.add("The columns are also scored together.");
    } else if (roles.values().size() > JointDetector.MOST_COLUMNS) {
      lines.add(
          "Each column is scored alone. To score them together, choose at most %d with --value."
              .formatted(JointDetector.MOST_COLUMNS));
    }
    if (untimedRows > 0) {
      lines.add("Rows left out because they have no time: " + untimedRows + ".");
    }
    long brief = series.stream().filter(one -> one.rows() <= AnomalyDetector.WARM_UP_ROWS).count();
    if (brief > 0) {
      lines.add(
          "Series too short to judge, with %d values or fewer: %d."
              .formatted(AnomalyDetector.WARM_UP_ROWS, brief));
    }
    return lines;
  }

  @Override
  public void close() {
    batches.close();
  }
}
