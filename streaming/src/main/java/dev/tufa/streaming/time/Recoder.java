package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.TextVector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Copies text to another dictionary, and remembers its codes for as long as both stay the same. */
final class Recoder {
  private @Nullable Dictionary source;
  private @Nullable Dictionary target;

  /** By code of the source; 0 where it is not known. */
  private int[] codes = {};

  /** None of the rows is NULL. */
  void append(TextVector from, int count, TextVector to, int at) {
    if (from.dictionary != source || to.dictionary != target) {
      if (from.dictionary.size() > count) {
        to.copy(from, 0, at, count);
        return;
      }
      source = from.dictionary;
      target = to.dictionary;
      codes = new int[source.size()];
    }
    codes = IntArrays.grow(codes, from.dictionary.size());
    to.ensureCapacity(at + count);
    if (to.nulls != null) {
      Arrays.fill(to.nulls, at, at + count, false);
    }
    int row = 0;
    while ((row = copyKnown(from.codes, row, count, to.codes, at)) < count) {
      int code = to.dictionary.intern(from.text(row));
      codes[from.codes[row]] = code;
      to.codes[at + row++] = code;
    }
  }

  /** Returns the first row whose code is not known, or {@code to}. */
  private int copyKnown(int[] given, int from, int to, int[] made, int at) {
    int[] known = codes;
    for (int row = from; row < to; row++) {
      int code = known[given[row]];
      if (code == 0) {
        return row;
      }
      made[at + row] = code;
    }
    return to;
  }
}
