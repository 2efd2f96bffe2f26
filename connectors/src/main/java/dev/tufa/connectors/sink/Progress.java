package dev.tufa.connectors.sink;

import dev.tufa.streaming.batch.Batch;

/** How far a sink has come. It lasts across restarts. */
public interface Progress {
  /** The offset of the first row that is not known to be delivered. */
  long offset();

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
