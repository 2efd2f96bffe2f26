package dev.tufa.connectors.source;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Where a stream's rows come from. Making one only checks its options. */
public interface Source {
  /** Where it listens or connects, fit to be shown. */
  String address();

  /** Fails for what a new definition may not have, though one that is stored goes on with it. */
  default void check() {}

  /** Whether a failure to open is the fault of the definition, as with a port that is taken. */
  default boolean mustOpenAtOnce() {
    return false;
  }

  Receiver open(Intake intake) throws Exception;

  /** An open source, used by one thread. After a failure it is closed, and another is opened. */
  interface Receiver extends AutoCloseable {
    /** Commits what has arrived, waiting a moment if nothing has. */
    void receive() throws Exception;

    /** How many messages wait at the other end, if it can tell. */
    default @Nullable Long lag() {
      return null;
    }

    /** What it cannot read at present, while it reads the rest. */
    default @Nullable String shortfall() {
      return null;
    }

    /** False while messages wait at the other end, or may do. */
    default boolean isCaughtUp() {
      return true;
    }

    @Override
    void close() throws IOException;
  }
}
