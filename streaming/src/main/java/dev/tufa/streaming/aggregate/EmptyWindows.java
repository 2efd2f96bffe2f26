package dev.tufa.streaming.aggregate;

import java.util.List;

/**
 * Which windows without rows a {@link HopAggregate} yields: those at which something that reads
 * them can change, so that a gap costs the same however long it is. The last of a gap is always
 * one.
 *
 * @param first how many, after each window that has rows
 * @param later also those that lie so many steps after one of these, or after one with rows
 */
public record EmptyWindows(int first, List<Integer> later) {
  public static final EmptyWindows NONE = new EmptyWindows(0, List.of());
  public static final EmptyWindows ALL = new EmptyWindows(Integer.MAX_VALUE, List.of());

  public boolean any() {
    return first > 0;
  }

  int furthest() {
    int furthest = 0;
    for (int i = 0; i < later.size(); i++) {
      furthest = Math.max(furthest, later.get(i));
    }
    return furthest;
  }
}
