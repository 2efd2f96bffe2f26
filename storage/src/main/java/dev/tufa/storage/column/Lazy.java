package dev.tufa.storage.column;

import dev.tufa.streaming.memory.MemoryBudget;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A part of a file that is decoded when first needed. It is kept while it is in use, and while it
 * is among those decoded last and the heap has room. Threads that come together each decode it, so
 * none waits.
 *
 * <p>Soft references alone would not do: a long scan fills the heap with them, and the collector
 * then runs without pause, for ingest and rules too.
 */
final class Lazy<T> {
  private static final int OVERHEAD_BYTES = 128;

  /** Oldest first. It guards {@link #keptBytes}. */
  private static final Queue<Kept> KEPT = new ArrayDeque<>();

  private static long keptBytes;

  private final Supplier<T> decoder;
  private final ToLongFunction<T> bytes;
  private volatile @Nullable WeakReference<T> decoded;

  private record Kept(SoftReference<?> value, long bytes) {}

  Lazy(Supplier<T> decoder, ToLongFunction<T> bytes) {
    this.decoder = decoder;
    this.bytes = bytes;
  }

  static Lazy<int[]> ofInts(Supplier<int[]> decoder) {
    return new Lazy<>(decoder, values -> (long) Integer.BYTES * values.length);
  }

  T get() {
    WeakReference<T> reference = decoded;
    T value = reference == null ? null : reference.get();
    if (value == null) {
      value = decoder.get();
      decoded = new WeakReference<>(value);
      keep(new Kept(new SoftReference<>(value), OVERHEAD_BYTES + bytes.applyAsLong(value)));
    }
    return value;
  }

  private static void keep(Kept newest) {
    synchronized (KEPT) {
      keptBytes += newest.bytes;
      while (keptBytes > MemoryBudget.CACHE.bytes() && !KEPT.isEmpty()) {
        keptBytes -= KEPT.remove().bytes;
      }
      KEPT.add(newest);
    }
  }
}
