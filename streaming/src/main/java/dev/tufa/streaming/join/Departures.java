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

  /** Among the rows that are taken together, the place of the one that causes what is added. */
  int turn;

  private long[] times = {};
  private int[] turns = {};
  private int[] targets = {};
  private int[] spare = {};

  void add(long time, int place, int partner, int cause) {
    if (size == places.length) {
      places = IntArrays.grow(places, size + 1024);
      partners = Arrays.copyOf(partners, places.length);
      causes = Arrays.copyOf(causes, places.length);
      turns = Arrays.copyOf(turns, places.length);
      times = LongArrays.forceCapacity(times, places.length, size);
    }
    times[size] = time;
    turns[size] = turn;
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

  /** Puts the last rows in order of their turns, which are below a limit. Ties stay as they are. */
  void sortByTurn(int first, int limit) {
    if (size - first < 2) {
      return;
    }
    targets = IntArrays.grow(targets, limit + 1, 0);
    Arrays.fill(targets, 0, limit + 1, 0);
    for (int row = first; row < size; row++) {
      targets[turns[row] + 1]++;
    }
    for (int each = 0; each < limit; each++) {
      targets[each + 1] += targets[each];
    }
    for (int row = first; row < size; row++) {
      turns[row] = targets[turns[row]]++;
    }
    spare = IntArrays.grow(spare, size - first, 0);
    for (int[] column : new int[][] {places, partners, causes}) {
      for (int row = first; row < size; row++) {
        spare[turns[row]] = column[row];
      }
      System.arraycopy(spare, 0, column, first, size - first);
    }
  }

  /** Copies a row to an earlier position. */
  void move(int from, int to) {
    places[to] = places[from];
    partners[to] = partners[from];
    causes[to] = causes[from];
  }
}
