package dev.tufa.formats.metrics;

import java.util.function.IntConsumer;

/**
 * The memory that decoding one request may take. A few bytes of a request can stand for many in its
 * rows, so a decoder asks before it makes them. Not thread-safe.
 */
public final class Room {
  private static final int STEP_BYTES = 64 << 10;

  private final IntConsumer grantor;
  private long spareBytes = STEP_BYTES;

  /** The grantor is asked for a step at a time, and refuses by throwing. */
  public Room(IntConsumer grantor) {
    this.grantor = grantor;
  }

  void take(long bytes) {
    for (spareBytes -= bytes; spareBytes < 0; spareBytes += STEP_BYTES) {
      grantor.accept(STEP_BYTES);
    }
  }
}
