package dev.tufa.storage.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.storage.disk.Backups;
import dev.tufa.storage.disk.Storage;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.log.Appended;
import dev.tufa.storage.log.HistoryReader;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.Logs;
import dev.tufa.storage.log.Retention;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import it.unimi.dsi.fastutil.HashCommon;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A store with a hand-set clock and a stream called "in", for tests. */
final class Plant implements AutoCloseable {
  private static final long START = 1_000_000;
  private static final List<String> KEYS = List.of("a", "b", "c", "d", "e", "f", "g");

  final AtomicLong millis;
  final Store store;

  private Plant(Path folder, long now) {
    millis = new AtomicLong(now);
    InstantSource clock = () -> Instant.ofEpochMilli(millis.get());
    store = folder == null ? Store.inMemory(clock) : Store.open(folder, clock);
    if (store.entries().isEmpty()) {
      store.put(null, named("in"), LogSpec.stream(Tally.SCHEMA, 0));
    }
  }

  /** A null folder means in memory. */
  static Plant at(Path folder) {
    return new Plant(folder, START);
  }

  /** What a kill would leave of a folder now: its last commit. */
  Plant crashImage(Path folder, Path copy) {
    Backups.copy(folder, copy);
    return new Plant(copy, millis.get());
  }

  static Definition named(String name) {
    return new Definition("test", name, "CREATE " + name, Map.of());
  }

  static JobOptions snapshotEvery(long rows) {
    return new JobOptions(rows, Long.MAX_VALUE, 1000, Long.MAX_VALUE, Retention.FOREVER);
  }

  CatalogEntry entry(String name) {
    return store.entries().stream()
        .filter(entry -> entry.definition().name().equals(name))
        .findFirst()
        .orElse(null);
  }

  StreamLog log(String name) {
    return store.log(entry(name));
  }

  Job job(String name) {
    return store.job(entry(name));
  }

  /** Creates or replaces a derived log, whose job is yet to be started. */
  Job derive(String name, String source) {
    return store.job(
        store.put(entry(name), named(name), LogSpec.derived(Tally.SCHEMA, 0, log(source))));
  }

  Appended add(long time, String key, long value) {
    BatchBuilder builder = new BatchBuilder(Tally.SCHEMA);
    builder.addRow(time, key, value);
    return log("in").append(List.of(builder.build()));
  }

  /** Rows whose time is their offset, with the value 1. */
  Appended addMany(int count, int keys) {
    return log("in").append(List.of(batch(log("in").endOffset(), count, keys)));
  }

  /** Rows whose time is their offset, with values that take eight bytes however they are stored. */
  Appended addNoise(int count) {
    return log("in").append(List.of(noise(log("in").endOffset(), count)));
  }

  static Batch noise(long first, int count) {
    BatchBuilder builder = new BatchBuilder(Tally.SCHEMA);
    for (long i = first; i < first + count; i++) {
      builder.addRow(i, KEYS.get((int) (i % KEYS.size())), HashCommon.murmurHash3(i));
    }
    return builder.build();
  }

  /** Requires every row to be the noise of its offset. */
  static long countNoise(HistoryReader reader) {
    long first = reader.nextOffset();
    long next = first;
    for (LogEntry entry = reader.next(); entry != null; entry = reader.next()) {
      requireNoise(entry, next);
      next = entry.endOffset();
    }
    return next - first;
  }

  static void requireNoise(LogEntry entry, long firstOffset) {
    assertThat(entry.firstOffset()).isEqualTo(firstOffset);
    Batch rows = entry.rows();
    for (int row = 0; row < rows.size(); row++) {
      long offset = firstOffset + row;
      if (rows.longs(0).values[row] != offset
          || !KEYS.get((int) (offset % KEYS.size())).equals(rows.texts(1).text(row))
          || rows.longs(2).values[row] != HashCommon.murmurHash3(offset)) {
        throw new AssertionError("The row at offset " + offset + " is wrong");
      }
    }
  }

  /** A folder whose noise is all in the database, under the version and the digest of format 1. */
  static void writeFormatOne(Path folder, int batches, int rowsEach) throws SQLException {
    Plant.at(folder).close();
    try (Storage storage = Storage.open(folder)) {
      StreamLog log = new Logs(storage, () -> Instant.ofEpochMilli(START)).all().iterator().next();
      for (int i = 0; i < batches; i++) {
        log.append(List.of(noise(log.endOffset(), rowsEach)));
      }
    }
    alter(folder, "PRAGMA user_version = 1");
    alter(folder, "UPDATE seal SET digest = digest - 1");
  }

  static void alter(Path folder, String sql) throws SQLException {
    try (Connection file =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("tufa.db").toUri());
        Statement statement = file.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Copies the files as they are. */
  static Path copy(Path folder, Path target) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(file -> !file.toString().endsWith("-shm")).toList()) {
        Files.copy(file, target.resolve(folder.relativize(file)));
      }
    }
    return target;
  }

  static List<Path> columnFiles(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(".col")).sorted().toList();
    }
  }

  static Batch batch(long first, int count, int keys) {
    BatchBuilder builder = new BatchBuilder(Tally.SCHEMA);
    for (long i = first; i < first + count; i++) {
      builder.addRow(i, "k" + i % keys, 1L);
    }
    return builder.build();
  }

  /** A log's rows as "key=value", once it is up to date. */
  List<String> rows(String name) {
    assertThat(store.catchUp(log(name), () -> false)).isEmpty();
    return rows(log(name).history());
  }

  static List<String> rows(HistoryReader reader) {
    List<String> rows = new ArrayList<>();
    for (LogEntry entry = reader.next(); entry != null; entry = reader.next()) {
      for (int row = 0; row < entry.rows().size(); row++) {
        rows.add(entry.rows().texts(1).text(row) + "=" + entry.rows().longs(2).values[row]);
      }
    }
    return rows;
  }

  static long bytesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }

  @Override
  public void close() {
    store.close();
  }
}
