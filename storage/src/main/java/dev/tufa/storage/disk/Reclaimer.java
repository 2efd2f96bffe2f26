package dev.tufa.storage.disk;

import java.nio.file.Path;
import java.sql.SQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a database's unused pages back to the file system. It runs between two commits. */
final class Reclaimer {
  private static final Logger LOG = LoggerFactory.getLogger(Reclaimer.class);
  private static final int PAGES_AT_ONCE = 2048;

  /** Fewer than this will soon be used again. */
  private static final int SPARE_PAGES = 64;

  private final Path folder;
  private final Database database;

  /** Whether a reader kept the last checkpoint from shrinking the file. */
  private boolean owesCheckpoint;

  Reclaimer(Path folder, Database database) {
    this.folder = folder;
    this.database = database;
  }

  /** Says whether there is more to free. */
  boolean freeSome(boolean isThorough) {
    long spare = isThorough ? 0 : SPARE_PAGES;
    // Pages that move pass through the write-ahead log, which a full disk has little room for.
    long pages =
        Math.max(1, Math.min(PAGES_AT_ONCE, folder.toFile().getUsableSpace() / 4 / Database.PAGE));
    try {
      long free = freePages();
      if (free > spare) {
        database.execute("PRAGMA incremental_vacuum(" + pages + ")");
        owesCheckpoint = true;
      }
      long left = freePages();
      if (left > spare && left < free) {
        return true;
      }
      if (owesCheckpoint || isThorough) {
        checkpoint();
      }
    } catch (SQLException e) {
      database.forgetStatements();
      LOG.debug("Could not shrink {}", folder, e);
      try {
        checkpoint(); // It empties the write-ahead log, which makes room for the next try.
      } catch (SQLException again) {
        database.forgetStatements();
      }
    }
    return false;
  }

  private long freePages() throws SQLException {
    return database.number("PRAGMA freelist_count");
  }

  /** The file shrinks at a checkpoint. A backup's long read must not hold this up. */
  private void checkpoint() throws SQLException {
    database.execute("PRAGMA busy_timeout = 20");
    try {
      owesCheckpoint = database.number("PRAGMA wal_checkpoint(TRUNCATE)") != 0;
    } finally {
      database.execute("PRAGMA busy_timeout = 3000");
    }
  }
}
