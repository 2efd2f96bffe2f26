package dev.tufa.storage.log;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Offsets of a log, in at most about a bit for each of its rows. Once it is filled, any thread may
 * read it.
 */
public final class OffsetSet {
  static final long NONE = Long.MAX_VALUE;

  private static final int PART_BITS = 30;
  private static final long PART_SIZE = 1L << PART_BITS;

  /** By their first offsets. */
  private final NavigableMap<Long, RoaringBitmap> parts = new TreeMap<>();

  private static long baseOf(long offset) {
    return offset & -PART_SIZE;
  }

  private RoaringBitmap partFor(long offset) {
    return parts.computeIfAbsent(baseOf(offset), base -> new RoaringBitmap());
  }

  /** Adds the first values of an array. It is quickest if they ascend. */
  public void add(long[] offsets, int count) {
    for (int from = 0, to = 1; from < count; from = to++) {
      while (to < count && offsets[to] == offsets[to - 1] + 1) {
        to++;
      }
      addRange(offsets[from], offsets[to - 1] + 1);
    }
  }

  /** {@code to} is exclusive, here and below. */
  public void addRange(long from, long to) {
    if (to == from + 1) {
      partFor(from).add((int) (from - baseOf(from)));
      return;
    }
    for (long at = from; at < to; at = baseOf(at) + PART_SIZE) {
      partFor(at).add(at - baseOf(at), Math.min(to - baseOf(at), PART_SIZE));
    }
  }

  /** Adds the offsets of another set from one on. */
  void addAll(OffsetSet other, long from) {
    other
        .between(from, NONE)
        .forEach(
            (base, part) ->
                partFor(base).or(base < from ? RoaringBitmap.remove(part, 0, from - base) : part));
  }

  private Map<Long, RoaringBitmap> between(long from, long to) {
    return from < to ? parts.subMap(baseOf(from), to) : Map.of();
  }

  /** The least offset from this one on, or {@link #NONE}. */
  long next(long from) {
    for (Map.Entry<Long, RoaringBitmap> part : between(from, NONE).entrySet()) {
      long found = part.getValue().nextValue((int) Math.max(0, from - part.getKey()));
      if (found >= 0) {
        return part.getKey() + found;
      }
    }
    return NONE;
  }

  boolean hasAny(long from, long to) {
    return !parts.isEmpty() && next(from) < to;
  }

  long count(long from, long to) {
    long count = 0;
    for (Map.Entry<Long, RoaringBitmap> part : between(from, to).entrySet()) {
      long base = part.getKey();
      count +=
          part.getValue()
              .rangeCardinality(Math.max(0, from - base), Math.min(PART_SIZE, to - base));
    }
    return count;
  }

  public long size() {
    return count(0, NONE);
  }

  void forEach(long from, long to, LongConsumer action) {
    between(from, to)
        .forEach(
            (base, part) -> {
              PeekableIntIterator offsets = part.getIntIterator();
              offsets.advanceIfNeeded((int) Math.max(0, from - base));
              while (offsets.hasNext() && base + offsets.peekNext() < to) {
                action.accept(base + offsets.next());
              }
            });
  }

  /** Makes runs of offsets small. */
  void trim() {
    parts.values().forEach(RoaringBitmap::runOptimize);
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(parts.size());
    for (Map.Entry<Long, RoaringBitmap> part : parts.entrySet()) {
      out.writeLong(part.getKey());
      part.getValue().serialize(out);
    }
  }

  static OffsetSet read(DataInput in) throws IOException {
    OffsetSet set = new OffsetSet();
    for (int left = in.readInt(); left > 0; left--) {
      set.partFor(in.readLong()).deserialize(in);
    }
    return set;
  }
}
