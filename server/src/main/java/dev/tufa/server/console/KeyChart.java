package dev.tufa.server.console;

import com.google.common.primitives.Longs;
import dev.tufa.adapter.notice.Wording;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.server.chart.Point;
import dev.tufa.server.chart.Trace;
import dev.tufa.server.console.Findings.Finding;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.udf.score.AnomalyDetector;
import dev.tufa.udf.score.AnomalyOptions;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Some columns of one key, scored from its oldest row and thinned, with what the saved rules found.
 * The browser's work is the same for any number of rows.
 */
final class KeyChart {
  private static final int RUNS = 1200;
  private static final int MOST_VALUES = 12;
  private static final int MOST_MARKS = 5000;
  private static final int CONTEXT_ROWS = 100;
  private static final long LEAST_CONTEXT_MILLIS = 30 * 60_000;

  /**
   * Times are in milliseconds.
   *
   * @param span stands for {@code from} and {@code to}: so much time before now
   * @param hasContext whether to widen the range by some of the key's rows on each side
   * @param rule the only rule whose findings are wanted, or empty
   */
  record Request(
      String stream,
      @Nullable List<String> values,
      @Nullable Map<String, @Nullable String> key,
      @Nullable Long from,
      @Nullable Long to,
      @Nullable Long span,
      boolean hasContext,
      String rule) {}

  /** A finding, or an incident, which has no {@code end} while it is open. */
  record Mark(String rule, String what, boolean isIncident, long start, @Nullable Long end) {}

  /**
   * @param newest the time of the key's last row that is not in the future
   * @param marks the newest of {@code markCount}
   */
  record Answer(
      @Nullable Long from,
      @Nullable Long to,
      @Nullable Long newest,
      List<Trace.Picture> traces,
      List<Mark> marks,
      long markCount) {}

  private final Visit visit;
  private final Relation relation;
  private final Map<String, @Nullable String> key;
  private long from;
  private long to;
  private @Nullable Long newest;

  private KeyChart(Visit visit, Request request) {
    this.visit = visit;
    relation = Outline.timed(visit, request.stream);
    key = request.key == null ? Map.of() : request.key;
    Long span = request.span;
    from =
        span != null ? visit.now - span : Objects.requireNonNullElse(request.from, Long.MIN_VALUE);
    to = span != null ? visit.now : Objects.requireNonNullElse(request.to, Long.MAX_VALUE);
  }

  static Answer answer(Visit visit, Request request) {
    List<String> values = Objects.requireNonNullElse(request.values, List.of());
    if (values.size() > MOST_VALUES) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED, "A chart takes up to " + MOST_VALUES + " columns.");
    }
    KeyChart chart = new KeyChart(visit, request);
    if (request.hasContext && request.from != null && request.to != null) {
      chart.addContext();
    }
    List<Trace.Picture> traces = chart.draw(values);
    Page<Mark> marks = chart.marks(request.rule);
    return new Answer(
        chart.from == Long.MIN_VALUE ? null : chart.from,
        chart.to == Long.MAX_VALUE ? null : chart.to,
        chart.newest,
        traces,
        marks.items(),
        marks.total());
  }

  private void addContext() {
    visit.query(
        "SELECT count(%1$s), min(%1$s), max(%1$s) FROM %2$s WHERE %3$s"
            .formatted(
                Outline.time(relation),
                SqlText.name(relation.name()),
                Keys.condition(relation, key)),
        rows -> {
          if (rows.column(1).get(0) instanceof Long first
              && rows.column(2).get(0) instanceof Long last) {
            long step = (last - first) / rows.longs(0).values[0];
            long context = Longs.max(LEAST_CONTEXT_MILLIS, CONTEXT_ROWS * step, to - from);
            from = Math.max(from - 2 * context, Math.min(from, first));
            to = Math.min(to + context, Math.max(to, Math.max(last, visit.now)));
          }
        });
  }

  private List<Trace.Picture> draw(List<String> values) {
    List<Trace> traces = values.stream().map(name -> new Trace(RUNS)).toList();
    List<AnomalyDetector> detectors =
        values.stream().map(name -> new AnomalyDetector(AnomalyOptions.DEFAULT)).toList();
    String time = Outline.time(relation);
    visit.query(
        "SELECT %s%s FROM %s WHERE %s AND %s IS NOT NULL ORDER BY 1%s"
            .formatted(
                time,
                values.stream()
                    .map(name -> ", " + Outline.value(relation, name))
                    .collect(Collectors.joining()),
                SqlText.name(relation.name()),
                Keys.condition(relation, key),
                time,
                relation instanceof StreamRelation ? ", " + StreamRelation.OFFSET : ""),
        rows -> {
          noteNewest(rows);
          for (int i = 0; i < traces.size(); i++) {
            add(rows, i + 1, detectors.get(i), traces.get(i));
          }
        });
    return traces.stream().map(Trace::picture).toList();
  }

  private void noteNewest(Batch rows) {
    long[] times = rows.longs(0).values;
    for (int row = rows.size() - 1; row >= 0; row--) {
      if (times[row] <= visit.now || (row == 0 && newest == null)) {
        newest = times[row];
        return;
      }
    }
  }

  /** The rows before the range teach the detector too. */
  private void add(Batch rows, int column, AnomalyDetector detector, Trace trace) {
    long[] times = rows.longs(0).values;
    double[] values = rows.doubles(column).values;
    for (int row = 0; row < rows.size() && times[row] <= to; row++) {
      if (rows.column(column).isNull(row) || !Double.isFinite(values[row])) {
        trace.skip();
      } else if (times[row] < from) {
        detector.add(values[row], times[row]);
      } else {
        trace.add(Point.scored(detector, times[row], values[row], true));
      }
    }
  }

  /** A rule that lacks one of the chart's keys cannot say whether a finding is this key's. */
  private Page<Mark> marks(String only) {
    Page<Mark> marks = new Page<>(0, MOST_MARKS, Comparator.comparingLong(Mark::start).reversed());
    Consumer<Mark> offer =
        mark -> {
          if (mark.start <= to && (mark.end == null || mark.end >= from)) {
            marks.add(mark);
          }
        };
    for (Rule rule : Rule.on(visit.scope, relation)) {
      Findings findings = rule.findings();
      if (!only.isEmpty() && !only.equalsIgnoreCase(rule.name())) {
        continue;
      }
      if (rule.isAlert()) {
        Consumer<AlertIncident> mark = incident -> offer.accept(markOf(incident));
        AlertIncident.replay(visit, rule, key, mark).forEach(mark);
      } else if (rule.derived() instanceof Wording.Source) {
        Findings.scan(
            visit, rule.log(), key, (row, offset) -> offer.accept(markOf(rule, findings.of(row))));
      }
    }
    return marks;
  }

  private static Mark markOf(AlertIncident incident) {
    Finding clear = incident.clear();
    return new Mark(
        incident.alert().name(),
        incident.severity(),
        true,
        incident.since(),
        clear == null ? null : clear.time());
  }

  private static Mark markOf(Rule rule, Finding finding) {
    return new Mark(rule.name(), finding.what(), false, finding.time(), finding.time());
  }
}
