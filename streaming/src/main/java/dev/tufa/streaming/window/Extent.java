package dev.tufa.streaming.window;

/** A frame on history, which may reach ahead of the current row. */
public record Extent(Edge start, Edge end, Exclusion exclusion) {

  /** The rows around the current one that a frame leaves out. */
  public enum Exclusion {
    NO_OTHER,
    CURRENT_ROW,
    GROUP,
    TIES
  }

  /** Where a frame starts or ends. It never moves back from one row to the next. */
  public sealed interface Edge {}

  /** So many rows ahead of the current one; behind it if negative. */
  public record Rows(long ahead) implements Edge {
    public static final Rows FIRST = new Rows(Integer.MIN_VALUE);
    public static final Rows LAST = new Rows(Integer.MAX_VALUE);
  }

  /** At the first or the last row that ties with the current one. */
  public record Peers() implements Edge {}

  /** Where the order's column reaches the current row's value in the bound's column. */
  public record Value(SortKey order, int boundColumn) implements Edge {}

  /** Sets each row's first position in the frame, and the position after its last. */
  void locate(Partition partition, int[] starts, int[] ends) {
    locate(start, false, partition, starts);
    locate(end, true, partition, ends);
    for (int position = partition.from(); position < partition.to(); position++) {
      starts[position] = Math.min(starts[position], ends[position]);
    }
  }

  private static void locate(Edge edge, boolean isEnd, Partition partition, int[] positions) {
    int reached = partition.from();
    for (int position = partition.from(); position < partition.to(); position++) {
      if (edge instanceof Rows rows) {
        reached = partition.clamp(position + rows.ahead + (isEnd ? 1 : 0));
      } else if (edge instanceof Value value) {
        Object bound = partition.get(value.boundColumn, position);
        while (reached < partition.to()
            && value.order.compare(partition.get(value.order.column(), reached), bound)
                < (isEnd ? 1 : 0)) {
          reached++;
        }
      } else {
        reached = (isEnd ? partition.peersEnd() : partition.firstPeer())[position];
      }
      positions[position] = reached;
    }
  }

  /** Hears of the positions {@code from} up to {@code to}. */
  interface Stretches {
    void add(int from, int to);
  }

  /** Reports, in order, what is left of a row's frame after the exclusion. */
  void remaining(Partition partition, int position, int start, int end, Stretches stretches) {
    if (exclusion == Exclusion.NO_OTHER) {
      stretches.add(start, end);
      return;
    }
    boolean alone = exclusion == Exclusion.CURRENT_ROW;
    int gapStart = alone ? position : partition.firstPeer()[position];
    int gapEnd = alone ? position + 1 : partition.peersEnd()[position];
    stretches.add(start, Math.max(start, Math.min(end, gapStart)));
    if (exclusion == Exclusion.TIES && start <= position && position < end) {
      stretches.add(position, position + 1);
    }
    stretches.add(Math.min(end, Math.max(start, gapEnd)), end);
  }
}
