package dev.tufa.storage.disk;

import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.work.Daemons;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes to a data folder, a group of changes at a time: all that queued up during one fsync share
 * the next. If a group fails, each of its changes is tried alone, so that one does not take the
 * others with it.
 */
final class GroupCommitter {
  private static final Logger LOG = LoggerFactory.getLogger(GroupCommitter.class);

  private record Request(Consumer<Transaction> change, CompletableFuture<Void> done) {}

  private interface Write {
    void run() throws SQLException;
  }

  private final Path folder;
  private final Database database;
  private final FolderLock lock;
  private final Map<String, Long> checksums = new HashMap<>();
  private final Queue<Request> queue = new ConcurrentLinkedQueue<>();
  private final ExecutorService thread;
  private final Lock writing = new ReentrantLock(true);
  private final Reserve reserve;
  private final Reclaimer reclaimer;
  private final long commitsAtOpening;
  private long commits;
  private long digest;

  GroupCommitter(
      Path folder, Database database, FolderLock lock, Reserve reserve, Map<String, byte[]> records)
      throws SQLException {
    this.folder = folder;
    this.database = database;
    this.lock = lock;
    this.reserve = reserve;
    reclaimer = new Reclaimer(folder, database);
    records.forEach((name, value) -> checksums.put(name, Database.checksum(name, value)));
    digest = checksums.values().stream().mapToLong(Long::longValue).sum();
    commits = database.commits();
    commitsAtOpening = commits;
    thread = Executors.newSingleThreadExecutor(Daemons.named("tufa-writer"));
  }

  synchronized CompletableFuture<Void> submit(Consumer<Transaction> change) {
    if (thread.isShutdown()) {
      return CompletableFuture.failedFuture(StorageErrors.closed());
    }
    Request request = new Request(change, new CompletableFuture<>());
    queue.add(request);
    inTurn(this::commitQueued);
    return request.done;
  }

  /** Writes on the caller's thread if nobody else is writing, which saves two hand-overs. */
  void commit(Consumer<Transaction> change) {
    Request request = new Request(change, new CompletableFuture<>());
    Storage.await(commitAtOnce(request) ? request.done : submit(change));
  }

  private boolean commitAtOnce(Request request) {
    if (!writing.tryLock()) {
      return false;
    }
    try {
      boolean isNext = queue.isEmpty() && !thread.isShutdown();
      if (isNext) {
        commitGroup(List.of(request));
      }
      return isNext;
    } finally {
      writing.unlock();
    }
  }

  private void inTurn(Runnable work) {
    thread.execute(
        () -> {
          writing.lock();
          try {
            work.run();
          } finally {
            writing.unlock();
          }
        });
  }

  private void commitQueued() {
    List<Request> group = new ArrayList<>();
    for (int i = queue.size(); i > 0; i--) {
      group.add(queue.remove());
    }
    if (!group.isEmpty()) {
      commitGroup(group);
    }
  }

  private void commitGroup(List<Request> group) {
    SqlTransaction transaction = new SqlTransaction();
    try {
      group.forEach(request -> request.change.accept(transaction));
      transaction.commit();
    } catch (RuntimeException | Error e) {
      transaction.rollBack();
      boolean isOutOfSpace = e instanceof TufaException known && known.code() == ErrorCode.STORAGE;
      if (group.size() == 1 && !(isOutOfSpace && transaction.freesSpace && reserve.release())) {
        group.get(0).done.completeExceptionally(e);
      } else {
        group.forEach(request -> commitGroup(List.of(request)));
      }
      return;
    }
    try {
      transaction.committed();
    } finally {
      group.forEach(request -> request.done.complete(null));
    }
  }

  /** Frees unused pages, a few between each two groups. */
  void reclaimSpace(boolean isThorough) {
    boolean goesOn = true;
    while (goesOn) {
      writing.lock();
      try {
        goesOn =
            !thread.isShutdown()
                && reclaimer.freeSome(isThorough)
                && (isThorough || queue.isEmpty());
      } finally {
        writing.unlock();
      }
    }
  }

  void close() {
    writing.lock(); // No caller begins to write after this.
    try {
      synchronized (this) {
        thread.shutdown();
      }
    } finally {
      writing.unlock();
    }
    Daemons.awaitEnd(thread);
  }

  private final class SqlTransaction extends Outcomes {
    private final Map<String, ValueCodec.@Nullable Writable> records = new HashMap<>();
    private final Map<String, Long> changed = new HashMap<>();
    private boolean begun;
    private boolean addsBlobs;
    private boolean freesSpace;

    SqlTransaction() {
      afterCommit(this::noteCommit);
    }

    @Override
    public void freesSpace() {
      freesSpace = true;
    }

    @Override
    public void put(String name, ValueCodec.Writable value) {
      records.put(name, value);
    }

    @Override
    public void remove(String name) {
      records.put(name, null);
    }

    @Override
    public void putBlob(
        long series, Blob.Key key, ValueCodec.Writable header, Supplier<byte[]> body) {
      addsBlobs = true;
      write(() -> database.putBlob(series, key, ValueCodec.toBytes(header), body.get()));
    }

    @Override
    public void removeBlobs(long series, Blob.Key after, Blob.Key through) {
      write(() -> database.removeBlobs(series, after, through));
    }

    private void write(Write write) {
      try {
        if (!begun) {
          begun = true;
          database.update("BEGIN IMMEDIATE");
        }
        write.run();
      } catch (SQLException e) {
        throw StorageErrors.failed(folder, e);
      }
    }

    void commit() {
      if (!begun && records.isEmpty()) {
        return;
      }
      if (addsBlobs && !freesSpace && reserve.isSpent()) {
        // What the reserve has left is not for new rows.
        reserve.growTo(0);
        if (reserve.isSpent()) {
          throw StorageErrors.full(folder, null);
        }
      }
      records.forEach(
          (name, value) -> {
            byte[] bytes = value == null ? null : ValueCodec.toBytes(value);
            changed.put(name, bytes == null ? 0 : Database.checksum(name, bytes));
            write(() -> database.putRecord(name, bytes));
          });
      long nextDigest =
          digest
              + changed.entrySet().stream()
                  .mapToLong(e -> e.getValue() - checksums.getOrDefault(e.getKey(), 0L))
                  .sum();
      write(() -> database.seal(commits + 1, nextDigest, commits == commitsAtOpening));
      write(() -> database.update("COMMIT"));
      commits++;
      digest = nextDigest;
    }

    /** It comes first of what follows a commit, and like the rest it cannot undo that. */
    private void noteCommit() {
      changed.forEach((name, sum) -> checksums.compute(name, (n, old) -> sum == 0 ? null : sum));
      try {
        if (begun) {
          lock.witness(commits);
        }
      } catch (IOException e) {
        LOG.debug("Could not note commit {} in the lock file", commits, e);
      }
    }

    void rollBack() {
      if (begun) {
        database.forgetStatements();
        try {
          database.execute("ROLLBACK");
        } catch (SQLException e) {
          LOG.debug("SQLite had rolled back already", e);
        }
      }
      rolledBack();
    }
  }
}
