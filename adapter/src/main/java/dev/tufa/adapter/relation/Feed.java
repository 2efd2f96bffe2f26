package dev.tufa.adapter.relation;

import dev.tufa.formats.rows.BatchReader;
import dev.tufa.streaming.batch.Batch;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A bounded series of batches, each lent until the next call. */
public interface Feed extends AutoCloseable {
  /** Null at the end. */
  @Nullable Batch next();

  @Override
  default void close() {}

  static Feed of(Batch rows) {
    Iterator<Batch> once = List.of(rows).iterator();
    return () -> once.hasNext() ? once.next() : null;
  }

  static Feed of(BatchReader reader) {
    return new Feed() {
      @Override
      public @Nullable Batch next() {
        return reader.next();
      }

      @Override
      public void close() {
        reader.close();
      }
    };
  }
}
