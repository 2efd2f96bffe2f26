package dev.tufa.adapter.objects;

import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.join.JoinKey;
import dev.tufa.streaming.operator.KeyCoder;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;
import java.util.List;

/** One join's way into the rows and the index that all of a table's readers share. */
final class TableProbe implements RowsRelation.Reader {
  private static final int UNSEEN = -2;

  private final TableState table;
  private final List<JoinKey> keys;
  private final List<Integer> keyColumns;
  private final int[] streamColumns;
  private final KeyCoder coder = new KeyCoder();
  private int[] firstByCode = {};

  // What the last seek found.
  private int[] found = {};
  private long clock;
  private long changeCount = -1;
  private boolean isUnique;

  // For keys that several rows share, as of that seek.
  private final Int2IntOpenHashMap firstByKey = new Int2IntOpenHashMap(0);
  private int[] following = {};

  TableProbe(TableState table, List<JoinKey> keys) {
    this.table = table;
    this.keys = keys;
    keyColumns = keys.stream().map(JoinKey::right).toList();
    streamColumns = keys.stream().mapToInt(JoinKey::left).toArray();
  }

  @Override
  public Batch seek(Batch stream, long wanted) {
    int size = stream.size();
    List<Vector> key = keys.stream().map(each -> stream.column(each.left())).toList();
    boolean isCoded = coder.encode(stream, streamColumns) && coder.limit() <= size;
    found = IntArrays.grow(found, size, 0);
    return table.read(
        now -> {
          TableIndex index = now.indexOn(keyColumns);
          moveTo(now, Math.min(Math.max(wanted, table.horizon()), now.latestChange()));
          isUnique = index.isUnique();
          if (isCoded) {
            findByCode(now, index, key, size);
          } else {
            for (int row = 0; row < size; row++) {
              found[row] = first(now, index, key, row);
            }
          }
          return now.view();
        });
  }

  private void moveTo(TableRows now, long at) {
    if (at != clock || now.changeCount() != changeCount) {
      clock = at;
      changeCount = now.changeCount();
      firstByKey.clear();
    }
  }

  @Override
  public void find(List<Vector> key, int size, int[] firsts) {
    System.arraycopy(found, 0, firsts, 0, size);
  }

  private void findByCode(TableRows rows, TableIndex index, List<Vector> key, int size) {
    int[] firsts = found;
    firstByCode = IntArrays.grow(firstByCode, coder.limit(), 0);
    int[] known = firstByCode;
    int[] codes = coder.codes();
    Arrays.fill(known, 0, coder.limit(), UNSEEN);
    for (int row = 0; row < size; row++) {
      if (known[codes[row]] == UNSEEN) {
        known[codes[row]] = first(rows, index, key, row);
      }
      firsts[row] = known[codes[row]];
    }
  }

  private int first(TableRows rows, TableIndex index, List<Vector> values, int row) {
    for (int i = 0; i < keys.size(); i++) {
      Vector value = values.get(i);
      if (!keys.get(i).asInGroups()
          && (value.isNull(row)
              || (value instanceof DoubleVector doubles && Double.isNaN(doubles.values[row])))) {
        return NONE;
      }
    }
    int key = index.find(values, row);
    if (key == NONE || !index.isShared(key)) {
      int slot = index.slotAt(key, clock);
      if (slot != NONE && !isUnique) {
        link(slot, NONE);
      }
      return slot;
    }
    return firstByKey.computeIfAbsent(key, same -> chain(rows, index.slotsOf(key)));
  }

  private int chain(TableRows rows, IntList slots) {
    int first = NONE;
    for (int i = slots.size() - 1; i >= 0; i--) {
      int slot = slots.getInt(i);
      if (rows.isThereAt(slot, clock)) {
        link(slot, first);
        first = slot;
      }
    }
    return first;
  }

  private void link(int slot, int next) {
    following = IntArrays.grow(following, slot + 1);
    following[slot] = next;
  }

  @Override
  public int following(int row) {
    return isUnique ? NONE : following[row];
  }

  @Override
  public boolean isUnique() {
    return isUnique;
  }

  @Override
  public long memoryBytes() {
    return 4L * (following.length + firstByCode.length + found.length) + 16L * firstByKey.size();
  }
}
