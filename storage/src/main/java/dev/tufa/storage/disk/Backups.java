package dev.tufa.storage.disk;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Copies a data folder as it stood at one commit, while this or another process writes to it. */
public final class Backups {
  /** The record that tells a backup from its original. */
  public static final String MARK = "backup";

  private static final int MAX_ROUNDS = 100;

  private Backups() {}

  /**
   * The target is a new or empty folder. It is a data folder only once the copy is whole. If a
   * checksum in it is wrong, the copy is kept for what it is worth, and an error says so.
   */
  public static void copy(Path folder, Path target) {
    copyAsItIs(folder, target);
    try (Database copy = new Database(target)) {
      if (!copy.readRecords().containsKey(MARK)) {
        byte[] value = {1};
        copy.execute("BEGIN");
        copy.putRecord(MARK, value);
        copy.update("UPDATE seal SET digest = digest + ?", Database.checksum(MARK, value));
        copy.execute("COMMIT");
      }
      copy.verify();
      DataFiles files = new DataFiles(target);
      for (Map.Entry<String, DataFiles.Seal> file : copy.readFiles().entrySet()) {
        if (!files.measure(file.getKey()).equals(file.getValue())) {
          throw StorageErrors.damaged(target, "the checksum of " + file.getKey() + " is wrong");
        }
      }
    } catch (SQLException | IOException | TufaException e) {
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
      Path database = copyOneCommit(folder, target);
      DataFiles.sync(database);
      Files.move(database, target.resolve(Database.FILE_NAME));
      DataFiles.sync(target);
    } catch (IOException e) {
      throw StorageErrors.failed(target, e);
    }
  }

  /**
   * Returns the copy of the database. A server may delete a file that it names before that is
   * copied. Then a newer commit is taken, which needs only the files made since.
   */
  private static Path copyOneCommit(Path folder, Path target) throws IOException {
    DataFiles copies = new DataFiles(target);
    Set<String> missedBefore = Set.of();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Path partial = Database.newPrivateFile(target);
      Map<String, DataFiles.Seal> named = copyDatabase(folder, target, partial);
      Set<String> missed = copyFiles(named, new DataFiles(folder), copies);
      // A file that two commits name, and that was missing between them, is lost.
      if (missedBefore.containsAll(missed)) {
        copies.keepOnly(named.keySet());
        return partial;
      }
      missedBefore = missed;
      Files.delete(partial);
    }
    throw new TufaException(
        ErrorCode.STORAGE,
        "Cannot copy %s: its files change faster than %s takes them.".formatted(folder, target));
  }

  private static Map<String, DataFiles.Seal> copyDatabase(Path folder, Path target, Path partial)
      throws IOException {
    try (Database source = new Database(folder)) {
      source.requireKnownFormat();
      source.update("VACUUM INTO ?", partial.toUri().toString());
      try (Database copy = new Database(target, partial)) {
        return copy.readFiles();
      }
    } catch (SQLException | TufaException e) {
      Files.deleteIfExists(partial);
      throw new TufaException(
          ErrorCode.STORAGE,
          "Cannot copy %s to %s: %s".formatted(folder, target, e.getMessage()),
          e);
    }
  }

  /** Returns the names of those that were not there. */
  private static Set<String> copyFiles(
      Map<String, DataFiles.Seal> named, DataFiles originals, DataFiles copies) throws IOException {
    Set<String> missed = new HashSet<>();
    // Small files are the soonest to be merged away.
    List<String> wanted =
        named.entrySet().stream()
            .sorted(Comparator.comparingLong(file -> file.getValue().bytes()))
            .map(Map.Entry::getKey)
            .filter(name -> Files.notExists(copies.path(name)))
            .toList();
    for (String name : wanted) {
      copies.createFolder();
      try {
        Files.copy(originals.path(name), copies.path(name));
        DataFiles.sync(copies.path(name));
      } catch (NoSuchFileException e) {
        missed.add(name);
      }
    }
    if (!wanted.isEmpty()) {
      copies.syncNames();
    }
    return missed;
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
