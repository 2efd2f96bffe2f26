package dev.tufa.storage.log;

/** An outage that is going on. Closing it again does nothing. */
public interface Interruption extends AutoCloseable {
  /** Rows can arrive again. */
  @Override
  void close();
}
