package dev.tufa.storage.log;

import dev.tufa.storage.column.ColumnFile;
import dev.tufa.storage.disk.DataFiles;
import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.DataInput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column file that holds a stretch of a log. It is opened when first read, so a start does not
 * wait for it, and its damage fails only those who need it. Thread-safe.
 *
 * <pre>
 * record = {@link DataFiles.Seal seal} logId:8 {@link Extent extent} rows:8 version:4
 * </pre>
 */
final class LogFile {
  final String name;
  final long logId;

  /** That of its {@link Layout}. */
  final int version;

  /** Its bytes are those on disk. */
  final Extent extent;

  private final long rows;
  private final DataFiles folder;
  private final DataFiles.Seal seal;
  private volatile @Nullable ColumnFile opened;
  private volatile @Nullable View lastView;
  private boolean isClosed;

  private record View(Layout layout, ColumnFile file) {}

  LogFile(
      DataFiles folder,
      String name,
      DataFiles.Seal seal,
      long logId,
      Extent extent,
      long rows,
      int version) {
    this.version = version;
    this.rows = rows;
    this.folder = folder;
    this.name = name;
    this.seal = seal;
    this.logId = logId;
    this.extent = extent;
  }

  static LogFile read(DataFiles folder, String name, DataInput in) throws IOException {
    Records.require(DataFiles.isName(name));
    return new LogFile(
        folder,
        name,
        DataFiles.Seal.read(in),
        in.readLong(),
        Extent.read(in),
        in.readLong(),
        in.readInt());
  }

  void save(Transaction transaction) {
    transaction.put(
        DataFiles.RECORD + name,
        out -> {
          seal.write(out);
          out.writeLong(logId);
          extent.write(out);
          out.writeLong(rows);
          out.writeInt(version);
        });
  }

  /** Those who are reading it go on undisturbed. */
  void remove(Transaction transaction) {
    transaction.remove(DataFiles.RECORD + name);
    transaction.afterCommit(
        () -> {
          close();
          folder.delete(name);
        });
  }

  long rows() {
    return rows;
  }

  /** Its offsets, some of which may have no row. */
  long span() {
    return extent.end().offset() - extent.start().offset();
  }

  /** The share of its bytes that belongs to the rows before an offset. */
  long bytesBefore(long offset) {
    long before = Math.max(0, offset - extent.start().offset());
    return before >= span() && before > 0
        ? extent.bytes()
        : (long) ((double) extent.bytes() * before / Math.max(1, span()));
  }

  /** As it was written, for the caller to close. Null if the log no longer has this file. */
  @Nullable ColumnFile retain(Layouts layouts) {
    ColumnFile file = opened;
    if (file == null) {
      file = open(layouts);
    }
    return file != null && file.retain() ? file : null;
  }

  /** What {@link #retain} gave, with the columns of another version. */
  ColumnFile as(Layout layout, ColumnFile retained) {
    View view = lastView;
    if (view == null || !view.layout.equals(layout)) {
      view = new View(layout, retained.as(layout.forFiles(List.of())));
      lastView = view;
    }
    return view.file;
  }

  private synchronized @Nullable ColumnFile open(Layouts layouts) {
    if (opened == null && !isClosed) {
      ColumnFile file =
          ColumnFile.open(folder.path(name), version -> layouts.get(version).forFiles(List.of()));
      requireMatch(file);
      opened = file;
    }
    return opened;
  }

  /** Closes a file that is not the one described here. */
  void requireMatch(ColumnFile file) {
    if (file.bytes() != seal.bytes()
        || file.firstOffset() < extent.start().offset()
        || file.rowCount() != rows()
        || !extent.end().equals(new LogPosition(file.endOffset(), file.lastClock()))) {
      file.close();
      throw new TufaException(
          ErrorCode.DAMAGED_DATA,
          "The data folder is damaged: %s is not the file that was written. Restore it from a backup."
              .formatted(file.path()));
    }
  }

  synchronized void close() {
    if (opened != null) {
      opened.close();
    }
    opened = null;
    lastView = null;
    isClosed = true;
  }
}
