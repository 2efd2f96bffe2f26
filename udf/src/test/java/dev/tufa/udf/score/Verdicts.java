package dev.tufa.udf.score;

import java.io.DataInput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a detector made of a whole series. */
record Verdicts(List<Double> scores, List<Integer> alarms, List<Span> incidents) {
  /** A Monday, four weeks before Europe's clocks go forward. */
  static final long START = 1_709_510_400_000L;

  /** From its first row up to {@code to}, with the kind that it had last. */
  record Span(int from, int to, AnomalyKind kind) {}

  static Verdicts of(double[] values, long stepMillis) {
    return of(values, stepMillis, AnomalyOptions.DEFAULT, 0);
  }

  /** With the detector saved and restored after every so many rows, unless that is 0. */
  static Verdicts of(double[] values, long stepMillis, AnomalyOptions options, int restoreEvery) {
    return of(
        () -> new AnomalyDetector(options),
        (detector, i) -> detector.add(values[i], START + i * stepMillis),
        values.length,
        restoreEvery);
  }

  static Verdicts of(double[][] rows, long stepMillis, AnomalyOptions options, int restoreEvery) {
    return of(
        () -> new JointDetector(options),
        (detector, i) -> detector.add(rows[i], START + i * stepMillis),
        rows.length,
        restoreEvery);
  }

  private static <D extends Detector> Verdicts of(
      Supplier<D> maker, BiPredicate<D, Integer> add, int rows, int restoreEvery) {
    Verdicts verdicts = new Verdicts(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    D detector = maker.get();
    for (int i = 0; i < rows; i++) {
      boolean scored = add.test(detector, i);
      verdicts.add(i, scored ? detector.score() : 0, scored ? detector.kind() : null);
      if (restoreEvery > 0 && i % restoreEvery == 0) {
        try {
          DataInput state = Series.saved(detector::write);
          detector = maker.get();
          detector.read(state);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    return verdicts;
  }

  private void add(int row, double score, @Nullable AnomalyKind kind) {
    scores.add(score);
    if (score >= Detector.THRESHOLD) {
      alarms.add(row);
    }
    int last = incidents.size() - 1;
    if (kind != null && last >= 0 && incidents.get(last).to == row) {
      incidents.set(last, new Span(incidents.get(last).from, row + 1, kind));
    } else if (kind != null) {
      incidents.add(new Span(row, row + 1, kind));
    }
  }

  List<Integer> alarmsIn(int from, int to) {
    return alarms.stream().filter(row -> row >= from && row < to).toList();
  }

  /** The incident that a row is in. */
  Span at(int row) {
    return incidents.stream()
        .filter(span -> span.from <= row && row < span.to)
        .findFirst()
        .orElseThrow(() -> new AssertionError("Row " + row + " is in none of " + incidents));
  }
}
