package dev.tufa.storage.store;

import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.storage.job.Wiring;
import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.Logs;
import dev.tufa.storage.log.StreamLog;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A catalog entry as it is stored: with its log, if it has one, and its job's wiring. */
record StoredEntry(CatalogEntry entry, @Nullable StreamLog log, @Nullable Wiring wiring) {
  static final String RECORD = "entry/";

  private static final long NONE = -1;

  void save(Transaction transaction) {
    transaction.put(RECORD + entry.id(), this::write);
  }

  private void write(DataOutput out) throws IOException {
    Definition definition = entry.definition();
    Records.writeText(out, definition.kind());
    Records.writeText(out, definition.name());
    Records.writeText(out, definition.ddl());
    Records.writeMap(out, definition.properties());
    out.writeLong(log == null ? NONE : log.id());
    out.writeLong(wiring == null ? NONE : wiring.source().id());
    if (wiring != null) {
      wiring.origin().write(out);
    }
  }

  static StoredEntry read(long id, DataInput in, Logs logs) throws IOException {
    Definition definition =
        new Definition(
            Records.readText(in), Records.readText(in), Records.readText(in), Records.readMap(in));
    StreamLog log = readLog(in, logs);
    StreamLog source = readLog(in, logs);
    return new StoredEntry(
        new CatalogEntry(id, definition),
        log,
        log == null || source == null ? null : new Wiring(id, source, log, LogPosition.read(in)));
  }

  private static @Nullable StreamLog readLog(DataInput in, Logs logs) throws IOException {
    long id = in.readLong();
    StreamLog log = logs.find(id);
    Records.require(log != null || id == NONE);
    return log;
  }
}
