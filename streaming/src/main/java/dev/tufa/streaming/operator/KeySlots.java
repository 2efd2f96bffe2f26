package dev.tufa.streaming.operator;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Footprint;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.ObjectVector;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Numbers distinct keys. It is a chained hash table laid out in arrays, with the keys in vectors by
 * slot, so a key is no object of its own and looking one up allocates nothing.
 */
final class KeySlots {
  /** From this size on the table does not fit the processor's nearer caches. */
  private static final int LARGE = 1 << 14;

  private static final int LOOKAHEAD = 128;

  private final Vector[] stored;
  private final IntArrayList freeSlots = new IntArrayList();

  /** By bucket, its first slot plus one. */
  private int[] heads = new int[8];

  /** By slot plus one: the key's hash in the high half, and the chain's next link in the low. */
  private long[] links = new long[4];

  private int limit;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the early reads.
  private long fetched;

  KeySlots(List<DataType> types) {
    stored = types.stream().map(type -> Vector.forState(type, 0)).toArray(Vector[]::new);
  }

  /** The slot of one row of the key columns, which is added if new. */
  int slotOf(Vector[] key, int row) {
    return find(key, row, hash(key, row));
  }

  /** Sets {@code target[i]} to the slot of {@code rows[i]}. */
  void slotsOf(Vector[] key, int[] rows, int count, int[] target) {
    for (int from = 0; from < count; from += LOOKAHEAD) {
      int to = Math.min(count, from + LOOKAHEAD);
      for (int i = from; i < to; i++) {
        target[i] = hash(key, rows[i]);
      }
      if (limit >= LARGE) {
        fetch(target, from, to);
      }
      for (int i = from; i < to; i++) {
        target[i] = find(key, rows[i], target[i]);
      }
    }
  }

  /** Reads with no branch between them wait for memory together, not one after another. */
  private void fetch(int[] hashes, int from, int to) {
    long sum = 0;
    for (int i = from; i < to; i++) {
      sum += links[(int) links[heads[hashes[i] & (heads.length - 1)]]];
    }
    for (Vector column : stored) {
      for (int i = from; i < to; i++) {
        int slot = Math.max(0, heads[hashes[i] & (heads.length - 1)] - 1);
        if (column instanceof LongVector longs) {
          sum += longs.values[slot];
        } else if (column instanceof ObjectVector objects) {
          sum += objects.values[slot] == null ? 0 : 1;
        }
      }
    }
    fetched = sum;
  }

  private static int hash(Vector[] key, int row) {
    int hash = 0;
    for (Vector column : key) {
      hash = HashCommon.mix(hash) + (column.isNull(row) ? 0 : hash(column, row));
    }
    // Numbered names have near hashes, and so stay close together in the table.
    return hash ^ (hash >>> 16);
  }

  private static int hash(Vector column, int row) {
    if (column instanceof TextVector text) {
      return text.text(row).hashCode();
    } else if (column instanceof LongVector longs) {
      return (int) HashCommon.mix(longs.values[row]);
    } else if (column instanceof DoubleVector doubles) {
      // Zero has one key, whatever its sign.
      return HashCommon.mix(Double.hashCode(doubles.values[row] + 0.0));
    }
    Object value = column.get(row);
    return value instanceof byte[] bytes ? Arrays.hashCode(bytes) : Objects.hashCode(value);
  }

  private int find(Vector[] key, int row, int hash) {
    for (int link = heads[hash & (heads.length - 1)]; link != 0; link = (int) links[link]) {
      if (hashAt(link) == hash && holds(link - 1, key, row)) {
        return link - 1;
      }
    }
    return add(key, row, hash);
  }

  private int hashAt(int link) {
    return (int) (links[link] >> 32);
  }

  private boolean holds(int slot, Vector[] key, int row) {
    for (int i = 0; i < key.length; i++) {
      boolean isNull = key[i].isNull(row);
      if (isNull != stored[i].isNull(slot) || !(isNull || isEqual(stored[i], slot, key[i], row))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isEqual(Vector kept, int slot, Vector column, int row) {
    if (column instanceof TextVector text) {
      return text.text(row).equals(((ObjectVector) kept).values[slot]);
    } else if (column instanceof LongVector longs) {
      return longs.values[row] == ((LongVector) kept).values[slot];
    } else if (column instanceof DoubleVector doubles) {
      return Double.compare(doubles.values[row] + 0.0, ((DoubleVector) kept).values[slot]) == 0;
    }
    return Objects.deepEquals(column.get(row), kept.get(slot));
  }

  private int add(Vector[] key, int row, int hash) {
    if (freeSlots.isEmpty() && limit + 1 == links.length) {
      grow();
    }
    int slot = freeSlots.isEmpty() ? limit++ : freeSlots.popInt();
    for (int i = 0; i < key.length; i++) {
      stored[i].ensureCapacity(limit);
      stored[i].setFrom(slot, key[i], row);
      if (stored[i] instanceof DoubleVector doubles) {
        doubles.values[slot] += 0.0;
      }
    }
    chain(slot + 1, hash);
    return slot;
  }

  private void chain(int link, int hash) {
    int bucket = hash & (heads.length - 1);
    links[link] = ((long) hash << 32) | heads[bucket];
    heads[bucket] = link;
  }

  /** Every slot is in use. */
  private void grow() {
    links = Arrays.copyOf(links, links.length * 2);
    heads = new int[links.length * 2];
    for (int link = 1; link <= limit; link++) {
      chain(link, hashAt(link));
    }
  }

  void remove(int slot) {
    int bucket = hashAt(slot + 1) & (heads.length - 1);
    int link = heads[bucket];
    heads[bucket] = 0;
    while (link != 0) {
      int next = (int) links[link];
      if (link != slot + 1) {
        chain(link, hashAt(link));
      }
      link = next;
    }
    for (Vector column : stored) {
      if (column instanceof ObjectVector objects) {
        objects.values[slot] = "";
      }
    }
    freeSlots.add(slot);
  }

  int size() {
    return limit - freeSlots.size();
  }

  /** One more than the highest slot. */
  int limit() {
    return limit;
  }

  long memoryBytes() {
    return 4L * heads.length
        + 8L * links.length
        + Arrays.stream(stored).mapToLong(column -> Footprint.of(column, limit)).sum();
  }

  /** The characters of a slot's text. */
  long textLength(int slot) {
    long length = 0;
    for (Vector column : stored) {
      if (column instanceof ObjectVector objects && objects.values[slot] instanceof String text) {
        length += column.isNull(slot) ? 0 : text.length();
      }
    }
    return length;
  }

  /** The keys by slot. Text is held as objects. */
  Batch all() {
    return new Batch(stored, limit);
  }

  @Nullable Object value(int slot, int column) {
    return stored[column].get(slot);
  }

  List<@Nullable Object> values(int slot) {
    return Arrays.asList(all().row(slot));
  }

  int compare(int first, int second) {
    int order = 0;
    for (int i = 0; i < stored.length && order == 0; i++) {
      order = Values.compare(stored[i].get(first), stored[i].get(second));
    }
    return order;
  }
}
