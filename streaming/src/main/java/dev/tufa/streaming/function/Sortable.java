package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;

/** Doubles as longs in the same order, NaN highest, so that one piece of code compares both. */
public final class Sortable {
  private Sortable() {}

  public static long encode(double value) {
    return flip(Double.doubleToLongBits(value));
  }

  public static double decode(long sortable) {
    return Double.longBitsToDouble(flip(sortable));
  }

  private static long flip(long bits) {
    return bits ^ ((bits >> 63) >>> 1);
  }

  /** 1 or 0, found without a branch, which a processor could not predict. */
  static int isBelow(long value, long bound) {
    long difference = value - bound;
    return (int) ((difference ^ ((value ^ bound) & (difference ^ value))) >>> 63);
  }

  /** A row of a vector of longs or doubles. */
  public static long get(Vector vector, int row) {
    return vector instanceof DoubleVector doubles
        ? encode(doubles.values[row])
        : ((LongVector) vector).values[row];
  }

  static void set(Vector vector, int row, long sortable) {
    if (vector instanceof DoubleVector doubles) {
      doubles.values[row] = decode(sortable);
    } else {
      ((LongVector) vector).values[row] = sortable;
    }
  }
}
