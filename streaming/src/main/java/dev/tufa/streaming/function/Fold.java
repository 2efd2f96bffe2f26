package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A summary that is one boxed value: the rows' values, NULL aside, joined by an associative rule.
 */
class Fold implements Summary {
  private final DataType type;
  private final BinaryOperator<Object> rule;
  private @Nullable Object value;

  Fold(DataType type, BinaryOperator<Object> rule) {
    this.type = type;
    this.rule = rule;
  }

  @SuppressWarnings("ReferenceEquality")
  private void add(@Nullable Object next) {
    Object joined = next == null || value == null ? next : rule.apply(value, next);
    // Storing a reference costs more than comparing it.
    if (joined != null && joined != value) {
      value = joined;
    }
  }

  @Override
  public void add(Vector[] inputs, int from, int to) {
    for (int row = from; row < to; row++) {
      add(inputs[0].get(row));
    }
  }

  @Override
  public void addEach(Summary[] targets, int[] slots, Vector[] inputs, int from, int to) {
    for (int row = from; row < to; row++) {
      ((Fold) targets[slots[row]]).add(inputs[0].get(row));
    }
  }

  @Override
  public void merge(Summary later) {
    add(((Fold) later).value);
  }

  @Override
  public void clear() {
    value = null;
  }

  @Override
  public void report(Vector[] results, int at) {
    results[0].set(at, value);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    ValueCodec.write(out, type, value);
  }

  @Override
  public void read(DataInput in) throws IOException {
    value = ValueCodec.read(in, type);
  }

  @Override
  public long memoryBytes() {
    return 72;
  }
}
