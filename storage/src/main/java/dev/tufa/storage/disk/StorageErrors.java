package dev.tufa.storage.disk;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;

/** The failures of a data folder, in the user's terms. */
final class StorageErrors {
  private static final int PRIMARY_CODE_MASK = 0xff;

  private StorageErrors() {}

  static TufaException closed() {
    return new TufaException(ErrorCode.STOPPED, "The engine has been shut down.");
  }

  static TufaException damaged(Path folder, String why) {
    return new TufaException(
        ErrorCode.DAMAGED_DATA,
        "The data folder %s is damaged: %s. Restore it from a backup.".formatted(folder, why));
  }

  static TufaException full(Path folder, @Nullable SQLException cause) {
    return new TufaException(
        ErrorCode.STORAGE,
        "The disk of %s is full, so nothing was stored. Free some space and try again."
            .formatted(folder),
        cause);
  }

  static TufaException failed(Path folder, IOException cause) {
    return new TufaException(
        ErrorCode.STORAGE, "Cannot use the data folder %s: %s".formatted(folder, cause), cause);
  }

  static TufaException failed(Path folder, SQLException cause) {
    SQLiteErrorCode code = SQLiteErrorCode.getErrorCode(cause.getErrorCode() & PRIMARY_CODE_MASK);
    return switch (code) {
      // Our statements are fixed, so one that SQLite rejects has met a damaged schema or index.
      case SQLITE_CORRUPT, SQLITE_NOTADB, SQLITE_ERROR, SQLITE_CONSTRAINT ->
          damaged(folder, String.valueOf(cause.getMessage()));
      case SQLITE_FULL -> full(folder, cause);
      default ->
          new TufaException(
              ErrorCode.STORAGE,
              "Cannot use the data folder %s: %s. Check that its disk has space and is writable."
                  .formatted(folder, cause.getMessage()),
              cause);
    };
  }
}
