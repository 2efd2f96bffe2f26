package dev.tufa.adapter.objects;

import static dev.tufa.streaming.join.HeldIndex.NONE;

import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Identity;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the versions of {@link TableRows} by some columns, whose values are equal as in GROUP BY. A
 * key is known by the first slot that has it. Many threads may read it, or one write.
 */
final class TableIndex {
  private static final int BYTES_PER_LIST = 72;

  private final TableRows rows;
  private final List<Vector> columns;

  /** Linear probing. A cell has a hash in its high half and a key plus one in its low, or is 0. */
  private long[] cells = new long[16];

  private int keyCount;

  /** By key, all its slots in order, if it has several. */
  private final Int2ObjectMap<IntArrayList> versions = new Int2ObjectOpenHashMap<>();

  /** The keys that have had two rows at once. */
  private final BitSet shared = new BitSet();

  TableIndex(TableRows rows, List<Integer> key) {
    this.rows = rows;
    columns = key.stream().map(rows::column).toList();
    for (int slot = 0; slot < rows.slots(); slot++) {
      add(slot);
    }
  }

  void add(int slot) {
    int hash = hash(columns, slot);
    int place = placeOf(hash, columns, slot);
    if (cells[place] == 0) {
      cells[place] = (long) hash << Integer.SIZE | (slot + 1);
      if (++keyCount > cells.length / 3 * 2) {
        grow();
      }
      return;
    }
    int key = (int) cells[place] - 1;
    IntArrayList slots = versions.computeIfAbsent(key, first -> IntArrayList.of(first));
    if (rows.isThereAt(slots.topInt(), rows.addedAt(slot))) {
      shared.set(key);
    }
    slots.add(slot);
  }

  private void grow() {
    long[] larger = new long[2 * cells.length];
    for (long cell : cells) {
      if (cell != 0) {
        int place = (int) (cell >> Integer.SIZE) & (larger.length - 1);
        while (larger[place] != 0) {
          place = (place + 1) & (larger.length - 1);
        }
        larger[place] = cell;
      }
    }
    cells = larger;
  }

  /** The key that a row of other vectors has, or NONE. */
  int find(List<Vector> values, int row) {
    return (int) cells[placeOf(hash(values, row), values, row)] - 1;
  }

  private int placeOf(int hash, List<Vector> values, int row) {
    int place = hash & (cells.length - 1);
    for (long cell; (cell = cells[place]) != 0; place = (place + 1) & (cells.length - 1)) {
      if ((int) (cell >> Integer.SIZE) == hash && matches((int) cell - 1, values, row)) {
        break;
      }
    }
    return place;
  }

  private static int hash(List<Vector> values, int row) {
    long hash = 0;
    for (int i = 0; i < values.size(); i++) {
      Vector vector = values.get(i);
      long bits =
          isNumber(vector, row) ? bits(vector, row) : Objects.hashCode(identity(vector, row));
      hash = HashCommon.mix(hash + bits) + 1;
    }
    return (int) hash;
  }

  private boolean matches(int slot, List<Vector> values, int row) {
    for (int i = 0; i < values.size(); i++) {
      Vector own = columns.get(i);
      Vector other = values.get(i);
      if ((isNumber(own, slot) && isNumber(other, row))
          ? bits(own, slot) != bits(other, row)
          : !Objects.equals(identity(own, slot), identity(other, row))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isNumber(Vector vector, int row) {
    return (vector instanceof LongVector || vector instanceof DoubleVector) && !vector.isNull(row);
  }

  private static long bits(Vector numbers, int row) {
    return numbers instanceof LongVector longs
        ? longs.values[row]
        : Double.doubleToLongBits(((DoubleVector) numbers).values[row] + 0.0);
  }

  private static @Nullable Object identity(Vector vector, int row) {
    Object value = vector.get(row);
    return value == null ? null : Identity.of(value);
  }

  /** Whether no key has ever had two rows at once. */
  boolean isUnique() {
    return shared.isEmpty();
  }

  boolean isShared(int key) {
    return shared.get(key);
  }

  IntList slotsOf(int sharedKey) {
    return versions.get(sharedKey);
  }

  /** For a key that is not shared, its slot at a reading of the clock, or NONE. */
  int slotAt(int key, long clock) {
    if (key == NONE || rows.isThereAt(key, clock)) {
      return key;
    }
    IntArrayList slots = versions.get(key);
    if (slots == null) {
      return NONE;
    }
    int low = 0;
    for (int high = slots.size() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (rows.addedAt(slots.getInt(middle)) <= clock) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return rows.isThereAt(slots.getInt(low), clock) ? slots.getInt(low) : NONE;
  }

  long memoryBytes() {
    return (long) Long.BYTES * cells.length
        + (long) BYTES_PER_LIST * versions.size()
        + (long) Integer.BYTES * (rows.slots() - keyCount);
  }
}
