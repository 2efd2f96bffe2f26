package dev.tufa.storage.disk;

import dev.tufa.streaming.batch.ValueCodec;
import java.util.function.Supplier;

/** Writes that take effect together or not at all. */
public interface Transaction {
  /** The value is asked for at the commit, and only the last one given for a name. */
  void put(String name, ValueCodec.Writable value);

  void remove(String name);

  void putBlob(long series, Blob.Key key, ValueCodec.Writable header, Supplier<byte[]> body);

  void removeBlobs(long series, Blob.Key after, Blob.Key through);

  /**
   * Says that the change is a step to giving disk space back, so it may use what is held for that.
   */
  void freesSpace();

  /** Actions run in the order given, before any later change does. */
  void afterCommit(Runnable action);

  /** Actions run in the opposite order. */
  void onRollback(Runnable action);
}
