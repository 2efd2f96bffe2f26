package dev.tufa.server.console;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.server.chart.Point;
import dev.tufa.server.chart.Trace;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.udf.score.AnomalyDetector;
import dev.tufa.udf.score.AnomalyOptions;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a stream, those with open incidents first, and then by the highest score of their
 * recent rows. Only the stream's newest rows are scored, so the work does not grow with its age.
 */
final class Fleet {
  private static final int SCORED_ROWS = 500_000;
  private static final int RECENT_ROWS_PER_KEY = 1000;
  private static final int RUNS = 60;

  private static final Comparator<Member> WORST =
      Comparator.<Member, Boolean>comparing(member -> member.open == 0)
          .thenComparingDouble(member -> member.score == null ? 1 : -member.score)
          .thenComparing(member -> Notice.label(member.key));

  record Request(
      String stream,
      @Nullable List<String> keys,
      String value,
      String search,
      int offset,
      int limit) {}

  /**
   * @param rows its values among the rows that were scored, of which {@code newest} is the last
   * @param score null if those are too few
   */
  record Member(
      Map<String, @Nullable String> key,
      long rows,
      @Nullable Long newest,
      long open,
      @Nullable Double score) {}

  record Item(Member member, Trace.Picture trace) {}

  /**
   * @param scoredRows null if all were
   */
  record Answer(long total, List<Item> items, @Nullable Integer scoredRows) {}

  private static final class Readings {
    final LongArrayList times = new LongArrayList();
    final DoubleArrayList values = new DoubleArrayList();
    @Nullable Double worst;

    /** Scores them in time order, and gives the recent ones. */
    void score(Consumer<Point> recent) {
      int[] order = IntStream.range(0, times.size()).toArray();
      IntArrays.stableSort(order, (a, b) -> Long.compare(times.getLong(a), times.getLong(b)));
      AnomalyDetector detector = new AnomalyDetector(AnomalyOptions.DEFAULT);
      for (int i = 0; i < order.length; i++) {
        Point point =
            Point.scored(detector, times.getLong(order[i]), values.getDouble(order[i]), true);
        if (i >= order.length - RECENT_ROWS_PER_KEY) {
          recent.accept(point);
        }
      }
    }

    void findWorst() {
      score(
          point -> {
            if (point.score() >= (worst == null ? 0 : worst)) {
              worst = point.score();
            }
          });
    }
  }

  private static final Readings NONE = new Readings();

  private final Visit visit;
  private final Relation relation;
  private final List<Column> keys;
  private final Map<Map<String, @Nullable String>, Readings> readings = new HashMap<>();

  private Fleet(Visit visit, Request request) {
    this.visit = visit;
    relation = Outline.timed(visit, request.stream);
    if (request.keys == null || request.keys.isEmpty()) {
      throw new TufaException(ErrorCode.INVALID_QUERY, "A fleet needs a key column.");
    }
    keys = request.keys.stream().map(name -> Outline.column(relation, name)).toList();
  }

  static Answer answer(Visit visit, Request request) {
    Fleet fleet = new Fleet(visit, request);
    Page<Member> page = new Page<>(request.offset, request.limit, WORST);
    boolean hasReadAll = fleet.read(request.value);
    fleet.readings.values().parallelStream().forEach(Readings::findWorst);
    if (!hasReadAll) {
      fleet.findSilentKeys();
    }
    fleet.list(Keys.search(request.search), page);
    return new Answer(
        page.total(),
        page.items().stream().map(fleet::withTrace).toList(),
        hasReadAll ? null : SCORED_ROWS);
  }

  /** Says whether those were all the rows. */
  private boolean read(String value) {
    String time = Outline.time(relation);
    String newest = " ORDER BY %s DESC LIMIT %s".formatted(time, SCORED_ROWS);
    boolean skips = false;
    if (relation instanceof StreamRelation stream) {
      long first = stream.log().endOffset() - SCORED_ROWS;
      skips = first > stream.log().startOffset();
      newest = skips ? " WHERE %s >= %s".formatted(StreamRelation.OFFSET, first) : "";
    }
    Map<Object, Readings> byStoredKey = new HashMap<>();
    long[] count = {0};
    visit.query(
        "SELECT %s, %s, %s FROM %s%s"
            .formatted(
                keysSql(),
                time,
                Outline.value(relation, value),
                SqlText.name(relation.name()),
                newest),
        rows -> {
          count[0] += rows.size();
          add(rows, byStoredKey);
        });
    return !skips && count[0] < SCORED_ROWS;
  }

  private void add(Batch rows, Map<Object, Readings> byStoredKey) {
    int time = keys.size();
    for (int row = 0; row < rows.size(); row++) {
      Object stored =
          time == 1 ? rows.column(0).get(row) : Arrays.asList(rows.row(row)).subList(0, time);
      Readings own = byStoredKey.get(stored);
      if (own == null) {
        own = new Readings();
        byStoredKey.put(stored, own);
        readings.put(keyOf(rows, row), own);
      }
      double value = rows.doubles(time + 1).values[row];
      if (!rows.column(time).isNull(row)
          && !rows.column(time + 1).isNull(row)
          && Double.isFinite(value)) {
        own.times.add(rows.longs(time).values[row]);
        own.values.add(value);
      }
    }
  }

  /** Adds the keys that fell silent before the scored rows. */
  private void findSilentKeys() {
    visit.query(
        "SELECT DISTINCT %s FROM %s".formatted(keysSql(), SqlText.name(relation.name())),
        rows ->
            IntStream.range(0, rows.size())
                .forEach(row -> readings.putIfAbsent(keyOf(rows, row), NONE)));
  }

  private void list(Predicate<String> search, Page<Member> page) {
    Map<Map<String, @Nullable String>, Long> open =
        Rule.on(visit.scope, relation).stream()
            .filter(Rule::isAlert)
            .flatMap(alert -> AlertIncident.open(visit, alert).stream())
            .collect(
                Collectors.groupingBy(incident -> incident.raise().key(), Collectors.counting()));
    readings.forEach(
        (key, own) -> {
          if (search.test(Notice.label(key))) {
            Long newest = own.times.isEmpty() ? null : own.times.longStream().max().orElseThrow();
            page.add(
                new Member(key, own.times.size(), newest, open.getOrDefault(key, 0L), own.worst));
          }
        });
  }

  private Item withTrace(Member member) {
    Trace trace = new Trace(RUNS);
    readings.getOrDefault(member.key, new Readings()).score(trace::add);
    return new Item(member, trace.picture());
  }

  private String keysSql() {
    return keys.stream().map(key -> SqlText.name(key.name())).collect(joining(", "));
  }

  private Map<String, @Nullable String> keyOf(Batch rows, int row) {
    Map<String, @Nullable String> key = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      key.put(keys.get(i).name(), Keys.text(keys.get(i).type(), rows.column(i).get(row)));
    }
    return key;
  }
}
