package dev.tufa.storage.column;

import dev.tufa.streaming.function.Sortable;
import java.util.Arrays;

/**
 * What is known of each run of one column in one stripe, without reading its values. The extremes
 * are numbers, codes of text or {@link Sortable} doubles, and mean nothing where a run is all NULL
 * or holds objects.
 *
 * <pre>
 * index = lengths nulls minima maxima lasts
 * </pre>
 */
final class RunIndex {
  /** Where each run's bytes begin, and where the last one's end. */
  final int[] starts;

  /** The number of NULLs. */
  final int[] nulls;

  final long[] minima;
  final long[] maxima;

  /** Each run's last value, which is what a series' newest row needs. */
  final long[] lasts;

  RunIndex(int runs) {
    starts = new int[runs + 1];
    nulls = new int[runs];
    minima = new long[runs];
    maxima = new long[runs];
    lasts = new long[runs];
  }

  long memoryBytes() {
    return (2L * Integer.BYTES + 3L * Long.BYTES) * nulls.length;
  }

  boolean isConstant(int run) {
    return nulls[run] == 0 && minima[run] == maxima[run];
  }

  void write(boolean ofDoubles, Output out) {
    int runs = nulls.length;
    LongCodec longs = new LongCodec();
    longs.write(Arrays.stream(starts).asLongStream().toArray(), runs + 1, out);
    longs.write(Arrays.stream(nulls).asLongStream().toArray(), runs, out);
    for (long[] extremes : new long[][] {minima, maxima, lasts}) {
      if (ofDoubles) {
        new DoubleCodec()
            .write(Arrays.stream(extremes).mapToDouble(Sortable::decode).toArray(), runs, out);
      } else {
        longs.write(extremes, runs, out);
      }
    }
  }

  static RunIndex read(Input in, int runs, boolean ofDoubles) {
    RunIndex index = new RunIndex(runs);
    readInts(in, index.starts);
    readInts(in, index.nulls);
    for (long[] extremes : new long[][] {index.minima, index.maxima, index.lasts}) {
      if (ofDoubles) {
        double[] values = new double[runs];
        DoubleCodec.read(in, runs, values, extremes);
        Arrays.setAll(extremes, run -> Sortable.encode(values[run]));
      } else {
        LongCodec.read(in, runs, extremes);
      }
    }
    return index;
  }

  static int[] readInts(Input in, int[] target) {
    long[] values = LongCodec.read(in, target.length);
    Arrays.setAll(target, i -> (int) values[i]);
    return target;
  }
}
