package dev.tufa.server.chart;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A series of any length, thinned to what a chart can show. Of each run of rows it keeps the
 * lowest, the highest and the worst anomaly, so no spike is lost. Runs double in length as the rows
 * grow. The line breaks where rows are missing.
 */
public final class Trace {
  private static final class Run {
    private Point low;
    private Point high;
    private @Nullable Point worst;
    private long rows = 1;
    private long anomalies;

    Run(Point point) {
      low = point;
      high = point;
      worst = point.isAnomaly() ? point : null;
      anomalies = point.isAnomaly() ? 1 : 0;
    }

    void absorb(Run next) {
      low = next.low.value() < low.value() ? next.low : low;
      high = next.high.value() >= high.value() ? next.high : high;
      if (next.worst != null && (worst == null || next.worst.score() > worst.score())) {
        worst = next.worst;
      }
      rows += next.rows;
      anomalies += next.anomalies;
    }
  }

  private final int maxRuns;
  private final ArrayDeque<Run> runs = new ArrayDeque<>();
  private final Gaps gaps;
  private long runRows = 1;
  private @Nullable Point first;
  private @Nullable Point newest;

  public Trace(int maxRuns) {
    this.maxRuns = maxRuns;
    gaps = new Gaps(maxRuns / 2);
  }

  /** Adds the next row, whose value is finite. */
  public void add(Point point) {
    if (newest == null) {
      first = point;
    } else {
      gaps.step(newest, point);
    }
    newest = point;
    Run last = runs.peekLast();
    if (last != null && last.rows < runRows) {
      last.absorb(new Run(point));
      return;
    }
    if (runs.size() == maxRuns) {
      for (int pair = 0; pair < maxRuns / 2; pair++) {
        Run both = runs.removeFirst();
        both.absorb(runs.removeFirst());
        runs.addLast(both);
      }
      runRows *= 2;
    }
    runs.addLast(new Run(point));
  }

  /** Notes a row that has no value. */
  public void skip() {
    gaps.skip();
  }

  /** What {@code chart/plot.js} draws. A null value breaks the line. */
  public record Picture(
      long rows,
      long anomalies,
      List<Long> time,
      List<@Nullable Double> value,
      List<@Nullable Double> expected,
      List<@Nullable Double> lower,
      List<@Nullable Double> upper,
      List<@Nullable Double> score,
      List<@Nullable String> kind) {}

  public Picture picture() {
    Set<Point> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Point> points =
        Stream.of(
                Stream.of(first),
                runs.stream().flatMap(run -> Stream.of(run.low, run.high, run.worst)),
                gaps.points(),
                Stream.of(newest))
            .flatMap(some -> some)
            .filter(point -> point != null && seen.add(point))
            .sorted(Comparator.comparingLong(Point::time))
            .toList();
    return new Picture(
        runs.stream().mapToLong(run -> run.rows).sum(),
        runs.stream().mapToLong(run -> run.anomalies).sum(),
        points.stream().map(Point::time).toList(),
        column(points, Point::value),
        column(points, Point::expected),
        column(points, Point::lower),
        column(points, Point::upper),
        column(points, Point::score),
        points.stream()
            .<@Nullable String>map(
                point -> point.isAnomaly() && point.kind() != null ? point.kind().word() : null)
            .toList());
  }

  private static List<@Nullable Double> column(List<Point> points, ToDoubleFunction<Point> field) {
    return points.stream()
        .mapToDouble(field)
        .<@Nullable Double>mapToObj(number -> Double.isFinite(number) ? number : null)
        .toList();
  }
}
