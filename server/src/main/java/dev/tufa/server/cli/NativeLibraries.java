package dev.tufa.server.cli;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteJDBCLoader;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/**
 * SQLite and Snappy unpack their native code under new names at each start, and delete it only at a
 * clean exit. A server that is killed again and again would so fill the temporary folder.
 */
final class NativeLibraries {
  private NativeLibraries() {}

  /** Loads them, and deletes their files at once. */
  static void load() {
    load("org.sqlite.tmpdir", SQLiteJDBCLoader::initialize);
    load("org.xerial.snappy.tempdir", () -> Snappy.maxCompressedLength(0));
  }

  private static void load(String folderProperty, Callable<?> firstUse) {
    String parent = System.getProperty(folderProperty, System.getProperty("java.io.tmpdir"));
    try {
      loadIn(Files.createTempDirectory(Path.of(parent), "tufa-native"), folderProperty, firstUse);
    } catch (Exception | LinkageError | SnappyError e) {
      // Windows keeps a file that is loaded. A library that is unfit fails whoever needs it.
      LoggerFactory.getLogger(NativeLibraries.class).debug("A native library may stay on disk", e);
    } finally {
      System.setProperty(folderProperty, parent);
    }
  }

  private static void loadIn(Path folder, String folderProperty, Callable<?> firstUse)
      throws Exception {
    try {
      System.setProperty(folderProperty, folder.toString());
      firstUse.call();
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
