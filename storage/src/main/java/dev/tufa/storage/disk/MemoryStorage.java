package dev.tufa.storage.disk;

import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The storage of a store that lives on the heap. Changes run on the caller's thread. */
final class MemoryStorage implements Storage {
  private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);
  private static final Comparator<Blob.Key> KEY_ORDER =
      Comparator.comparingLong(Blob.Key::major).thenComparingLong(Blob.Key::minor);

  /** A log's tail has all its rows, so only the series below 0 are kept: those of snapshots. */
  private final Map<Long, NavigableMap<Blob.Key, Blob>> blobs = new HashMap<>();

  private boolean closed;

  private final class Unwritten extends Outcomes {
    @Override
    public void put(String name, ValueCodec.Writable value) {}

    @Override
    public void remove(String name) {}

    @Override
    public void putBlob(
        long series, Blob.Key key, ValueCodec.Writable header, Supplier<byte[]> body) {
      if (series < 0) {
        Blob blob = new Blob(key, ValueCodec.toBytes(header), body.get());
        afterCommit(
            () -> blobs.computeIfAbsent(series, first -> new TreeMap<>(KEY_ORDER)).put(key, blob));
      }
    }

    @Override
    public void removeBlobs(long series, Blob.Key after, Blob.Key through) {
      afterCommit(
          () ->
              blobs.computeIfPresent(
                  series,
                  (same, kept) -> {
                    kept.subMap(after, false, through, true).clear();
                    return kept.isEmpty() ? null : kept;
                  }));
    }

    @Override
    public void freesSpace() {}
  }

  @Override
  public @Nullable Path folder() {
    return null;
  }

  @Override
  public synchronized CompletableFuture<Void> submit(Consumer<Transaction> change) {
    if (closed) {
      return CompletableFuture.failedFuture(StorageErrors.closed());
    }
    Unwritten transaction = new Unwritten();
    try {
      change.accept(transaction);
    } catch (RuntimeException | OutOfMemoryError e) {
      transaction.rolledBack();
      return CompletableFuture.failedFuture(e);
    }
    transaction.committed();
    return DONE;
  }

  @Override
  public Map<String, byte[]> takeRecords(String prefix) {
    return Map.of();
  }

  @Override
  public synchronized @Nullable Blob next(long series, Blob.Key after, boolean withBody) {
    Map.Entry<Blob.Key, Blob> next =
        blobs.getOrDefault(series, Collections.emptyNavigableMap()).higherEntry(after);
    return next == null ? null : next.getValue();
  }

  @Override
  public long blobBytes(long series, Blob.Key after, Blob.Key through) {
    return 0;
  }

  @Override
  public void reclaimSpace() {}

  @Override
  public void reclaimAllSpace() {}

  @Override
  public void reserveSpace(long fileBytes) {}

  @Override
  public boolean releaseReserve() {
    return false;
  }

  @Override
  public void backup(Path target) {
    throw new TufaException(
        ErrorCode.UNSUPPORTED,
        "This engine is in memory, so it has no folder to back up. Start it with a data folder.");
  }

  @Override
  public synchronized void close() {
    closed = true;
  }
}
