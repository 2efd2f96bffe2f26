package dev.tufa.server.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.parse.Scripts;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Role;
import dev.tufa.adapter.session.Session;
import dev.tufa.storage.disk.Backups;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** A data folder that a release has left in {@code resources/stored}, with its sink's file. */
record StoredFolder(String name, InstantSource clock) {
  static final String SINK_FILE = "saved.jsonl";
  private static final String DATABASE = "tufa.db";
  private static final String COLUMNS = "columns";

  private Path resource(String file) {
    return Prerequisites.projectRoot()
        .resolve("server/src/test/resources/stored/" + name + "/" + file);
  }

  /** Makes the folder's objects anew, with the sink's file in {@code files}. */
  void createObjects(Engine engine, Path files) throws IOException {
    createObjects(engine, files, UnaryOperator.identity());
  }

  void createObjects(Engine engine, Path files, UnaryOperator<String> edit) throws IOException {
    try (Session session = engine.session(new Access("", Role.ADMIN, files::resolve))) {
      Scripts.split(edit.apply(Files.readString(resource("objects.sql"))))
          .forEach(session::execute);
    }
  }

  /** Puts the sink's file into {@code root}, and the data folder, which it returns, beside it. */
  Path unpack(Path root) throws IOException {
    Path data = Files.createDirectory(root.resolve("data"));
    try (InputStream in = new GZIPInputStream(Files.newInputStream(resource(DATABASE + ".gz")))) {
      Files.copy(in, data.resolve(DATABASE));
    }
    copyFiles(resource(COLUMNS), data.resolve(COLUMNS));
    moveSink(data, Files.copy(resource(SINK_FILE), root.resolve(SINK_FILE)));
    return data;
  }

  /** Keeps a closed data folder, and the sink's file in {@code root}, as this resource. */
  void pack(Path data, Path root) throws IOException {
    moveSink(data, Path.of(SINK_FILE));
    Backups.copy(data, root.resolve("compact"));
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(resource(DATABASE + ".gz")))) {
      Files.copy(root.resolve("compact").resolve(DATABASE), out);
    }
    copyFiles(root.resolve("compact").resolve(COLUMNS), resource(COLUMNS));
    Files.copy(root.resolve(SINK_FILE), resource(SINK_FILE), StandardCopyOption.REPLACE_EXISTING);
  }

  private static void copyFiles(Path from, Path to) throws IOException {
    if (Files.exists(to)) {
      MoreFiles.deleteRecursively(to, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    if (Files.exists(from)) {
      Files.createDirectory(to);
      for (Path file : MoreFiles.listFiles(from)) {
        Files.copy(file, to.resolve(file.getFileName()));
      }
    }
  }

  /** A sink remembers its file's full path, which no other machine has. */
  private void moveSink(Path data, Path file) {
    try (Store store = Store.open(data, clock)) {
      for (CatalogEntry entry : store.entries()) {
        entry.definition().properties().keySet().stream()
            .filter(property -> property.startsWith("path "))
            .forEach(property -> store.addProperties(entry, Map.of(property, file.toString())));
      }
    }
  }

  static void awaitConnectors(Sql tufa) {
    String busy =
        "SELECT name, status, last_error FROM sys.connectors WHERE status <> 'running' OR lag_rows > 0";
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(tufa.lines(busy)).isEmpty());
  }
}
