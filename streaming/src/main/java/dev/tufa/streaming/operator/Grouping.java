package dev.tufa.streaming.operator;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Findings;
import dev.tufa.streaming.batch.TextVector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import org.jspecify.annotations.Nullable;

/** Rows sorted by their codes, in O(rows). The runs are in order of first appearance. */
final class Grouping {
  private static final int SORTED_FROM_ROWS = 256;

  int count;

  /** By row, its position. */
  int[] positions = {};

  /** By run: its code, first and last row, and first position. One more start ends the last run. */
  int[] codes = {};

  int[] firstRows = {};
  int[] lastRows = {};
  int[] starts = new int[1];

  private int[] order = {};
  private boolean hasOrder;

  /** By code, first its number of rows and then its next position. All zero between sorts. */
  private int[] cursors = {};

  /** The grouping of a text column without NULLs that all its readers share, if they do. */
  static @Nullable Grouping shared(Batch rows, int column) {
    return Findings.about(
        rows,
        column,
        Grouping.class,
        () -> {
          Grouping grouping = new Grouping();
          TextVector text = rows.texts(column);
          grouping.sort(text.codes, text.dictionary.size(), rows.size());
          grouping.order();
          grouping.cursors = IntArrays.EMPTY_ARRAY;
          return grouping;
        });
  }

  void sort(int[] rowCodes, int codeLimit, int size) {
    reserve(size, Math.min(size, codeLimit));
    cursors = IntArrays.grow(cursors, codeLimit, 0);
    if (size >= SORTED_FROM_ROWS && isSorted(rowCodes, size)) {
      return;
    }
    int[] next = cursors;
    int[] runCodes = codes;
    int runs = 0;
    for (int row = 0; row < size; row++) {
      int code = rowCodes[row];
      if (next[code]++ == 0) {
        firstRows[runs] = row;
        runCodes[runs++] = code;
      }
    }
    for (int run = 0; run < runs; run++) {
      starts[run + 1] = starts[run] + next[runCodes[run]];
      next[runCodes[run]] = starts[run];
    }
    int[] positionOf = positions;
    for (int row = 0; row < size; row++) {
      positionOf[row] = next[rowCodes[row]]++;
    }
    // Each run's last row is soon met from the end, and its cursor is cleared on the way.
    for (int run = 0; run < runs; run++) {
      next[runCodes[run]] = run + 1;
    }
    for (int row = size - 1, left = runs; left > 0; row--) {
      int run = next[rowCodes[row]];
      if (run > 0) {
        lastRows[run - 1] = row;
        next[rowCodes[row]] = 0;
        left--;
      }
    }
    count = runs;
  }

  /** Notes the runs, if each code's rows lie together already, as they do in a column file. */
  private boolean isSorted(int[] rowCodes, int size) {
    int runs = 0;
    int row = 0;
    // Short runs are soon given up, since the sort takes them as well.
    while (row < size && cursors[rowCodes[row]] == 0 && runs <= SORTED_FROM_ROWS / 8 + row / 4) {
      int code = rowCodes[row];
      cursors[code] = 1;
      codes[runs] = code;
      firstRows[runs] = row;
      while (row < size && rowCodes[row] == code) {
        row++;
      }
      lastRows[runs++] = row - 1;
      starts[runs] = row;
    }
    for (int run = 0; run < runs; run++) {
      cursors[codes[run]] = 0;
    }
    if (row < size) {
      return false;
    }
    for (int position = 0; position < size; position++) {
      positions[position] = position;
    }
    count = runs;
    return true;
  }

  void putInOneRun(int size) {
    reserve(size, 1);
    count = Math.min(size, 1);
    for (int row = 0; row < size; row++) {
      positions[row] = row;
    }
    starts[1] = size;
    lastRows[0] = size - 1;
  }

  private void reserve(int size, int runs) {
    hasOrder = false;
    lastRows = IntArrays.grow(lastRows, runs, 0);
    firstRows = IntArrays.grow(firstRows, runs, 0);
    positions = IntArrays.grow(positions, size, 0);
    codes = IntArrays.grow(codes, runs, 0);
    starts = IntArrays.grow(starts, runs + 1, 0);
  }

  /** By position, the row. Few need it, and it is a third of the work. */
  int[] order() {
    if (!hasOrder) {
      order = IntArrays.grow(order, starts[count], 0);
      for (int row = 0; row < starts[count]; row++) {
        order[positions[row]] = row;
      }
      hasOrder = true;
    }
    return order;
  }
}
