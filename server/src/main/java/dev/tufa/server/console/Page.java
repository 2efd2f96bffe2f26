package dev.tufa.server.console;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** One page of a sorted list. It holds no more items than there are up to that page's end. */
final class Page<T> {
  static final int MOST_ITEMS = 100_000;

  private final int offset;
  private final int end;
  private final Comparator<T> order;
  private final PriorityQueue<T> lastFirst;
  private long total;

  Page(int offset, int limit, Comparator<T> order) {
    if (offset < 0 || limit < 0 || (long) offset + limit > MOST_ITEMS) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "A list goes as far as item %s. Search, to narrow it.".formatted(MOST_ITEMS));
    }
    this.offset = offset;
    this.end = offset + limit;
    this.order = order;
    lastFirst = new PriorityQueue<>(order.reversed());
  }

  void add(T item) {
    total++;
    if (lastFirst.size() < end) {
      lastFirst.add(item);
    } else if (end > 0 && order.compare(item, lastFirst.element()) < 0) {
      lastFirst.remove();
      lastFirst.add(item);
    }
  }

  long total() {
    return total;
  }

  List<T> items() {
    return lastFirst.stream().sorted(order).skip(offset).toList();
  }
}
