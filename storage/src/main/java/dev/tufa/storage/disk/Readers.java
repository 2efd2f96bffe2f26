package dev.tufa.storage.disk;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A connection for each thread that is reading, so that none waits for another. */
final class Readers implements AutoCloseable {
  private static final int MAX_IDLE = 2 * Runtime.getRuntime().availableProcessors();

  interface Read<T> {
    T from(Database database) throws SQLException;
  }

  private final Path folder;
  private final Deque<Database> idle = new ConcurrentLinkedDeque<>();
  private final ReadWriteLock closing = new ReentrantReadWriteLock();
  private boolean closed;

  Readers(Path folder) throws SQLException {
    this.folder = folder;
    idle.push(new Database(folder));
  }

  <T> T read(Read<T> read) {
    closing.readLock().lock();
    try {
      if (closed) {
        throw StorageErrors.closed();
      }
      Database unused = idle.poll();
      return readAndReturn(unused != null ? unused : new Database(folder), read);
    } catch (SQLException e) {
      throw StorageErrors.failed(folder, e);
    } finally {
      closing.readLock().unlock();
    }
  }

  private <T> T readAndReturn(Database database, Read<T> read) throws SQLException {
    try {
      return read.from(database);
    } catch (SQLException e) {
      database.forgetStatements();
      throw e;
    } finally {
      if (idle.size() < MAX_IDLE) {
        idle.push(database);
      } else {
        database.close();
      }
    }
  }

  @Override
  public void close() throws SQLException {
    closing.writeLock().lock();
    try {
      closed = true;
      while (!idle.isEmpty()) {
        idle.pop().close();
      }
    } finally {
      closing.writeLock().unlock();
    }
  }
}
