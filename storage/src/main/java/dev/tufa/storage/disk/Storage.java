package dev.tufa.storage.disk;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where bytes are kept: small named records, all read when the store opens, and large blobs in
 * ordered series, read on demand. Changes run one at a time, in the order of their submission.
 */
public interface Storage extends AutoCloseable {
  /** Keeps nothing, and only orders the changes. */
  static Storage inMemory() {
    return new MemoryStorage();
  }

  static Storage open(Path folder) {
    return SqliteStorage.open(folder);
  }

  /** Null in memory. */
  @Nullable Path folder();

  default boolean isDurable() {
    return folder() != null;
  }

  /**
   * Queues a change, which is done when it is on disk. It may run on another thread, and may run
   * again after a rollback.
   */
  CompletableFuture<Void> submit(Consumer<Transaction> change);

  default void commit(Consumer<Transaction> change) {
    await(submit(change));
  }

  /** Waits for a submitted change, and throws what made it fail. */
  static void await(CompletableFuture<Void> change) {
    try {
      change.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** The records that were there at opening and whose names start so, by the rest of the name. */
  Map<String, byte[]> takeRecords(String prefix);

  /** The first blob of a series whose key is greater than this one. */
  @Nullable Blob next(long series, Blob.Key after, boolean withBody);

  /** What the blobs between two keys take. It walks their headers. */
  long blobBytes(long series, Blob.Key after, Blob.Key through);

  /** Gives the space of removed blobs back to the file system, until a writer is waiting. */
  void reclaimSpace();

  /** Gives all of it back before it returns. */
  void reclaimAllSpace();

  /** Holds some disk space for the changes that free more, in proportion to what is stored. */
  void reserveSpace(long fileBytes);

  /** Gives that up, and says whether there was any. */
  boolean releaseReserve();

  /** Writes a consistent copy into a folder that is new or empty. */
  void backup(Path target);

  /** Finishes the queued changes first. */
  @Override
  void close();
}
