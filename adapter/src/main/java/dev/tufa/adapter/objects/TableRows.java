package dev.tufa.adapter.objects;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Footprint;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.ObjectVector;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The versions of a table's rows. Each has a slot, in order of arrival, and never changes; it is in
 * the table from one reading of the clock until another. Many threads may read it, or one write.
 */
final class TableRows {
  static final long NEVER = Long.MAX_VALUE;

  /** The reading at which only the present rows are in the table. */
  static final long NOW = NEVER - 1;

  private final Schema schema;
  private final Vector[] columns;
  private final LongArrayList ids = new LongArrayList();
  private final LongArrayList addedAt = new LongArrayList();
  private final LongArrayList removedAt = new LongArrayList();
  private final Map<List<Integer>, TableIndex> indexes = new ConcurrentHashMap<>();
  private int removedCount;
  private long changeCount;
  private volatile SoftReference<@Nullable Snapshot> lastPresent = new SoftReference<>(null);
  private long latestChange = Long.MIN_VALUE;

  private record Snapshot(long changeCount, Batch rows) {}

  TableRows(Schema schema) {
    this.schema = schema;
    columns = Batch.empty(schema).columns();
  }

  int slots() {
    return ids.size();
  }

  int removedCount() {
    return removedCount;
  }

  int presentCount() {
    return slots() - removedCount;
  }

  long latestChange() {
    return latestChange;
  }

  /** It grows with every change, and goes on in a {@link #since copy}. */
  long changeCount() {
    return changeCount;
  }

  Vector column(int index) {
    return columns[index];
  }

  long id(int slot) {
    return ids.getLong(slot);
  }

  /** Negative if no slot has it. */
  int slotOf(long id) {
    return Arrays.binarySearch(ids.elements(), 0, slots(), id);
  }

  long addedAt(int slot) {
    return addedAt.getLong(slot);
  }

  boolean isThereAt(int slot, long clock) {
    return addedAt.getLong(slot) <= clock && clock < removedAt.getLong(slot);
  }

  /** Copies a row, whose first columns are the table's. Neither ids nor clocks may fall. */
  void add(Batch from, int row, long id, long clock) {
    int slot = slots();
    for (int i = 0; i < columns.length; i++) {
      columns[i].ensureCapacity(slot + 1);
      columns[i].setFrom(slot, from.column(i), row);
    }
    changeCount++;
    ids.add(id);
    addedAt.add(clock);
    removedAt.add(NEVER);
    latestChange = Math.max(latestChange, clock);
    for (TableIndex index : indexes.values()) {
      index.add(slot);
    }
  }

  void remove(int slot, long clock) {
    removedAt.set(slot, clock);
    removedCount++;
    changeCount++;
    latestChange = Math.max(latestChange, clock);
  }

  /** It is made when first asked for, and then kept up. */
  TableIndex indexOn(List<Integer> key) {
    TableIndex index = indexes.get(key);
    return index != null ? index : indexes.computeIfAbsent(key, k -> new TableIndex(this, key));
  }

  List<List<Integer>> indexedKeys() {
    return List.copyOf(indexes.keySet());
  }

  /** A row for each slot so far. It may be read without a lock, whatever is added later. */
  Batch view() {
    Vector[] fixed = new Vector[columns.length];
    for (int i = 0; i < fixed.length; i++) {
      if (columns[i] instanceof LongVector longs) {
        fixed[i] = new LongVector(longs.values);
      } else if (columns[i] instanceof DoubleVector doubles) {
        fixed[i] = new DoubleVector(doubles.values);
      } else if (columns[i] instanceof TextVector text) {
        fixed[i] = new TextVector(text.codes, text.dictionary);
      } else {
        fixed[i] = new ObjectVector(((ObjectVector) columns[i]).values);
      }
      fixed[i].nulls = columns[i].nulls;
    }
    return new Batch(fixed, slots());
  }

  private int[] presentSlots() {
    return IntStream.range(0, slots()).filter(slot -> isThereAt(slot, NOW)).toArray();
  }

  /** The present rows, with their ids as a last column. */
  Batch present() {
    Batch all = view().plus(new LongVector(ids.elements()));
    if (removedCount == 0) {
      return all;
    }
    Snapshot last = lastPresent.get();
    if (last == null || last.changeCount != changeCount) {
      last = new Snapshot(changeCount, select(all, presentSlots()));
      lastPresent = new SoftReference<>(last);
    }
    return last.rows;
  }

  /** Some rows, in the same form. */
  Batch rowsAt(int... slots) {
    return select(view().plus(new LongVector(ids.elements())), slots);
  }

  private static Batch select(Batch all, int[] slots) {
    return new Batch(new RowSelector().select(all, slots, slots.length).columns(), slots.length);
  }

  TableRows emptied() {
    TableRows empty = new TableRows(schema);
    empty.changeCount = changeCount + 1;
    return empty;
  }

  /** A copy, with no index yet, of the versions that were not removed by a reading. */
  TableRows since(long clock) {
    TableRows kept = emptied();
    int count = (int) removedAt.longStream().filter(removed -> removed > clock).count();
    Arrays.stream(kept.columns).forEach(column -> column.ensureCapacity(count));
    List.of(kept.ids, kept.addedAt, kept.removedAt).forEach(list -> list.ensureCapacity(count));
    Batch all = view();
    for (int slot = 0; slot < slots(); slot++) {
      long removed = removedAt.getLong(slot);
      if (removed > clock) {
        kept.add(all, slot, id(slot), addedAt(slot));
        if (removed != NEVER) {
          kept.remove(kept.slots() - 1, removed);
        }
      }
    }
    return kept;
  }

  long memoryBytes() {
    long bytes = 3L * Long.BYTES * ids.elements().length;
    for (Vector column : columns) {
      bytes += Footprint.of(column, slots());
    }
    return bytes + indexes.values().stream().mapToLong(TableIndex::memoryBytes).sum();
  }
}
