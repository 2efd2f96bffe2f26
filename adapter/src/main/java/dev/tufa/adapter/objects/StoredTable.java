package dev.tufa.adapter.objects;

import dev.tufa.adapter.catalog.Writable;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.Result;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table, for data such as limits that a stream is joined to. Its rows are kept in memory.
 *
 * <p>On disk it is a log of changes: a row is added, or the row added at some offset is removed.
 * Each change has a clock reading of its own, so a rule that replays its input finds the table as
 * it was.
 */
public final class StoredTable implements Writable, RowsRelation.Versions {
  /** The offset at which a row was added. */
  public static final Column ROW_ID = new Column("_row", DataType.BIGINT);

  private static final int MAX_ROWS = 1_000_000;

  private final String name;
  private final Schema schema;
  private final StreamLog changes;
  private final TableReplica latest;
  private final List<Watcher> watchers = new CopyOnWriteArrayList<>();

  /** Hears of each change once it is stored, on the writer's thread. */
  public interface Watcher {
    /** An UPDATE removes rows too. */
    void changed(boolean removedRows);
  }

  StoredTable(String name, Schema schema, StreamLog changes) {
    this.name = name;
    this.schema = schema;
    this.changes = changes;
    this.latest = new TableReplica(changes);
  }

  /** A change is a row with no id, or the id of a row to remove. */
  static Schema changesOf(Schema table) {
    return new Schema(
            table.columns().stream()
                .map(column -> new Column(column.name(), column.type()))
                .toList())
        .plus(List.of(ROW_ID));
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public RowsRelation relation() {
    return new RowsRelation(name, schema, () -> Feed.of(withoutIds(rows())), this);
  }

  /** The table with {@link #ROW_ID} as its last column. */
  public RowsRelation relationWithIds() {
    return new RowsRelation(name, changes.schema(), () -> Feed.of(rows()));
  }

  private synchronized Batch rows() {
    latest.advance(Long.MAX_VALUE);
    return latest.rows();
  }

  private Batch withoutIds(Batch rows) {
    return rows.withColumns(
        IntStream.range(0, schema.size()).mapToObj(rows::column).toArray(Vector[]::new));
  }

  @Override
  public synchronized Result.Updated write(Iterable<Batch> batches, boolean warn) {
    latest.advance(Long.MAX_VALUE);
    BatchBuilder added = new BatchBuilder(changes.schema());
    for (Batch rows : batches) {
      if (latest.size() + added.size() + rows.size() > MAX_ROWS) {
        throw new TufaException(
            ErrorCode.LIMIT_EXCEEDED,
            "A table holds at most " + MAX_ROWS + " rows. Use a stream for more.");
      }
      add(added, rows);
    }
    return record(added, added.size(), false);
  }

  /**
   * Removes rows, and adds their new forms if {@code replace}, as one change.
   *
   * @param chosen gives rows of {@link #relationWithIds()}; it runs while nobody else writes
   */
  public synchronized Result.Updated change(Supplier<List<Batch>> chosen, boolean replace) {
    BatchBuilder change = new BatchBuilder(changes.schema());
    long count = 0;
    for (Batch rows : chosen.get()) {
      change.addRows(rows, 0, rows.size());
      if (replace) {
        add(change, withoutIds(rows));
      }
      count += rows.size();
    }
    return record(change, count, true);
  }

  private void add(BatchBuilder change, Batch rows) {
    Vector noIds = Vector.of(ROW_ID.type(), rows.size());
    Arrays.fill(noIds.writableNulls(), true);
    change.addRows(Writable.checkNulls(schema, rows).plus(noIds), 0, rows.size());
  }

  private Result.Updated record(BatchBuilder change, long count, boolean removesRows) {
    if (count > 0) {
      changes.appendAtFreshClock(List.of(change.build()));
      watchers.forEach(watcher -> watcher.changed(removesRows));
    }
    return new Result.Updated(count, List.of());
  }

  public void addWatcher(Watcher watcher) {
    watchers.add(watcher);
  }

  public void removeWatcher(Watcher watcher) {
    watchers.remove(watcher);
  }

  @Override
  public long latestChange() {
    return changes.end().clock();
  }

  @Override
  public RowsRelation.Reader reader() {
    TableReplica replica = new TableReplica(changes);
    return new RowsRelation.Reader() {
      @Override
      public @Nullable Batch changedRowsAt(long clock) {
        return replica.advance(clock) ? withoutIds(replica.rows()) : null;
      }

      @Override
      public long memoryBytes() {
        return replica.memoryBytes();
      }
    };
  }
}
