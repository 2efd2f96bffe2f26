package dev.tufa.storage.log;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The newest segments of a log, on the heap: all of them in memory, a cache on disk. A run of small
 * segments is merged into one. Thread-safe.
 */
final class Tail {
  private static final int SMALL_RUN = 32;

  private final AtomicLong allTailsBytes;
  private final List<Segment> segments = new ArrayList<>();
  private int trailingSmall;
  private long bytes;

  Tail(AtomicLong allTailsBytes) {
    this.allTailsBytes = allTailsBytes;
  }

  /** Adds the next segment, and says whether that led to a merge. */
  synchronized boolean add(Segment segment) {
    segments.add(segment);
    account(segment.memoryBytes());
    trailingSmall = segment.isSmall() ? trailingSmall + 1 : 0;
    if (trailingSmall < SMALL_RUN) {
      return false;
    }
    int from = segments.size() - trailingSmall;
    Segment merged;
    try {
      merged = Segment.merge(segments.subList(from, segments.size()));
    } catch (OutOfMemoryError e) {
      seal(); // The rows are stored, and must be shown, merged or not.
      return false;
    }
    remove(from, segments.size());
    trailingSmall = 0;
    add(merged);
    return true;
  }

  /** The segment that holds what follows a position, if it is here. */
  synchronized @Nullable Segment after(LogPosition position) {
    int index = countThrough(position);
    return index < segments.size() && segments.get(index).extent.contains(position)
        ? segments.get(index)
        : null;
  }

  private int countThrough(LogPosition position) {
    return LogFiles.countWhile(
        segments.size(), i -> !position.isBefore(segments.get(i).extent.end()));
  }

  /** Keeps the segments so far from being merged with later ones. */
  synchronized void seal() {
    trailingSmall = 0;
  }

  /** For a log in memory: takes rows away, and returns the bytes of theirs. */
  synchronized long purge(OffsetSet offsets) {
    long freed = 0;
    for (int i = 0; i < segments.size(); i++) {
      Segment old = segments.get(i);
      if (offsets.hasAny(old.extent.start().offset(), old.extent.end().offset())) {
        Segment next = old.without(offsets);
        segments.set(i, next);
        account(next.memoryBytes() - old.memoryBytes());
        freed += old.extent.bytes() - next.extent.bytes();
        trailingSmall = Math.min(trailingSmall, segments.size() - 1 - i);
      }
    }
    return freed;
  }

  /** How many offsets from this one on have no row. */
  synchronized long gapsFrom(long offset) {
    return segments.stream()
        .filter(segment -> segment.extent.end().offset() > offset)
        .mapToLong(segment -> segment.gapsFrom(offset))
        .sum();
  }

  synchronized List<Segment> unsaved() {
    return segments.stream().filter(segment -> !segment.saved).toList();
  }

  synchronized void dropThrough(LogPosition position) {
    remove(0, countThrough(position));
    trailingSmall = Math.min(trailingSmall, segments.size());
  }

  /** Lets go of the older half, as far as it is saved and will not be merged. */
  synchronized void evict() {
    long excess = bytes / 2;
    int count = 0;
    while (excess > 0 && count < segments.size() - trailingSmall && segments.get(count).saved) {
      excess -= segments.get(count++).memoryBytes();
    }
    remove(0, count);
  }

  private void remove(int from, int to) {
    List<Segment> removed = segments.subList(from, to);
    account(-removed.stream().mapToLong(Segment::memoryBytes).sum());
    removed.clear();
  }

  private void account(long change) {
    bytes += change;
    allTailsBytes.addAndGet(change);
  }
}
