package dev.tufa.connectors.sink;

import dev.tufa.streaming.batch.Batch;
import java.util.stream.LongStream;

/** How far a sink has come. It lasts across restarts. */
public interface Progress {
  /** The offset of the first row that is not known to be delivered. */
  long offset();

  /**
   * At the start of a delivery of so many rows: the offset of each, and then the one to go on from.
   * They are not successive where rows have been deleted.
   */
  default long[] offsets(int rows) {
    return LongStream.rangeClosed(offset(), offset() + rows).toArray();
  }

  /** The last of the {@link #offsets}. */
  default long offsetAfter(Batch delivery) {
    return offsets(delivery.size())[delivery.size()];
  }

  /** What the sink saved along with the offset; empty at first. */
  String note();

  /** Durable on return. */
  void save(long offset, String note);

  /**
   * Lists a row that the target will never take, so that it does not hold up those behind it. That
   * is known only once it has taken another: until then, throw a {@code Refusal}.
   */
  void reject(Batch rows, int row, String cause);
}
