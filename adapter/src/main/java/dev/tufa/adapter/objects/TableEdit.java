package dev.tufa.adapter.objects;

import static dev.tufa.streaming.join.HeldIndex.NONE;
import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.catalog.Writable;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntLinkedOpenHashSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one statement does to a table, which stays as it is until the edit is stored. Its cost
 * follows the rows that it touches, not the table's size.
 */
public final class TableEdit {
  private final String name;
  private final Schema schema;
  private final List<Integer> key;
  private final TableRows stored;
  private final LongConsumer roomCheck;

  /** Its slots are referred to as if they followed the stored ones. */
  private final TableRows added;

  private final IntLinkedOpenHashSet removed = new IntLinkedOpenHashSet();
  private long count;

  TableEdit(
      String name, Schema schema, List<Integer> key, TableRows stored, LongConsumer roomCheck) {
    this.name = name;
    this.schema = schema;
    this.key = key;
    this.stored = stored;
    this.roomCheck = roomCheck;
    added = new TableRows(schema);
  }

  /** The rows that were added, changed or removed. */
  long count() {
    return count;
  }

  boolean removesRows() {
    return !removed.isEmpty();
  }

  /**
   * The rows before the edit, with their ids; with the values of a key, only the one that has it.
   */
  public Batch storedRows(@Nullable Batch keyValues) {
    if (keyValues == null) {
      return stored.present();
    }
    int slot = presentSlot(stored, List.of(keyValues.columns()), 0);
    return slot == NONE ? stored.rowsAt() : stored.rowsAt(slot);
  }

  public void insert(Batch rows) {
    add(rows);
    count += rows.size();
  }

  /** Removes {@link #storedRows} by their ids, and adds their new forms if {@code replace}. */
  public void change(List<Batch> chosen, boolean replace) {
    for (Batch rows : chosen) {
      long[] ids = rows.longs(schema.size()).values;
      IntStream.range(0, rows.size()).forEach(row -> remove(stored.slotOf(ids[row])));
      count += rows.size();
    }
    if (replace) {
      chosen.forEach(this::add); // Only now, so that two rows can swap their keys.
    }
  }

  /**
   * Inserts rows one after another, or else has the row that holds the key changed.
   *
   * @param resolver is given rows of the table's columns, a number, and the columns of the row that
   *     was left out. For each that is to change, it returns the new columns and that number.
   */
  public void merge(Batch rows, Function<Batch, List<Batch>> resolver) {
    List<Vector> keyValues = keyOf(rows);
    IntLinkedOpenHashSet holders = new IntLinkedOpenHashSet();
    IntArrayList excluded = new IntArrayList();
    for (int row = 0; row < rows.size(); row++) {
      int holder = holderOf(keyValues, row);
      if (holders.contains(holder)) {
        resolve(holders, rows, excluded, resolver);
        holder = holderOf(keyValues, row);
      }
      if (holder == NONE) {
        add(rows, row);
        count++;
      } else {
        holders.add(holder);
        excluded.add(row);
      }
    }
    resolve(holders, rows, excluded, resolver);
  }

  private void resolve(
      IntLinkedOpenHashSet holders,
      Batch rows,
      IntArrayList excluded,
      Function<Batch, List<Batch>> resolver) {
    if (holders.isEmpty()) {
      return;
    }
    Batch held = rowsAt(holders.toIntArray());
    Batch left = new RowSelector().select(rows, excluded.elements(), excluded.size());
    List<Batch> changed =
        resolver.apply(
            held.plus(new LongVector(holders.intStream().asLongStream().toArray()))
                .plus(left.columns()));
    for (Batch each : changed) {
      long[] places = each.longs(schema.size()).values;
      IntStream.range(0, each.size()).forEach(row -> remove((int) places[row]));
      count += each.size();
    }
    changed.forEach(this::add);
    holders.clear();
    holders.trim();
    excluded.clear();
  }

  private Batch rowsAt(int[] places) {
    Vector[] columns = new Vector[schema.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = Vector.of(schema.type(i), places.length);
      for (int row = 0; row < places.length; row++) {
        int own = places[row] - stored.slots();
        columns[i].setFrom(row, (own < 0 ? stored : added).column(i), own < 0 ? places[row] : own);
      }
    }
    return new Batch(columns, places.length);
  }

  private void remove(int place) {
    if (place < stored.slots()) {
      removed.add(place);
    } else {
      added.remove(place - stored.slots(), 0);
    }
  }

  private void add(Batch rows) {
    List<Vector> keyValues = keyOf(rows);
    for (int row = 0; row < rows.size(); row++) {
      if (!key.isEmpty() && holderOf(keyValues, row) != NONE) {
        throw repeated(rows, row);
      }
      add(rows, row);
    }
  }

  private void add(Batch rows, int row) {
    added.add(rows, row, added.slots(), 0);
    if (added.slots() % Batch.PREFERRED_ROWS == 0) {
      roomCheck.accept(added.memoryBytes());
    }
  }

  private List<Vector> keyOf(Batch rows) {
    Vector[] columns = key.stream().map(rows::column).toArray(Vector[]::new);
    return List.of(Writable.checkNulls(schema.select(key), rows.withColumns(columns)).columns());
  }

  private int holderOf(List<Vector> keyValues, int row) {
    int own = presentSlot(added, keyValues, row);
    if (own != NONE) {
      return stored.slots() + own;
    }
    int slot = presentSlot(stored, keyValues, row);
    return removed.contains(slot) ? NONE : slot;
  }

  private int presentSlot(TableRows rows, List<Vector> keyValues, int row) {
    TableIndex index = rows.indexOn(key);
    return index.slotAt(index.find(keyValues, row), TableRows.NOW);
  }

  private TufaException repeated(Batch rows, int row) {
    String values =
        key.stream()
            .map(
                column ->
                    schema.column(column).name()
                        + " = "
                        + Values.format(
                            schema.type(column),
                            Objects.requireNonNull(rows.column(column).get(row))))
            .collect(joining(", "));
    return new TufaException(
        ErrorCode.DUPLICATE_KEY,
        "%s would have two rows with the key %s. To change the first, use UPSERT or ON CONFLICT."
            .formatted(name, values));
  }

  /** As the log of changes has them: the ids to remove, and then the rows to add, with no id. */
  List<Batch> changes(Schema ofChanges) {
    if (added.presentCount() > 0) {
      roomCheck.accept(added.memoryBytes());
    }
    List<Batch> changes = new ArrayList<>();
    if (removesRows()) {
      long[] ids = removed.intStream().mapToLong(stored::id).toArray();
      Vector[] columns = new Vector[ofChanges.size()];
      Arrays.setAll(
          columns,
          i ->
              i < schema.size()
                  ? Vector.ofNulls(ofChanges.type(i), ids.length)
                  : new LongVector(ids));
      changes.add(new Batch(columns, ids.length));
    }
    Batch rows = Writable.checkNulls(schema, added.present());
    Vector[] columns = rows.columns().clone();
    columns[schema.size()] = Vector.ofNulls(ofChanges.type(schema.size()), rows.size());
    changes.add(rows.withColumns(columns).sealedCopy());
    return changes;
  }
}
