package dev.tufa.bench.workload;

import dev.tufa.udf.ChangePointWindowUDF;
import dev.tufa.udf.OutlierWindowUDF;
import dev.tufa.udf.ScoreAccumulator;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoublePredicate;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** The workloads, recomputed key by key in the plainest way. */
public final class PlainRules {
  private static final long STEP_MILLIS = 10_000;
  private static final long WINDOW_MILLIS = 60_000;
  private static final long PATTERN_MILLIS = 30_000;
  public static final int FRAME_ROWS = 100;

  private final String key;
  private final long[] times;
  private final double[] values;
  private final Answer answer;

  private PlainRules(Events events, IntList rows, Answer answer) {
    this.key = events.key(rows.getInt(0));
    this.times = rows.intStream().mapToLong(events::time).toArray();
    this.values = rows.intStream().mapToDouble(events::value).toArray();
    this.answer = answer;
  }

  public static Answer answer(Workload workload, Events events) {
    return answer(workload, events, FRAME_ROWS);
  }

  /** With another length for the frames that count rows. */
  public static Answer answer(Workload workload, Events events, int frameRows) {
    return byKey(events, blank(workload, events), rules -> rules.apply(workload, frameRows));
  }

  /** An answer that has no results yet. */
  public static Answer blank(Workload workload, Events events) {
    long last = events.time(events.count() - 1);
    if (workload != Workload.W2) {
      return new Answer(last);
    }
    // A key's last windows stay open in an engine that gives each key its own clock.
    return new Answer(
        rowsByKey(events).stream()
            .mapToLong(rows -> events.time(rows[rows.length - 1]))
            .reduce(last - STEP_MILLIS, Math::min));
  }

  /** The rows that are over 25 above the median of the minute before their step of 10 s. */
  public static Answer aboveBaseline(Events events) {
    return byKey(
        events, new Answer(Long.MAX_VALUE), rules -> rules.fireWhere(rules::exceedsBaseline));
  }

  /** The rows that are over 30 above their key's previous row. */
  public static Answer jumps(Events events) {
    return byKey(
        events,
        new Answer(Long.MAX_VALUE),
        rules -> rules.fireWhere(row -> row > 0 && rules.values[row] > rules.values[row - 1] + 30));
  }

  /**
   * Once for each of some rising limits, the rows at which the mean of the key's last rows exceeds
   * it.
   */
  public static Answer meansAbove(double[] limits, int frameRows, Events events) {
    return byKey(
        events, new Answer(Long.MAX_VALUE), rules -> rules.fireForLimits(limits, frameRows));
  }

  private static Answer byKey(Events events, Answer answer, Consumer<PlainRules> rule) {
    rowsByKey(events)
        .forEach(rows -> rule.accept(new PlainRules(events, IntList.of(rows), answer)));
    return answer;
  }

  /** The events of each key that has any. */
  public static List<int[]> rowsByKey(Events events) {
    IntList[] rowsByKey = new IntList[events.keyCount()];
    Arrays.setAll(rowsByKey, key -> new IntArrayList());
    for (int event = 0; event < events.count(); event++) {
      rowsByKey[events.keyNumber(event)].add(event);
    }
    return Stream.of(rowsByKey).filter(rows -> !rows.isEmpty()).map(IntList::toIntArray).toList();
  }

  private void apply(Workload workload, int frameRows) {
    switch (workload) {
      case W1 -> fireWhere(row -> values[row] > 80);
      case W2 -> hoppingMeans();
      case W3 -> fireWhere(row -> exceedsThreeSigma(row, frameRows));
      case W4 -> fireWhere(row -> exceedsMedian(row, frameRows));
      case W5 -> highCounts();
      case W6 -> patterns();
      case W7 -> changeFinder();
    }
  }

  private void fireWhere(IntPredicate rule) {
    for (int row = 0; row < times.length; row++) {
      if (rule.test(row)) {
        answer.add(times[row], key);
      }
    }
  }

  private double mean(int from, int to) {
    double sum = 0;
    int count = 0;
    for (int row = from; row < to; row++) {
      if (!Double.isNaN(values[row])) {
        sum += values[row];
        count++;
      }
    }
    return sum / count;
  }

  private int firstFrom(long time) {
    int place = Arrays.binarySearch(times, time);
    return place < 0 ? -place - 1 : place;
  }

  private void hoppingMeans() {
    long firstEnd = times[0] - times[0] % STEP_MILLIS + STEP_MILLIS;
    for (long end = firstEnd; end <= times[times.length - 1] + WINDOW_MILLIS; end += STEP_MILLIS) {
      if (mean(firstFrom(end - WINDOW_MILLIS), firstFrom(end)) > 60) {
        answer.add(end, key);
      }
    }
  }

  private boolean exceedsThreeSigma(int row, int frameRows) {
    int from = Math.max(0, row - frameRows);
    double mean = mean(from, row);
    double squares = 0;
    int count = 0;
    for (int other = from; other < row && values[row] > mean; other++) {
      if (!Double.isNaN(values[other])) {
        squares += (values[other] - mean) * (values[other] - mean);
        count++;
      }
    }
    return count > 1 && values[row] > mean + 3 * Math.sqrt(squares / (count - 1));
  }

  private boolean exceedsMedian(int row, int frameRows) {
    int from = Math.max(0, row + 1 - frameRows);
    int farBelow = 0;
    int count = 0;
    for (int other = from; other <= row; other++) {
      farBelow += values[row] > values[other] + 20 ? 1 : 0;
      count += Double.isNaN(values[other]) ? 0 : 1;
    }
    if (farBelow * 2 != count || count == 0) {
      return farBelow * 2 > count;
    }
    double[] sorted = Arrays.stream(values, from, row + 1).sorted().toArray();
    return values[row] > (sorted[count / 2 - 1] + sorted[count / 2]) / 2 + 20;
  }

  private boolean exceedsBaseline(int row) {
    long step = times[row] - times[row] % STEP_MILLIS;
    double[] sorted = Arrays.copyOfRange(values, firstFrom(step - WINDOW_MILLIS), firstFrom(step));
    Arrays.sort(sorted);
    int count = sorted.length;
    return count > 0 && values[row] > (sorted[(count - 1) / 2] + sorted[count / 2]) / 2 + 25;
  }

  private void fireForLimits(double[] limits, int frameRows) {
    for (int row = frameRows - 1; row < times.length; row++) {
      double mean = mean(row + 1 - frameRows, row + 1);
      for (int i = 0; i < limits.length && mean > limits[i]; i++) {
        answer.add(times[row], key);
      }
    }
  }

  private void highCounts() {
    int[] highBefore = new int[values.length + 1];
    for (int row = 0; row < values.length; row++) {
      highBefore[row + 1] = highBefore[row] + (values[row] > 80 ? 1 : 0);
    }
    fireWhere(row -> highBefore[row + 1] - highBefore[firstFrom(times[row] - WINDOW_MILLIS)] >= 10);
  }

  private void patterns() {
    for (int high = 0; high < values.length; high++) {
      if (values[high] > 80) {
        int back = next(next(high, value -> value < 45), value -> value > 60);
        if (back < values.length && times[back] - times[high] <= PATTERN_MILLIS) {
          answer.add(times[back], key);
        }
      }
    }
  }

  private int next(int after, DoublePredicate test) {
    int row = after + 1;
    while (row < values.length && !test.test(values[row])) {
      row++;
    }
    return row;
  }

  private void changeFinder() {
    OutlierWindowUDF outlier = new OutlierWindowUDF();
    ChangePointWindowUDF change = new ChangePointWindowUDF();
    ScoreAccumulator outliers = outlier.init();
    ScoreAccumulator changes = change.init();
    fireWhere(
        row ->
            Stream.of(
                    outlier.result(outlier.add(outliers, values[row], 7, 0.02)),
                    change.result(change.add(changes, values[row], 7, 0.02, 0.02, 7, 7)))
                .anyMatch(score -> score != null && score > 5));
  }
}
