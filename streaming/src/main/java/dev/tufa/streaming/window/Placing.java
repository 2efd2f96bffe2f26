package dev.tufa.streaming.window;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.udf.score.Segmentation;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The window functions that go by a row's place in its whole partition. */
public enum Placing {
  LEAD,
  LAG,
  NTH_VALUE,
  NTILE,
  PERCENT_RANK,
  CUME_DIST,
  SEGMENT_NUMBER;

  /** The result at each position, given the frames and the columns of the arguments. */
  IntFunction<@Nullable Object> over(
      Partition partition, PartitionCall.Placed call, int[] starts, int[] ends) {
    List<Integer> arguments = call.arguments();
    int first = partition.from();
    double size = partition.size();
    if (this == PERCENT_RANK) {
      return at -> size == 1 ? 0.0 : (partition.firstPeer()[at] - first) / (size - 1);
    } else if (this == CUME_DIST) {
      return at -> (partition.peersEnd()[at] - first) / size;
    } else if (this == SEGMENT_NUMBER) {
      int[] numbers =
          Segmentation.numbers(
              IntStream.range(first, partition.to())
                  .mapToDouble(
                      at ->
                          partition.get(arguments.get(0), at) instanceof Double x ? x : Double.NaN)
                  .toArray());
      return at -> (long) numbers[at - first];
    } else if (this == NTILE) {
      return at ->
          tile(at - first, partition.size(), positive(partition.get(arguments.get(0), at)));
    }
    int[] candidates =
        IntStream.range(first, partition.to())
            .filter(at -> !call.skipsNulls() || partition.get(arguments.get(0), at) != null)
            .toArray();
    if (this == NTH_VALUE) {
      return at -> {
        long before = positive(partition.get(arguments.get(1), at)) - 1;
        IntList edges = new IntArrayList();
        call.extent()
            .remaining(
                partition,
                at,
                starts[at],
                ends[at],
                (from, to) -> edges.addAll(IntList.of(from, to)));
        for (int i = 0; i < edges.size(); i += 2) {
          int index = countBefore(candidates, edges.getInt(i));
          int count = countBefore(candidates, edges.getInt(i + 1)) - index;
          if (before < count) {
            return partition.get(arguments.get(0), candidates[index + (int) before]);
          }
          before -= count;
        }
        return null;
      };
    }
    return at -> shifted(partition, arguments, candidates, at);
  }

  private @Nullable Object shifted(
      Partition partition, List<Integer> arguments, int[] candidates, int at) {
    Long distance =
        arguments.size() < 2 ? Long.valueOf(1) : (Long) partition.get(arguments.get(1), at);
    if (distance == null || distance == 0) {
      return distance == null ? null : partition.get(arguments.get(0), at);
    }
    long ahead =
        (this == LEAD ? 1L : -1L)
            * Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, distance));
    long index =
        ahead + (ahead < 0 ? countBefore(candidates, at) : countBefore(candidates, at + 1) - 1);
    if (index >= 0 && index < candidates.length) {
      return partition.get(arguments.get(0), candidates[(int) index]);
    }
    return arguments.size() < 3 ? null : partition.get(arguments.get(2), at);
  }

  private static int countBefore(int[] sorted, int position) {
    int found = Arrays.binarySearch(sorted, position);
    return found < 0 ? ~found : found;
  }

  /** The first tiles take the rows that are left over. */
  private static long tile(long index, long rows, long tiles) {
    long small = rows / tiles;
    long inLargeTiles = (rows % tiles) * (small + 1);
    return 1
        + (index < inLargeTiles
            ? index / (small + 1)
            : rows % tiles + (index - inLargeTiles) / small);
  }

  private long positive(@Nullable Object count) {
    if (count instanceof Long number && number > 0) {
      return number;
    }
    throw new TufaException(
        ErrorCode.INVALID_PARAMETER, this + " needs a whole number above 0, not " + count + ".");
  }
}
