package dev.tufa.storage.disk;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A data folder: one SQLite file, with one connection that writes, and {@link DataFiles}. */
final class SqliteStorage implements Storage {
  private final Path folder;
  private final FolderLock lock;
  private final Database writing;
  private final Readers readers;
  private final Reserve reserve;
  private final NavigableMap<String, byte[]> records;
  private final GroupCommitter committer;
  private volatile long fileBytes;
  private boolean closed;

  private SqliteStorage(Path folder, FolderLock lock, Reserve reserve, Database writing)
      throws SQLException, IOException {
    this.folder = folder;
    this.lock = lock;
    this.reserve = reserve;
    this.writing = writing;
    writing.prepareToWrite();
    records = writing.readRecords();
    long lost = lock.lastCommit() - writing.commits();
    if (lost > 0) {
      throw new TufaException(
          ErrorCode.DAMAGED_DATA,
          ("The data folder %s is damaged: it has lost its last %s commits. Restore it from a"
                  + " backup, or delete %s in it to go on without them.")
              .formatted(folder, lost, FolderLock.FILE_NAME));
    }
    if (writing.commits() == 0 && !new DataFiles(folder).names().isEmpty()) {
      throw StorageErrors.damaged(
          folder, "it has column files, but its " + Database.FILE_NAME + " is empty");
    }
    committer = new GroupCommitter(folder, writing, lock, reserve, records);
    readers = new Readers(folder);
  }

  static SqliteStorage open(Path path) {
    FolderLock lock = null;
    Database writing = null;
    try {
      Path folder = Files.createDirectories(path).toRealPath();
      lock = FolderLock.acquire(folder);
      Reserve reserve = new Reserve(folder);
      if (Files.notExists(folder.resolve(Database.FILE_NAME))) {
        Files.move(Database.newPrivateFile(folder), folder.resolve(Database.FILE_NAME));
      }
      writing = new Database(folder);
      return new SqliteStorage(folder, lock, reserve, writing);
    } catch (IOException e) {
      throw abandon(StorageErrors.failed(path, e), writing, lock);
    } catch (SQLException e) {
      throw abandon(StorageErrors.failed(path, e), writing, lock);
    } catch (RuntimeException e) {
      throw abandon(e, writing, lock);
    }
  }

  private static RuntimeException abandon(
      RuntimeException failure, @Nullable Database database, @Nullable FolderLock lock) {
    try (lock;
        database) {
      return failure;
    } catch (IOException | SQLException e) {
      failure.addSuppressed(e);
      return failure;
    }
  }

  @Override
  public Path folder() {
    return folder;
  }

  @Override
  public CompletableFuture<Void> submit(Consumer<Transaction> change) {
    return committer.submit(change);
  }

  @Override
  public void commit(Consumer<Transaction> change) {
    committer.commit(change);
  }

  @Override
  public synchronized Map<String, byte[]> takeRecords(String prefix) {
    Map<String, byte[]> found = records.subMap(prefix, prefix + Character.MAX_VALUE);
    Map<String, byte[]> taken = new HashMap<>();
    found.forEach((name, value) -> taken.put(name.substring(prefix.length()), value));
    found.clear();
    return taken;
  }

  @Override
  public @Nullable Blob next(long series, Blob.Key after, boolean withBody) {
    return readers
        .read(database -> Optional.ofNullable(database.nextBlob(series, after, withBody)))
        .orElse(null);
  }

  @Override
  public long blobBytes(long series, Blob.Key after, Blob.Key through) {
    return readers.read(database -> database.blobBytes(series, after, through));
  }

  @Override
  public void reclaimSpace() {
    committer.reclaimSpace(false);
  }

  @Override
  public void reclaimAllSpace() {
    committer.reclaimSpace(true);
  }

  @Override
  public synchronized void reserveSpace(long fileBytes) {
    if (!closed) {
      this.fileBytes = fileBytes;
      reserve.growTo(fileBytes / 8 + databaseBytes() / 2);
    }
  }

  private long databaseBytes() {
    return folder.resolve(Database.FILE_NAME).toFile().length();
  }

  @Override
  public boolean releaseReserve() {
    return reserve.release();
  }

  @Override
  public void backup(Path target) {
    Backups.copyAsItIs(folder, target);
  }

  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    committer.close();
    reserve.close(fileBytes + databaseBytes());
    try (lock;
        writing) {
      readers.close();
    } catch (IOException e) {
      throw StorageErrors.failed(folder, e);
    } catch (SQLException e) {
      throw StorageErrors.failed(folder, e);
    }
  }
}
