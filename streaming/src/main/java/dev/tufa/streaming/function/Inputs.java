package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.ObjectVector;
import dev.tufa.streaming.batch.Vector;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The distinct inputs of an operator's calls, each in a vector that is refilled for every batch.
 */
final class Inputs {
  private final List<Argument> arguments = new ArrayList<>();
  private final List<Vector> vectors = new ArrayList<>();

  Vector vectorOf(Argument argument) {
    if (!arguments.contains(argument)) {
      arguments.add(argument);
      vectors.add(Vector.forState(argument.type(), 0));
    }
    return vectors.get(arguments.indexOf(argument));
  }

  /** Has plain numbers read where they lie, for a caller that fills the vectors in no other way. */
  void borrow(Batch rows) {
    fill(rows, null, true);
  }

  /** The row r goes to {@code positions[r]} of each vector, or without positions to r. */
  void fill(Batch rows, int @Nullable [] positions) {
    fill(rows, positions, false);
  }

  private void fill(Batch rows, int @Nullable [] positions, boolean borrows) {
    int count = rows.size();
    for (int i = 0; i < arguments.size(); i++) {
      Argument argument = arguments.get(i);
      Vector target = vectors.get(i);
      if (argument.isConstant()) {
        fill(target, argument.value(), count);
        continue;
      }
      Vector source = rows.column(argument.column());
      if (borrows && !argument.nanIsNull() && lend(source, target)) {
        continue;
      }
      target.reset(count);
      if (source.getClass() != target.getClass()) {
        convert(source, positions, count, target);
      } else if (positions == null) {
        target.copy(source, 0, 0, count);
      } else {
        target.scatter(source, positions, count);
      }
      if (argument.nanIsNull()) {
        dropNans((DoubleVector) target, count);
      }
    }
  }

  private static boolean lend(Vector source, Vector target) {
    if (source instanceof DoubleVector from && target instanceof DoubleVector to) {
      to.values = from.values;
    } else if (source instanceof LongVector from && target instanceof LongVector to) {
      to.values = from.values;
    } else {
      return false;
    }
    target.nulls = source.nulls;
    return true;
  }

  private static void dropNans(DoubleVector target, int count) {
    double[] values = target.values;
    for (int position = 0; position < count; position++) {
      if (Double.isNaN(values[position])) {
        target.setNull(position);
      }
    }
  }

  /** Position 0 of each vector gets its value in one row of stored values. */
  void load(@Nullable Object[] row) {
    for (int i = 0; i < arguments.size(); i++) {
      Argument argument = arguments.get(i);
      Vector target = vectors.get(i);
      Object value = argument.isConstant() ? argument.value() : row[argument.column()];
      target.reset(1);
      target.set(0, convert(value, target));
      if (argument.nanIsNull()) {
        dropNans((DoubleVector) target, 1);
      }
    }
  }

  private static void fill(Vector target, @Nullable Object value, int count) {
    int filled = target.capacity();
    target.ensureCapacity(count);
    for (int position = filled; position < target.capacity(); position++) {
      target.set(position, value);
    }
  }

  /** Turns texts into strings, and other numbers into doubles. */
  private static void convert(Vector source, int @Nullable [] positions, int count, Vector target) {
    for (int row = 0; row < count; row++) {
      int position = positions == null ? row : positions[row];
      if (source.isNull(row)) {
        target.setNull(position);
      } else if (!(target instanceof DoubleVector doubles)) {
        target.setFrom(position, source, row);
      } else if (source instanceof LongVector longs) {
        doubles.values[position] = (double) longs.values[row];
      } else {
        doubles.values[position] = ((Number) ((ObjectVector) source).values[row]).doubleValue();
      }
    }
  }

  private static @Nullable Object convert(@Nullable Object value, Vector target) {
    if (target instanceof DoubleVector && value instanceof Number number) {
      return number.doubleValue();
    }
    return value;
  }
}
