package dev.tufa.formats.rows;

import dev.tufa.streaming.batch.Batch;
import org.jspecify.annotations.Nullable;

/** The rows of a file, read as they are asked for. */
public interface BatchReader extends AutoCloseable {
  /**
   * The next rows, which are the caller's to keep, or null at the end. Never an empty batch.
   *
   * @throws TufaException naming the file, the line and the cause
   */
  @Nullable Batch next();

  /** The share of the file that has been read, from 0 to 1. */
  double progress();

  @Override
  void close();
}
