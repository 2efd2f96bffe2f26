package dev.tufa.adapter.objects;

import dev.tufa.adapter.catalog.Broken;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.Writable;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.Result;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.join.JoinKey;
import dev.tufa.streaming.memory.MemoryBudget;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A table, for data such as limits that a stream is joined to. Its rows are kept in memory, once.
 *
 * <p>On disk it is a log of changes: a row is added, or the row added at some offset is removed.
 * Each change has a clock reading of its own, so a rule that replays its input finds the table as
 * it was. Writers take turns by the monitor of that log.
 */
public final class StoredTable implements Writable, RowsRelation.Versions {
  /** The offset at which a row was added. */
  public static final Column ROW_ID = new Column("_row", DataType.BIGINT);

  /** For all tables together. Rules are always left the rest. */
  private static final long MAX_BYTES = Math.min(MemoryBudget.RULES.bytes() / 4 * 3, 16L << 30);

  /** Fewer removed rows are kept, for a replaced rule to warm up on. */
  private static final int LEAST_TO_FORGET = 10_000;

  private final Catalog catalog;
  private final Store store;
  private final String name;
  private final Schema schema;
  private final List<Integer> key;
  private final StreamLog changes;
  private final Layout layout;
  private final TableState state;
  private final List<Watcher> watchers = new CopyOnWriteArrayList<>();
  private final CatalogEntry entry;
  private volatile boolean isDropped;

  /** The point before which removed rows will be forgotten, when the rules have passed it. */
  private @Nullable LogPosition forgettable;

  /** Hears of each change once it is stored, on the writer's thread. */
  public interface Watcher {
    /** An UPDATE removes rows too. */
    void changed(boolean removedRows);
  }

  StoredTable(Catalog catalog, CatalogEntry entry, Schema schema, List<Integer> key) {
    this.catalog = catalog;
    store = catalog.store();
    this.entry = entry;
    this.schema = schema;
    this.key = key;
    name = entry.definition().name();
    changes = store.log(entry);
    layout = changes.layout();
    state = new TableState(schema, changes, this::noteSize);
  }

  private void noteSize(long bytes) {
    store.holdForRules(entry, isDropped ? 0 : bytes);
  }

  @Override
  public void dropped() {
    isDropped = true;
    noteSize(0);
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

  /** The columns and then {@link #ROW_ID}. */
  public Schema schemaWithIds() {
    return layout.schema();
  }

  /** The columns of the primary key, if there is one. */
  @Override
  public List<Integer> key() {
    return key;
  }

  @Override
  public RowsRelation relation() {
    return new RowsRelation(name, schema, () -> Feed.of(rows()), this);
  }

  private Batch rows() {
    Batch rows = state.read(TableRows::present);
    return rows.withColumns(Arrays.copyOf(rows.columns(), schema.size()));
  }

  @Override
  public Result.Updated alter(SqlReader reader) {
    return DeclaredColumns.alter(catalog, name, reader);
  }

  @Override
  public Result.Updated write(Iterable<Batch> batches, boolean warn) {
    return edit(edit -> batches.forEach(edit::insert));
  }

  /** Stores all that {@code work} does, or nothing. It runs while nobody else writes. */
  public Result.Updated edit(Consumer<TableEdit> work) {
    synchronized (changes) {
      if (isDropped || !layout.equals(changes.layout())) {
        throw new TufaException(
            ErrorCode.INVALID_QUERY,
            "The table %s has been changed or dropped since the statement began. Run it again."
                .formatted(name));
      }
      if (isCramped()) {
        forgetOldRows();
      }
      Result.Updated result = store(work);
      state.upToDate();
      return result;
    }
  }

  private Result.Updated store(Consumer<TableEdit> work) {
    TableEdit edit = new TableEdit(name, schema, key, state.upToDate(), this::requireRoom);
    work.accept(edit);
    if (edit.count() > 0) {
      changes.appendAtFreshClock(layout, edit.changes(layout.schema()));
      watchers.forEach(watcher -> watcher.changed(edit.removesRows()));
    }
    return new Result.Updated(edit.count(), List.of());
  }

  private void requireRoom(long bytes) {
    if (store.heldForRules() + bytes > MAX_BYTES) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          ("There is no room to change %s. All tables, with the old rows that rules still need, may take %d MB of the heap."
                  + " Raise -Xmx, or use a stream.")
              .formatted(name, MAX_BYTES >> 20));
    }
  }

  private boolean isCramped() {
    return store.heldForRules() > MAX_BYTES / 2;
  }

  /** A step towards forgetting the removed rows that no job would meet again. */
  void forgetOldRows() {
    if (!state.hasRemovedOver(LEAST_TO_FORGET, isCramped() ? 16 : 2)) {
      return;
    }
    synchronized (changes) {
      if (isDropped) {
        return;
      }
      LogPosition point = forgettable != null ? forgettable : state.endOfChanges();
      forgettable = point;
      if (joinedLogs().stream().filter(log -> !log.holds().isHeldFrom(point.clock())).count()
          == 0) {
        state.forgetBefore(point);
        forgettable = null;
      }
    }
  }

  /** The logs that a job may join to it. What a rule that did not open reads is not known. */
  private Set<StreamLog> joinedLogs() {
    Set<StreamLog> logs = new HashSet<>();
    addSources(name, logs);
    for (Listing listing : catalog.scope().listings()) {
      if (listing.object() instanceof Broken) {
        store.findJob(listing.entry()).map(Job::source).ifPresent(logs::add);
      }
    }
    return logs;
  }

  private void addSources(String used, Set<StreamLog> logs) {
    for (Listing user : catalog.scope().dependants(used)) {
      store
          .findJob(user.entry())
          .ifPresentOrElse(job -> logs.add(job.source()), () -> addSources(user.name(), logs));
    }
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
  public RowsRelation.Reader reader(List<JoinKey> keys) {
    return new TableProbe(state, keys);
  }
}
