package dev.tufa.storage.disk;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps other processes out of a data folder, and witnesses its commits.
 *
 * <p>SQLite takes a cut or damaged write-ahead log for the end of a crashed write, and drops the
 * rest in silence. The lock file holds the number of the last commit, written after it, so a
 * database that has fewer is known to have lost some.
 */
final class FolderLock implements AutoCloseable {
  static final String FILE_NAME = "tufa.lock";

  // Closing any handle of a file gives up the process's lock on it, so none is opened twice.
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path folder;
  private final RandomAccessFile file;

  private FolderLock(Path folder, RandomAccessFile file) {
    this.folder = folder;
    this.file = file;
  }

  static FolderLock acquire(Path folder) throws IOException {
    if (!HELD.add(folder)) {
      throw inUse(folder);
    }
    RandomAccessFile file = null;
    try {
      file = new RandomAccessFile(folder.resolve(FILE_NAME).toFile(), "rw");
      if (file.getChannel().tryLock() == null) {
        throw inUse(folder);
      }
      return new FolderLock(folder, file);
    } catch (IOException | RuntimeException e) {
      HELD.remove(folder);
      if (file != null) {
        file.close();
      }
      throw e;
    }
  }

  private static TufaException inUse(Path folder) {
    return new TufaException(
        ErrorCode.OBJECT_IN_USE,
        "The data folder %s is in use by another Tufa process. Stop that one, or connect to it by"
                .formatted(folder)
            + " its URL.");
  }

  /** The last commit witnessed, or 0 if the file does not say. */
  long lastCommit() throws IOException {
    if (file.length() < 2 * Long.BYTES) {
      return 0;
    }
    file.seek(0);
    long commit = file.readLong();
    return file.readLong() == ~commit ? commit : 0;
  }

  void witness(long commit) throws IOException {
    file.seek(0);
    file.write(ByteBuffer.allocate(2 * Long.BYTES).putLong(commit).putLong(~commit).array());
  }

  @Override
  public void close() throws IOException {
    try {
      file.close();
    } finally {
      HELD.remove(folder);
    }
  }
}
