package dev.tufa.storage.column;

import java.lang.ref.SoftReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A part of a file that is decoded when first needed, and kept while the heap has room. Threads
 * that come together each decode it, so none waits.
 */
final class Lazy<T> {
  private final Supplier<T> decoder;
  private volatile @Nullable SoftReference<T> kept;

  Lazy(Supplier<T> decoder) {
    this.decoder = decoder;
  }

  T get() {
    SoftReference<T> reference = kept;
    T value = reference == null ? null : reference.get();
    if (value == null) {
      value = decoder.get();
      kept = new SoftReference<>(value);
    }
    return value;
  }
}
