package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Identity;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.longs.LongLinkedOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** DISTINCT: shows a summary each value of its input once, in order of first sight. */
final class DistinctSummary implements Summary {
  private static final int ENTRY_BYTES = 80;

  private final Summary inner;
  private final DataType type;
  private final Vector[] oneRow;

  /** The values of a type that is stored as longs; otherwise null. */
  private final @Nullable LongSet seenLongs;

  /** The other values, each under a form whose {@code equals} is SQL's. */
  private final Map<Object, Object> seen = new LinkedHashMap<>();

  DistinctSummary(Summary inner, DataType type) {
    this.inner = inner;
    this.type = type;
    seenLongs = type.storage() == DataType.Storage.LONG ? new LongLinkedOpenHashSet(2) : null;
    oneRow = new Vector[] {Vector.forState(type, 1)};
  }

  @Override
  public void add(Vector[] inputs, int from, int to) {
    for (int row = from; row < to; row++) {
      if (seenLongs == null
          || inputs[0].isNull(row)
          || !seenLongs.contains(((LongVector) inputs[0]).values[row])) {
        add(inputs[0].get(row));
      }
    }
  }

  private void add(@Nullable Object value) {
    if (value != null
        && (seenLongs != null
            ? seenLongs.add(((Long) value).longValue())
            : seen.putIfAbsent(Identity.of(value), value) == null)) {
      oneRow[0].set(0, value);
      inner.add(oneRow, 0, 1);
    }
  }

  Set<?> identities() {
    return seenLongs != null ? seenLongs : seen.keySet();
  }

  private Collection<?> values() {
    return seenLongs != null ? seenLongs : seen.values();
  }

  @Override
  public void merge(Summary later) {
    ((DistinctSummary) later).values().forEach(this::add);
  }

  @Override
  public void clear() {
    identities().clear();
    inner.clear();
  }

  @Override
  public void report(Vector[] results, int at) {
    inner.report(results, at);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeInt(values().size());
    for (Object value : values()) {
      ValueCodec.write(out, type, value);
    }
  }

  @Override
  public void read(DataInput in) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      add(ValueCodec.read(in, type));
    }
  }

  @Override
  public long memoryBytes() {
    return (values().size() + 2L) * ENTRY_BYTES + inner.memoryBytes();
  }
}
