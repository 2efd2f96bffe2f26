package dev.tufa.formats.file;

import dev.tufa.formats.rows.BatchReader;
import dev.tufa.streaming.batch.Batch;
import org.jspecify.annotations.Nullable;

/** Reverses a file that runs newest first. In any other it looks no further than the first rise. */
final class OldestFirstReader implements BatchReader {
  private final BatchReader source;
  private final TimeOrder order;
  private boolean started;

  OldestFirstReader(BatchReader source, TimeOrder order) {
    this.source = source;
    this.order = order;
  }

  @Override
  public @Nullable Batch next() {
    if (!started) {
      started = true;
      for (Batch rows; order.neverRises() && !order.isFull() && (rows = source.next()) != null; ) {
        order.add(rows);
      }
      if (order.neverRises()) {
        order.sort();
      }
    }
    return order.held().isEmpty() ? source.next() : order.held().poll();
  }

  @Override
  public double progress() {
    return source.progress();
  }

  @Override
  public void close() {
    source.close();
  }
}
