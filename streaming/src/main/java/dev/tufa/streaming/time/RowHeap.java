package dev.tufa.streaming.time;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Rows that leave by time, and then in the order they came: a binary heap of their places in a
 * {@link RowPool}.
 */
final class RowHeap {
  private static final int FIRST_CAPACITY = 4;

  /** By node: its row's time, and then its number in order of arrival. */
  private long[] order = {};

  private int[] places = {};
  private int size;
  private long arrivals;

  int size() {
    return size;
  }

  /** There must be a row. */
  long earliest() {
    return order[0];
  }

  void add(long time, int place) {
    add(time, arrivals++, place);
  }

  void add(long time, long number, int place) {
    if (size == places.length) {
      places = Arrays.copyOf(places, Math.max(FIRST_CAPACITY, size * 2));
      order = Arrays.copyOf(order, places.length * 2);
    }
    int node = size++;
    for (; node > 0 && !precedes((node - 1) / 2, time, number); node = (node - 1) / 2) {
      move((node - 1) / 2, node);
    }
    order[2 * node] = time;
    order[2 * node + 1] = number;
    places[node] = place;
  }

  /** Takes out the earliest row, and returns its place. */
  int remove() {
    int first = places[0];
    int last = --size;
    int node = 0;
    for (int child = 1; child < size; child = 2 * node + 1) {
      child +=
          child + 1 < size && precedes(child + 1, order[2 * child], order[2 * child + 1]) ? 1 : 0;
      if (precedes(last, order[2 * child], order[2 * child + 1])) {
        break;
      }
      move(child, node);
      node = child;
    }
    move(last, node);
    return first;
  }

  private void move(int from, int to) {
    order[2 * to] = order[2 * from];
    order[2 * to + 1] = order[2 * from + 1];
    places[to] = places[from];
  }

  private boolean precedes(int node, long time, long number) {
    return order[2 * node] < time || (order[2 * node] == time && order[2 * node + 1] < number);
  }

  void movePlaces(IntUnaryOperator move) {
    for (int node = 0; node < size; node++) {
      places[node] = move.applyAsInt(places[node]);
    }
  }

  RowHeap copy() {
    RowHeap copy = new RowHeap();
    copy.order = order.clone();
    copy.places = places.clone();
    copy.size = size;
    copy.arrivals = arrivals;
    return copy;
  }
}
