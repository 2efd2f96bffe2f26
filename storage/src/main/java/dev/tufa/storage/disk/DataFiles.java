package dev.tufa.storage.disk;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files beside a data folder's database. They never change, and no name is used twice. A file
 * counts only while a record names it: it is on disk before that record is, and is deleted after.
 */
public final class DataFiles {
  public static final String RECORD = "file/";

  private static final Logger LOG = LoggerFactory.getLogger(DataFiles.class);
  private static final String FOLDER = "columns";
  private static final String SUFFIX = ".col";

  /** How a file's record begins. The rest is its owner's. */
  public record Seal(long bytes, long checksum) {
    public void write(DataOutput out) throws IOException {
      out.writeLong(bytes);
      out.writeLong(checksum);
    }

    public static Seal read(DataInput in) throws IOException {
      return new Seal(in.readLong(), in.readLong());
    }
  }

  private final Path dataFolder;
  private final Path folder;

  public DataFiles(Path dataFolder) {
    this.dataFolder = dataFolder;
    folder = dataFolder.resolve(FOLDER);
  }

  public Path path(String name) {
    return folder.resolve(name);
  }

  /** A name to write a file under. */
  public String newName(String prefix) {
    try {
      createFolder();
    } catch (IOException e) {
      throw StorageErrors.failed(dataFolder, e);
    }
    return "%s-%016x%s".formatted(prefix, ThreadLocalRandom.current().nextLong(), SUFFIX);
  }

  /** Like the database, it is for its owner alone. */
  void createFolder() throws IOException {
    if (Files.notExists(folder)) {
      Files.move(Files.createTempDirectory(dataFolder, FOLDER), folder);
      sync(dataFolder);
    }
  }

  /** Makes the name of a file that has been written and synced survive a power cut. */
  public Seal seal(String name) {
    try {
      syncNames();
      return measure(name);
    } catch (IOException e) {
      throw StorageErrors.failed(dataFolder, e);
    }
  }

  Seal measure(String name) throws IOException {
    CRC32C crc = new CRC32C();
    try (InputStream in = new CheckedInputStream(Files.newInputStream(path(name)), crc)) {
      long bytes = in.transferTo(OutputStream.nullOutputStream());
      return new Seal(bytes, crc.getValue());
    }
  }

  void syncNames() throws IOException {
    sync(folder);
  }

  static void sync(Path path) throws IOException {
    boolean isFolder = Files.isDirectory(path);
    try (FileChannel channel =
        FileChannel.open(path, isFolder ? StandardOpenOption.READ : StandardOpenOption.WRITE)) {
      channel.force(true);
    } catch (AccessDeniedException e) {
      if (!isFolder) { // Windows opens no folder, and needs no sync of one.
        throw e;
      }
    }
  }

  /** A file that cannot be deleted now goes at the next start. */
  public void delete(String name) {
    try {
      Files.deleteIfExists(path(name));
    } catch (IOException e) {
      LOG.debug("Could not delete {}", path(name), e);
    }
  }

  /**
   * Deletes the files that no record names, as a kill leaves them. If one that is named is missing,
   * the database may be older than the files, and they all stay.
   */
  public void keepOnly(Collection<String> named) {
    Set<String> present = new HashSet<>(names());
    if (present.containsAll(named)) {
      named.forEach(present::remove);
      present.forEach(this::delete);
    }
  }

  List<String> names() {
    if (Files.notExists(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).filter(DataFiles::isName).toList();
    } catch (IOException e) {
      throw StorageErrors.failed(dataFolder, e);
    }
  }

  public static boolean isName(String name) {
    return name.matches("[0-9a-f-]+\\" + SUFFIX);
  }
}
