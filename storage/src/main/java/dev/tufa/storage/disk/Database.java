package dev.tufa.storage.disk;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/**
 * One connection to a data folder's SQLite file, and the owner of its layout. Not thread-safe.
 *
 * <p>SQLite has no checksums of its own. Each blob has one for its key and header and one for its
 * body. The records have one digest, the sum of their checksums, so a missing record shows too.
 *
 * <p>Format 2 has the tables of format 1, and records that name {@link DataFiles}. Its digest is
 * one higher, so that the backup command of format 1, which reads no version, fails rather than
 * leave those files out.
 */
final class Database implements AutoCloseable {
  static final String FILE_NAME = "tufa.db";
  static final int FORMAT_VERSION = 2;
  static final int PAGE = 16384;

  private static final String AFTER = "series = ? AND (major, minor) > (?, ?)";
  private static final String BETWEEN = AFTER + " AND (major, minor) <= (?, ?)";
  private static final List<String> LAYOUT =
      List.of(
          "CREATE TABLE seal (commits INTEGER, digest INTEGER)",
          "INSERT INTO seal VALUES (0, " + (FORMAT_VERSION - 1) + ")",
          "CREATE TABLE records (name TEXT PRIMARY KEY, value BLOB)",
          "CREATE TABLE blobs (series INTEGER, major INTEGER, minor INTEGER, header_crc INTEGER,"
              + " header BLOB, body_crc INTEGER, body BLOB, UNIQUE (series, major, minor))",
          "PRAGMA user_version = " + FORMAT_VERSION);

  private final Path folder;
  private final Connection connection;
  private final Map<String, PreparedStatement> statements = new HashMap<>();

  Database(Path folder) throws SQLException {
    this(folder, folder.resolve(FILE_NAME));
  }

  Database(Path folder, Path file) throws SQLException {
    this.folder = folder;
    SQLiteConfig config = new SQLiteConfig();
    config.setGetGeneratedKeys(false);
    connection = config.createConnection("jdbc:sqlite:" + file.toUri());
  }

  /** An empty file for its owner alone: the catalog may hold the passwords of sinks. */
  static Path newPrivateFile(Path folder) throws IOException {
    return Files.createTempFile(folder, FILE_NAME, ".partial").toAbsolutePath();
  }

  /** Readies the connection for writing, and lays out a new file. */
  void prepareToWrite() throws SQLException {
    boolean isNew = number("SELECT count(*) FROM sqlite_schema") == 0;
    if (!isNew) {
      requireKnownFormat();
    } else {
      execute("PRAGMA page_size = " + PAGE);
      execute("PRAGMA auto_vacuum = INCREMENTAL");
    }
    execute("PRAGMA journal_mode = WAL");
    execute("PRAGMA synchronous = FULL");
    execute("PRAGMA fullfsync = ON");
    execute("PRAGMA cell_size_check = ON");
    execute("PRAGMA journal_size_limit = " + (32 << 20));
    if (isNew) {
      execute("BEGIN");
      for (String sql : LAYOUT) {
        execute(sql);
      }
      execute("COMMIT");
    }
  }

  long formatVersion() throws SQLException {
    return number("PRAGMA user_version");
  }

  void requireKnownFormat() throws SQLException {
    long version = formatVersion();
    if (version < 1 || version > FORMAT_VERSION) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "The data folder %s has format version %s, and this release of Tufa reads up to version %s."
              .formatted(folder, version, FORMAT_VERSION));
    }
  }

  /** Runs a statement to its end. */
  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate(sql);
    }
  }

  long number(String sql, Object... parameters) throws SQLException {
    try (ResultSet row = bind(sql, parameters).executeQuery()) {
      if (!row.next()) {
        throw StorageErrors.damaged(folder, "its seal is missing");
      }
      return row.getLong(1);
    }
  }

  void update(String sql, Object... parameters) throws SQLException {
    PreparedStatement statement = bind(sql, parameters);
    statement.executeUpdate();
    statement.clearParameters();
  }

  private PreparedStatement bind(String sql, Object... parameters) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      statements.put(sql, statement);
    }
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
    return statement;
  }

  /** The driver disposes of a statement that fails, so none is used again after a failure. */
  void forgetStatements() {
    for (PreparedStatement statement : statements.values()) {
      try {
        statement.close();
      } catch (SQLException e) {
        // It repeats the failure that is being handled.
      }
    }
    statements.clear();
  }

  long commits() throws SQLException {
    return number("SELECT commits FROM seal");
  }

  /** Ends a transaction's writes. The first one moves an older folder to today's format. */
  void seal(long commits, long digest, boolean isFirst) throws SQLException {
    if (isFirst && formatVersion() < FORMAT_VERSION) {
      execute("PRAGMA user_version = " + FORMAT_VERSION);
    }
    update("UPDATE seal SET commits = ?, digest = ?", commits, digest + FORMAT_VERSION - 1);
  }

  NavigableMap<String, byte[]> readRecords() throws SQLException {
    NavigableMap<String, byte[]> records = new TreeMap<>();
    long digest = 0;
    try (ResultSet rows = bind("SELECT name, value FROM records").executeQuery()) {
      while (rows.next()) {
        String name = String.valueOf(rows.getString(1));
        byte[] value = bytes(rows, 2);
        records.put(name, value);
        digest += checksum(name, value);
      }
    }
    if (digest + formatVersion() - 1 != number("SELECT digest FROM seal")) {
      throw StorageErrors.damaged(folder, "the checksum of its catalog does not match");
    }
    return records;
  }

  /** The files that records name, unchecked. */
  Map<String, DataFiles.Seal> readFiles() throws SQLException {
    Map<String, DataFiles.Seal> files = new HashMap<>();
    String sql = "SELECT name, value FROM records WHERE name GLOB ?";
    try (ResultSet rows = bind(sql, DataFiles.RECORD + "*").executeQuery()) {
      while (rows.next()) {
        String name = rows.getString(1).substring(DataFiles.RECORD.length());
        if (DataFiles.isName(name)) {
          files.put(name, Records.parse(bytes(rows, 2), DataFiles.Seal::read));
        }
      }
    }
    return files;
  }

  void putRecord(String name, byte @Nullable [] value) throws SQLException {
    if (value == null) {
      update("DELETE FROM records WHERE name = ?", name);
    } else {
      update(
          "INSERT INTO records VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
          name,
          value);
    }
  }

  void putBlob(long series, Blob.Key key, byte[] header, byte[] body) throws SQLException {
    update(
        "INSERT INTO blobs VALUES (?, ?, ?, ?, ?, ?, ?)",
        series,
        key.major(),
        key.minor(),
        checksum(label(series, key), header),
        header,
        checksum(label(series, key), body),
        body);
  }

  void removeBlobs(long series, Blob.Key after, Blob.Key through) throws SQLException {
    update(
        "DELETE FROM blobs WHERE " + BETWEEN,
        series,
        after.major(),
        after.minor(),
        through.major(),
        through.minor());
  }

  long blobBytes(long series, Blob.Key after, Blob.Key through) throws SQLException {
    return number(
        "SELECT total(length(header) + length(body)) FROM blobs WHERE " + BETWEEN,
        series,
        after.major(),
        after.minor(),
        through.major(),
        through.minor());
  }

  @Nullable Blob nextBlob(long series, Blob.Key after, boolean withBody) throws SQLException {
    String sql =
        "SELECT major, minor, header_crc, header"
            + (withBody ? ", body_crc, body" : "")
            + " FROM blobs WHERE "
            + AFTER
            + " ORDER BY major, minor LIMIT 1";
    try (ResultSet row = bind(sql, series, after.major(), after.minor()).executeQuery()) {
      if (!row.next()) {
        return null;
      }
      Blob.Key key = new Blob.Key(row.getLong(1), row.getLong(2));
      String label = label(series, key);
      return new Blob(key, checked(label, row, 3), withBody ? checked(label, row, 5) : new byte[0]);
    }
  }

  /** Checks every checksum. */
  void verify() throws SQLException {
    readRecords();
    String sql = "SELECT series, major, minor, header_crc, header, body_crc, body FROM blobs";
    try (ResultSet rows = bind(sql).executeQuery()) {
      while (rows.next()) {
        String label = label(rows.getLong(1), new Blob.Key(rows.getLong(2), rows.getLong(3)));
        checked(label, rows, 4);
        checked(label, rows, 6);
      }
    }
  }

  private byte[] checked(String label, ResultSet row, int checksumColumn) throws SQLException {
    byte[] bytes = bytes(row, checksumColumn + 1);
    if (row.getLong(checksumColumn) != checksum(label, bytes)) {
      throw StorageErrors.damaged(folder, "a checksum in " + FILE_NAME + " does not match");
    }
    return bytes;
  }

  private static byte[] bytes(ResultSet row, int column) throws SQLException {
    return Objects.requireNonNullElse(row.getBytes(column), new byte[0]);
  }

  private static String label(long series, Blob.Key key) {
    return series + "/" + key.major() + "/" + key.minor();
  }

  static long checksum(String name, byte[] value) {
    CRC32C crc = new CRC32C();
    crc.update(name.getBytes(StandardCharsets.UTF_8));
    crc.update(value);
    return crc.getValue();
  }

  @Override
  public void close() throws SQLException {
    forgetStatements();
    connection.close();
  }
}
