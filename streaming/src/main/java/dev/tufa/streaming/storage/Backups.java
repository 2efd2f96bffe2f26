package dev.tufa.streaming.storage;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.SQLException;
import java.util.stream.Stream;

/** Copies a data folder as it stood at one commit, while this or another process writes to it. */
public final class Backups {
  /** The record that tells a backup from its original. */
  public static final String MARK = "backup";

  private Backups() {}

  /**
   * The target is a new or empty folder. It is a data folder only once the copy is whole. If a
   * checksum in it is wrong, the copy is kept for what it is worth, and an error says so.
   */
  public static void copy(Path folder, Path target) {
    copyAsItIs(folder, target);
    try (Database copy = new Database(target)) {
      if (!copy.readRecords().containsKey(MARK)) {
        long digest = copy.number("SELECT digest FROM seal");
        byte[] value = {1};
        copy.execute("BEGIN");
        copy.putRecord(MARK, value);
        copy.seal(copy.commits(), digest + Database.checksum(MARK, value));
        copy.execute("COMMIT");
      }
      copy.verify();
    } catch (SQLException | TufaException e) {
      throw new TufaException(
          ErrorCode.DAMAGED_DATA,
          "The data folder %s is damaged, and so is its copy in %s. Keep your older backups."
              .formatted(folder, target),
          e);
    }
  }

  /** The same, but neither marked nor checked. */
  static void copyAsItIs(Path folder, Path target) {
    if (!Files.isRegularFile(folder.resolve(Database.FILE_NAME))) {
      throw new TufaException(
          ErrorCode.FILE,
          "%s is no data folder: it has no %s.".formatted(folder, Database.FILE_NAME));
    }
    try {
      requireEmpty(Files.createDirectories(target));
      Path partial = Database.newPrivateFile(target);
      try (Database source = new Database(folder)) {
        source.update("VACUUM INTO ?", partial.toUri().toString());
      } catch (SQLException e) {
        Files.deleteIfExists(partial);
        throw new TufaException(
            ErrorCode.STORAGE,
            "Cannot copy %s to %s: %s".formatted(folder, target, e.getMessage()),
            e);
      }
      try (FileChannel file = FileChannel.open(partial, StandardOpenOption.WRITE)) {
        file.force(true);
      }
      Files.move(partial, target.resolve(Database.FILE_NAME));
    } catch (IOException e) {
      throw StorageErrors.failed(target, e);
    }
  }

  private static void requireEmpty(Path target) throws IOException {
    try (Stream<Path> files = Files.list(target)) {
      if (files.findAny().isPresent()) {
        throw new TufaException(
            ErrorCode.FILE, "%s is not empty. Back up into a new folder.".formatted(target));
      }
    }
  }
}
