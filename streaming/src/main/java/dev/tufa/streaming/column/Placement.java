package dev.tufa.streaming.column;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Some of a stripe's rows, and where each goes in order of arrival. Not thread-safe. */
final class Placement {
  final int count;

  private final Stripe stripe;
  private final int[] runs;
  private final int[] targets;
  private final RunReader reader = new RunReader();

  /**
   * @param targets for each row of the runs, its place; {@code count} if it is not wanted
   */
  Placement(Stripe stripe, int[] runs, int[] targets, int count) {
    this.stripe = stripe;
    this.runs = runs;
    this.targets = targets;
    this.count = count;
  }

  static Placement ofAll(Stripe stripe) {
    int[] runs = IntStream.range(0, stripe.runCount()).toArray();
    int[] targets = new int[stripe.rowCount()];
    Placement all = new Placement(stripe, runs, targets, targets.length);
    RunIndex index = stripe.arrivals.index();
    int[] starts = stripe.runStarts();
    for (int run : runs) {
      int rows = all.reader.read(stripe.arrivals, index, starts, runs, run);
      for (int i = 0; i < rows; i++) {
        targets[starts[run] + i] = (int) all.reader.numbers[i];
      }
    }
    return all;
  }

  /** A column, cut into vectors at these places. */
  Vector[] read(int column, int[] cuts) {
    Vector whole = read(column);
    Vector[] pieces = new Vector[cuts.length - 1];
    Arrays.setAll(pieces, i -> Stripe.slice(whole, cuts[i], cuts[i + 1]));
    return pieces;
  }

  private Vector read(int position) {
    DataType type = stripe.schema.type(position);
    StoredColumn column = stripe.column(position);
    Vector whole = Vector.of(type, count + 1);
    if (column == null) {
      Arrays.fill(whole.writableNulls(), true);
      return whole;
    } else if (whole instanceof TextVector text) {
      text.borrow(column.dictionary());
    }
    RunIndex index = column.index();
    int[] starts = stripe.runStarts();
    for (int i = 0, at = 0; i < runs.length; i++) {
      int rows = reader.read(column, index, starts, runs, i);
      scatter(whole, at, rows);
      at += rows;
    }
    return whole;
  }

  private void scatter(Vector whole, int at, int rows) {
    if (whole instanceof DoubleVector vector) {
      for (int i = 0; i < rows; i++) {
        vector.values[targets[at + i]] = reader.reals[i];
      }
    } else if (whole instanceof LongVector vector) {
      for (int i = 0; i < rows; i++) {
        vector.values[targets[at + i]] = reader.numbers[i];
      }
    } else if (whole instanceof TextVector vector) {
      for (int i = 0; i < rows; i++) {
        vector.codes[targets[at + i]] = (int) reader.numbers[i];
      }
    } else {
      for (int i = 0; i < rows; i++) {
        whole.set(
            targets[at + i], reader.hasNulls && reader.nulls[i] != 0 ? null : reader.objects[i]);
      }
    }
    if (reader.hasNulls) {
      boolean[] nulls = whole.writableNulls();
      for (int i = 0; i < rows; i++) {
        nulls[targets[at + i]] = reader.nulls[i] != 0;
      }
    }
  }
}
