package dev.tufa.streaming.join;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The rows that leave a {@link StreamMerge} in one step, each with a kept row or NONE. */
final class Departures {
  int[] places = {};
  int[] partners = {};
  int[] causes = {};
  int size;

  private long[] times = {};

  void add(long time, int place, int partner, int cause) {
    if (size == places.length) {
      places = IntArrays.grow(places, size + 1024);
      partners = Arrays.copyOf(partners, places.length);
      causes = Arrays.copyOf(causes, places.length);
      times = LongArrays.forceCapacity(times, places.length, size);
    }
    times[size] = time;
    places[size] = place;
    partners[size] = partner;
    causes[size++] = cause;
  }

  /** Puts the last rows, which have one cause, in order of time. Ties stay as they are. */
  void sortFrom(int first) {
    int[] order = IntStream.range(first, size).toArray();
    IntArrays.mergeSort(order, (one, other) -> Long.compare(times[one], times[other]));
    for (int[] column : new int[][] {places, partners}) {
      int[] sorted = Arrays.stream(order).map(row -> column[row]).toArray();
      System.arraycopy(sorted, 0, column, first, sorted.length);
    }
  }

  /** Copies a row to an earlier position. */
  void move(int from, int to) {
    places[to] = places[from];
    partners[to] = partners[from];
    causes[to] = causes[from];
  }
}
