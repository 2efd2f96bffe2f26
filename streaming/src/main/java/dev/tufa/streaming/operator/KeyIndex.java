package dev.tufa.streaming.operator;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.io.FastByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the slots of a batch's keys with few look-ups: one for each code of a dictionary where the
 * key is one text column, and otherwise one for each distinct key of a large batch.
 */
final class KeyIndex {
  private static final int UNSEEN = 0;
  private static final int REMOVED = -1;

  private final int[] columns;
  private final List<DataType> types;
  private KeySlots slots;
  private final Vector[] key;
  private final ByteWriter writer = new ByteWriter();
  private final KeyCoder coder = new KeyCoder();
  private final IntArrayList knownCodes = new IntArrayList();
  private final Grouping grouping = new Grouping();
  private @Nullable Dictionary dictionary;

  /** By code of the coder: its slot plus one. All UNSEEN between batches. */
  private int[] slotsInBatch = {};

  /** By code of the dictionary: its slot plus one, UNSEEN or REMOVED. */
  private int[] slotsByCode = new int[1];

  private int[] codesBySlot = {};
  private int[] rowSlots = {};
  private int[] sought = {};
  private int[] found = {};

  KeyIndex(Schema input, List<Integer> keyColumns) {
    columns = keyColumns.stream().mapToInt(Integer::intValue).toArray();
    types = keyColumns.stream().map(input::type).toList();
    slots = new KeySlots(types);
    key = new Vector[columns.length];
  }

  int[] columns() {
    return columns;
  }

  KeySlots slots() {
    return slots;
  }

  /** Says whether it can, which takes keys of the same types. Neither index has any yet. */
  boolean shareSlotsOf(KeyIndex other) {
    if (types.equals(other.types)) {
      slots = other.slots;
    }
    return slots == other.slots;
  }

  private Vector[] keyOf(Batch rows) {
    for (int i = 0; i < key.length; i++) {
      key[i] = rows.column(columns[i]);
    }
    return key;
  }

  /** The key column, if it is the only one and its dictionary codes tell the keys apart. */
  private @Nullable TextVector codedColumn(Batch rows) {
    if (columns.length != 1
        || !(rows.column(columns[0]) instanceof TextVector text)
        || text.nulls != null) {
      return null;
    }
    if (text.dictionary != dictionary) {
      for (int i = 0; i < knownCodes.size(); i++) {
        slotsByCode[knownCodes.getInt(i)] = UNSEEN;
      }
      knownCodes.clear();
      dictionary = text.dictionary;
    }
    slotsByCode = IntArrays.grow(slotsByCode, text.dictionary.size());
    return text;
  }

  int slotOf(Batch rows, int row) {
    return slots.slotOf(keyOf(rows), row);
  }

  /** Fills {@code target} with the slot of each row. New keys get theirs in the rows' order. */
  void slotsOf(Batch rows, int[] target) {
    int size = rows.size();
    TextVector text = codedColumn(rows);
    if (columns.length == 0) {
      Arrays.fill(target, 0, size, size == 0 ? 0 : slotOf(rows, 0));
    } else if (text != null) {
      if (!translate(text.codes, size, slotsByCode, target)) {
        learn(rows, text.codes, slotsByCode, true);
        translate(text.codes, size, slotsByCode, target);
      }
    } else if (coder.encode(rows, columns)) {
      slotsInBatch = IntArrays.grow(slotsInBatch, coder.limit(), 0);
      int count = learn(rows, coder.codes(), slotsInBatch, false);
      translate(coder.codes(), size, slotsInBatch, target);
      for (int i = 0; i < count; i++) {
        slotsInBatch[coder.codes()[sought[i]]] = UNSEEN;
      }
    } else {
      for (int row = 0; row < size; row++) {
        target[row] = slotOf(rows, row);
      }
    }
  }

  /** Says whether every code was known. */
  private static boolean translate(int[] codes, int count, int[] known, int[] target) {
    int signs = 0;
    for (int i = 0; i < count; i++) {
      int slot = known[codes[i]] - 1;
      target[i] = slot;
      signs |= slot;
    }
    return signs >= 0;
  }

  /** Looks up the first row of each unknown code, and returns how many those are. */
  private int learn(Batch rows, int[] codes, int[] known, boolean lasting) {
    sought = IntArrays.grow(sought, Math.min(rows.size(), known.length), 0);
    int count = 0;
    for (int row = 0, size = rows.size(); row < size; row++) {
      if (known[codes[row]] <= UNSEEN) {
        claim(codes[row], known, lasting);
        sought[count++] = row;
      }
    }
    lookUp(rows, count, codes, known, lasting);
    return count;
  }

  private void claim(int code, int[] known, boolean lasting) {
    if (lasting && known[code] == UNSEEN) {
      knownCodes.add(code);
    }
    known[code] = Integer.MAX_VALUE;
  }

  private void lookUp(Batch rows, int count, int[] codes, int[] known, boolean lasting) {
    found = IntArrays.grow(found, count, 0);
    slots.slotsOf(keyOf(rows), sought, count, found);
    codesBySlot = IntArrays.grow(codesBySlot, lasting ? slots.limit() : 0);
    for (int i = 0; i < count; i++) {
      known[codes[sought[i]]] = found[i] + 1;
      if (lasting) {
        codesBySlot[found[i]] = codes[sought[i]];
      }
    }
  }

  /** Sorts a batch's rows by key. */
  void group(Batch rows, KeyRuns result) {
    TextVector text = codedColumn(rows);
    if (text == null) {
      groupBySlot(rows, result);
      return;
    }
    Grouping runs = Grouping.shared(rows, columns[0]);
    if (runs == null) {
      runs = grouping;
      runs.sort(text.codes, text.dictionary.size(), rows.size());
    }
    int[] runSlots = result.begin(runs);
    if (!translate(runs.codes, runs.count, slotsByCode, runSlots)) {
      sought = IntArrays.grow(sought, runs.count, 0);
      int count = 0;
      for (int run = 0; run < runs.count; run++) {
        if (runSlots[run] < 0) {
          claim(runs.codes[run], slotsByCode, true);
          sought[count++] = runs.firstRows[run];
        }
      }
      lookUp(rows, count, text.codes, slotsByCode, true);
      translate(runs.codes, runs.count, slotsByCode, runSlots);
    }
  }

  private void groupBySlot(Batch rows, KeyRuns result) {
    if (columns.length == 0) {
      grouping.putInOneRun(rows.size());
      Arrays.fill(result.begin(grouping), rows.size() == 0 ? 0 : slotOf(rows, 0));
      return;
    }
    rowSlots = IntArrays.grow(rowSlots, rows.size(), 0);
    slotsOf(rows, rowSlots);
    result.sortBySlot(rowSlots, slots.limit(), rows.size());
  }

  /** The slot has been removed from {@link #slots()}. */
  void forget(int slot) {
    if (slot < codesBySlot.length && slotsByCode[codesBySlot[slot]] == slot + 1) {
      slotsByCode[codesBySlot[slot]] = REMOVED;
    }
  }

  byte[] encode(int slot) {
    return writer.toBytes(
        out -> {
          for (int i = 0; i < types.size(); i++) {
            ValueCodec.write(out, types.get(i), slots.value(slot, i));
          }
        });
  }

  /** Adds the key that {@link #encode} wrote. */
  int decode(byte[] bytes) {
    return slotOf(valuesOf(bytes));
  }

  int slotOf(@Nullable Object[] values) {
    for (int i = 0; i < key.length; i++) {
      key[i] = Vector.forState(types.get(i), 1);
      key[i].set(0, values[i]);
    }
    return slots.slotOf(key, 0);
  }

  @Nullable Object[] valuesOf(byte[] bytes) {
    DataInput in = new DataInputStream(new FastByteArrayInputStream(bytes));
    @Nullable Object[] values = new Object[types.size()];
    try {
      for (int i = 0; i < values.length; i++) {
        values[i] = ValueCodec.read(in, types.get(i));
      }
    } catch (IOException e) {
      throw new TufaException(ErrorCode.DAMAGED_DATA, "A saved key is cut short.", e);
    }
    return values;
  }
}
