package dev.tufa.streaming.join;

import static dev.tufa.streaming.join.LongIndex.NONE;
import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Identity;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.longs.LongArrays;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds the first row that has each value of one key column. Not thread-safe. */
final class ColumnIndex {
  private static final int UNSEEN = -2;

  private final @Nullable LongIndex numbers;
  private final Object2IntOpenHashMap<Object> objects = new Object2IntOpenHashMap<>(0);
  private int firstNull = NONE;
  private long[] bits = {};
  private @Nullable Dictionary dictionary;

  /** By code of that dictionary, the first row, or UNSEEN. */
  private int[] firstByCode = {};

  /** Sets {@code firsts} to the first row with each row's value, or NONE if it matches nothing. */
  ColumnIndex(Vector column, int size, boolean asInGroups, int[] firsts) {
    objects.defaultReturnValue(NONE);
    for (int row = 0; row < size; row++) {
      boolean isNaN = column instanceof DoubleVector doubles && Double.isNaN(doubles.values[row]);
      firsts[row] = column.isNull(row) || (isNaN && !asInGroups) ? NONE : row;
      if (asInGroups && firstNull == NONE && column.isNull(row)) {
        firstNull = row;
      }
    }
    numbers = isNumber(column) ? new LongIndex(longsOf(column, size), size, firsts) : null;
    if (column instanceof TextVector text && remembers(text.dictionary, size)) {
      addByCode(text, size, firsts);
    } else if (numbers == null) {
      for (int row = 0; row < size; row++) {
        firsts[row] = firsts[row] == NONE ? NONE : add(column, row);
      }
    }
    bits = LongArrays.EMPTY_ARRAY;
    answerNulls(column, size, firsts);
  }

  private int add(Vector column, int row) {
    int earlier = objects.putIfAbsent(Identity.of(requireNonNull(column.get(row))), row);
    return earlier == NONE ? row : earlier;
  }

  private void addByCode(TextVector text, int size, int[] firsts) {
    for (int row = 0; row < size; row++) {
      if (firsts[row] != NONE) {
        int code = text.codes[row];
        if (firstByCode[code] == UNSEEN) {
          firstByCode[code] = add(text, row);
        }
        firsts[row] = firstByCode[code];
      }
    }
  }

  private static boolean isNumber(Vector column) {
    return column instanceof LongVector || column instanceof DoubleVector;
  }

  private long[] longsOf(Vector column, int size) {
    if (column instanceof LongVector longs) {
      return longs.values;
    }
    double[] values = ((DoubleVector) column).values;
    bits = LongArrays.grow(bits, size, 0);
    for (int row = 0; row < size; row++) {
      // Zero is one value, whatever its sign.
      bits[row] = Double.doubleToLongBits(values[row] + 0.0);
    }
    return bits;
  }

  void find(Vector column, int size, int[] firsts) {
    if (numbers != null) {
      numbers.find(longsOf(column, size), size, firsts);
    } else if (column instanceof TextVector text && remembers(text.dictionary, size)) {
      findByCode(text, size, firsts);
    } else {
      for (int row = 0; row < size; row++) {
        Object value = column.get(row);
        firsts[row] = value == null ? NONE : objects.getInt(Identity.of(value));
      }
    }
    answerNulls(column, size, firsts);
  }

  /** A few rows do not pay for a table as long as a large dictionary. */
  private boolean remembers(Dictionary other, int rows) {
    if (other != dictionary) {
      if (other.size() > 64L * rows) {
        return false;
      }
      dictionary = other;
      firstByCode = new int[] {NONE};
    }
    int known = firstByCode.length;
    if (known < other.size()) {
      firstByCode = Arrays.copyOf(firstByCode, Math.max(other.size(), known + known / 2));
      Arrays.fill(firstByCode, known, firstByCode.length, UNSEEN);
    }
    return true;
  }

  private void findByCode(TextVector text, int size, int[] firsts) {
    int[] codes = text.codes;
    int[] known = firstByCode;
    for (int row = 0; row < size; row++) {
      int first = known[codes[row]];
      if (first == UNSEEN) {
        first = objects.getInt(text.text(row));
        known[codes[row]] = first;
      }
      firsts[row] = first;
    }
  }

  private void answerNulls(Vector column, int size, int[] firsts) {
    boolean[] nulls = column.nulls;
    for (int row = 0; nulls != null && row < size; row++) {
      firsts[row] = nulls[row] ? firstNull : firsts[row];
    }
  }

  long memoryBytes() {
    return numbers != null ? numbers.memoryBytes() : 24L * objects.size();
  }
}
