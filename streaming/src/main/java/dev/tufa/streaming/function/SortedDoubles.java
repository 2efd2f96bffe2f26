package dev.tufa.streaming.function;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/**
 * A sorted multiset with look-up by rank, in O(log n) per operation.
 *
 * <p>It is one sorted array while small, and then a list of sorted blocks with a Fenwick tree over
 * their sizes.
 */
final class SortedDoubles implements RankStatistic.Sorted {
  private static final int BLOCK = 256;

  /** Below this size, moving values in one array is faster than finding them in blocks. */
  private static final int ONE_ARRAY = 1536;

  private static final int LEAST_BULK = 4;

  /** A pass over so many values costs about what one replacement does. */
  private static final int VALUES_PASSED_FOR_ONE = 16;

  private long[][] blocks = {new long[4]};
  private int[] sizes = new int[1];

  /** Between blocks b and b + 1 lies {@code fences[b]}: no lower than b, no higher than b + 1. */
  private long[] fences = new long[1];

  private int[] tree = new int[2];
  private int blockCount = 1;
  private int size;

  @Override
  public int size() {
    return size;
  }

  @Override
  public double at(int rank) {
    int block = 0;
    int rest = rank;
    for (int stride = Integer.highestOneBit(blockCount - 1); stride > 0; stride >>= 1) {
      if (block + stride < blockCount && tree[block + stride] <= rest) {
        block += stride;
        rest -= tree[block];
      }
    }
    return Sortable.decode(blocks[block][rest]);
  }

  void add(double number) {
    long value = Sortable.encode(number);
    int block = countBelow(fences, blockCount - 1, value);
    int length = sizes[block];
    if (length == blocks[block].length) {
      blocks[block] = Arrays.copyOf(blocks[block], length * 2);
    }
    long[] values = blocks[block];
    int place = countBelow(values, length, value);
    System.arraycopy(values, place, values, place + 1, length - place);
    values[place] = value;
    resize(block, 1);
    if (length + 1 == (blockCount == 1 ? ONE_ARRAY : BLOCK)) {
      while (sizes[block] >= BLOCK) {
        split(block);
      }
      blocks[block] = Arrays.copyOf(blocks[block], BLOCK);
    }
  }

  /** The number must be there. */
  void remove(double number) {
    long value = Sortable.encode(number);
    int block = countBelow(fences, blockCount - 1, value);
    int place = countBelow(blocks[block], sizes[block], value);
    while (place == sizes[block]) {
      // It equals this block's fence, and so begins a later block.
      block++;
      place = 0;
    }
    long[] values = blocks[block];
    System.arraycopy(values, place + 1, values, place, sizes[block] - place - 1);
    resize(block, -1);
    if (block > 0 && sizes[block - 1] + sizes[block] <= BLOCK / 2) {
      join(block - 1);
    } else if (block + 1 < blockCount && sizes[block] + sizes[block + 1] <= BLOCK / 2) {
      join(block);
    }
  }

  /** Removes one number and adds another. In a single block, only those between them move. */
  void replace(double removed, double added) {
    if (blockCount > 1) {
      add(added);
      remove(removed);
      return;
    }
    long[] values = blocks[0];
    long old = Sortable.encode(removed);
    long value = Sortable.encode(added);
    int gap = 0;
    int place = 0;
    // Two searches in one loop, because each spends its time waiting for memory.
    for (int span = size + 1, half; span > 1; span -= half) {
      half = span >>> 1;
      gap += half & -Sortable.isBelow(values[gap + half - 1], old);
      place += half & -Sortable.isBelow(values[place + half - 1], value);
    }
    int up = (gap - place) >>> 31;
    place -= up;
    int low = Math.min(gap, place);
    System.arraycopy(values, low + up, values, low + 1 - up, Math.abs(place - gap));
    values[place] = value;
  }

  /** The same for {@code count} numbers from each of two places on. */
  void replace(double[] numbers, int leaving, int entering, int count, BulkExchange bulk) {
    for (int done = 0, some; done < count; done += some) {
      some = Math.min(count - done, BulkExchange.MAX_VALUES);
      if (blockCount == 1 && some >= LEAST_BULK && size <= some * VALUES_PASSED_FOR_ONE) {
        bulk.exchange(blocks[0], size, numbers, leaving + done, entering + done, some);
      } else {
        for (int i = done; i < done + some; i++) {
          replace(numbers[leaving + i], numbers[entering + i]);
        }
      }
    }
  }

  private static int countBelow(long[] sorted, int length, long value) {
    int low = 0;
    for (int span = length + 1, half; span > 1; span -= half) {
      half = span >>> 1;
      low += half & -Sortable.isBelow(sorted[low + half - 1], value);
    }
    return low;
  }

  private void resize(int block, int change) {
    sizes[block] += change;
    size += change;
    for (int node = block + 1; node < blockCount; node += node & -node) {
      tree[node] += change;
    }
  }

  /** Moves the highest values to a new block. */
  private void split(int block) {
    if (blockCount == blocks.length) {
      blocks = Arrays.copyOf(blocks, blockCount * 2);
      sizes = Arrays.copyOf(sizes, blockCount * 2);
      fences = Arrays.copyOf(fences, blockCount * 2);
      tree = new int[blockCount * 2];
    }
    shift(block, block + 1);
    sizes[block] -= BLOCK / 2;
    blocks[block + 1] = Arrays.copyOfRange(blocks[block], sizes[block], sizes[block] + BLOCK);
    sizes[block + 1] = BLOCK / 2;
    fences[block] = blocks[block][sizes[block] - 1];
    rebuildTree();
  }

  private void join(int block) {
    System.arraycopy(blocks[block + 1], 0, blocks[block], sizes[block], sizes[block + 1]);
    sizes[block] += sizes[block + 1];
    fences[block] = fences[block + 1];
    shift(block + 2, block + 1);
    blocks[blockCount] = LongArrays.EMPTY_ARRAY;
    rebuildTree();
  }

  /** Moves the blocks that begin at {@code from} so that they begin at {@code to}. */
  private void shift(int from, int to) {
    int count = blockCount - from;
    System.arraycopy(blocks, from, blocks, to, count);
    System.arraycopy(sizes, from, sizes, to, count);
    System.arraycopy(fences, from, fences, to, count);
    blockCount = to + count;
  }

  private void rebuildTree() {
    System.arraycopy(sizes, 0, tree, 1, blockCount - 1);
    for (int node = 1; node < blockCount; node++) {
      int parent = node + (node & -node);
      if (parent < blockCount) {
        tree[parent] += tree[node];
      }
    }
  }

  long memoryBytes() {
    return 144 + blockCount * (36L + (long) Long.BYTES * blocks[0].length);
  }
}
