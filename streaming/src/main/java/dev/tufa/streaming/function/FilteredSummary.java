package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** FILTER: shows a summary only the rows for which one of the inputs is true. */
record FilteredSummary(Summary inner, int input) implements Summary {
  @Override
  public void add(Vector[] inputs, int from, int to) {
    LongVector filter = (LongVector) inputs[input];
    int start = from;
    for (int row = from; row <= to; row++) {
      if (row == to || filter.values[row] == 0 || filter.isNull(row)) {
        if (start < row) {
          inner.add(inputs, start, row);
        }
        start = row + 1;
      }
    }
  }

  @Override
  public void merge(Summary later) {
    inner.merge(((FilteredSummary) later).inner);
  }

  @Override
  public void clear() {
    inner.clear();
  }

  @Override
  public void report(Vector[] results, int at) {
    inner.report(results, at);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    inner.write(out);
  }

  @Override
  public void read(DataInput in) throws IOException {
    inner.read(in);
  }

  @Override
  public long memoryBytes() {
    return 16 + inner.memoryBytes();
  }
}
