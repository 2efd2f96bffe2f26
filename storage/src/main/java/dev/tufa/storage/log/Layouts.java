package dev.tufa.storage.log;

import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.SchemaCodec;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.DataInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Every {@link Layout} that a log has had. The first is stored with the log, and each later one as
 * what differs from the one before. Thread-safe.
 *
 * <pre>
 * record = after:{@link LogPosition} timeColumn:4 columns:4 (id:4 isChanged:1)* {@link SchemaCodec changed}
 * </pre>
 */
public final class Layouts {
  static final String RECORD = "layout/";

  /** The segments that end after a position were written with a layout. */
  private record Version(LogPosition after, Layout layout) {}

  private final long logId;
  private final List<Version> versions = new CopyOnWriteArrayList<>();
  private volatile Layout current;
  private volatile int unusedId;

  Layouts(long logId, Layout first) {
    this.logId = logId;
    current = first;
    append(LogPosition.FIRST, first);
  }

  public Layout current() {
    return current;
  }

  public Layout get(int version) {
    if (version < 1 || version > versions.size()) {
      throw new TufaException(
          ErrorCode.DAMAGED_DATA,
          "The data folder is damaged: a version of a stream's columns is missing. Restore it from a backup.");
    }
    return versions.get(version - 1).layout;
  }

  /**
   * The version that would follow. It is the current one if nothing differs.
   *
   * @param origins for each column, its position in the current version, or -1 if it is new
   */
  public Layout next(Schema schema, int timeColumn, List<Integer> origins) {
    Layout last = current;
    int unused = unusedId;
    List<Integer> ids = new ArrayList<>();
    for (int origin : origins) {
      ids.add(origin < 0 ? Integer.valueOf(unused++) : last.ids().get(origin));
    }
    return schema.equals(last.schema()) && ids.equals(last.ids()) && timeColumn == last.timeColumn()
        ? last
        : new Layout(last.version() + 1, schema, List.copyOf(ids), timeColumn);
  }

  /** That of the segment which ends here. */
  Layout at(LogPosition end) {
    int count = LogFiles.countWhile(versions.size(), i -> versions.get(i).after.isBefore(end));
    return get(Math.max(1, count));
  }

  void add(Transaction transaction, LogPosition after, Layout next) {
    Layout last = current;
    int[] places = next.placesIn(last);
    transaction.put(
        RECORD + nameOf(next.version()),
        out -> {
          after.write(out);
          out.writeInt(next.timeColumn());
          out.writeInt(places.length);
          List<Column> changed = new ArrayList<>();
          for (int i = 0; i < places.length; i++) {
            Column column = next.schema().column(i);
            boolean isChanged = places[i] < 0 || !column.equals(last.schema().column(places[i]));
            out.writeInt(next.ids().get(i));
            out.writeBoolean(isChanged);
            if (isChanged) {
              changed.add(column);
            }
          }
          SchemaCodec.write(out, new Schema(changed));
        });
    transaction.afterCommit(() -> append(after, next));
  }

  private void append(LogPosition after, Layout next) {
    versions.add(new Version(after, next));
    unusedId = next.ids().stream().mapToInt(id -> id + 1).reduce(unusedId, Math::max);
    current = next;
  }

  /** {@code records} are those of all logs, by their names after {@link #RECORD}. */
  void restore(Map<String, byte[]> records) {
    for (byte[] bytes; (bytes = records.get(nameOf(versions.size() + 1))) != null; ) {
      Version next = Records.parse(bytes, this::read);
      append(next.after, next.layout);
    }
  }

  private Version read(DataInput in) throws IOException {
    LogPosition after = LogPosition.read(in);
    int timeColumn = in.readInt();
    List<Integer> ids = new ArrayList<>();
    BitSet isChanged = new BitSet();
    for (int left = in.readInt(); left > 0; left--) {
      ids.add(in.readInt());
      isChanged.set(ids.size() - 1, in.readBoolean());
    }
    Iterator<Column> changed = SchemaCodec.read(in).columns().iterator();
    Layout last = current;
    int[] places = new Layout(0, last.schema(), ids, -1).placesIn(last);
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < places.length; i++) {
      columns.add(isChanged.get(i) ? changed.next() : last.schema().column(places[i]));
    }
    return new Version(
        after, new Layout(last.version() + 1, new Schema(columns), List.copyOf(ids), timeColumn));
  }

  void remove(Transaction transaction) {
    versions.stream()
        .skip(1)
        .forEach(each -> transaction.remove(RECORD + nameOf(each.layout.version())));
  }

  private String nameOf(int version) {
    return logId + "/" + version;
  }
}
