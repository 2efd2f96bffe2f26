package dev.tufa.connectors.sink;

import dev.tufa.streaming.batch.Batch;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Where a stream's rows go. Making one only checks its options. */
public interface Sink {
  /** What it writes to, fit to be shown. */
  String address();

  /** A sink that replaces this one goes on from its progress if it has the same. */
  default String identity() {
    return address();
  }

  /** Whether it starts at the oldest row, unless the user says otherwise. */
  default boolean stores() {
    return true;
  }

  /** Fails if the definition can never work, as with a folder that may not be written to. */
  default void check() {}

  /** The time between two deliveries while rows only trickle. It bounds the cost of commits. */
  default long paceMillis() {
    return 100;
  }

  /**
   * Sends a made-up row, on any thread, and returns the target's answer. Null if the sink sends
   * none, because the row would stay among the real ones.
   */
  default @Nullable String test(Batch sample) throws Exception {
    return null;
  }

  /** The sink has stopped for good, and no other goes on from its progress. */
  default void retire() throws Exception {}

  /** Connects, and moves the progress to what the target really holds if the target can tell. */
  Delivery connect(Progress progress) throws Exception;

  /** A connection, used by one thread. After a failure it is closed, and another is made. */
  interface Delivery extends AutoCloseable {
    /** Writes the rows that start at the progress's offset, and saves the progress. */
    void deliver(Batch rows) throws Exception;

    /** Is called a few times a second while no rows wait. */
    default void idle() throws Exception {}

    /** How long rows should gather after the last call, unless the sink is about to stop. */
    default long restMillis() {
      return 0;
    }

    @Override
    default void close() throws IOException {}
  }
}
