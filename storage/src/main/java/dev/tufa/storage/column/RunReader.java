package dev.tufa.storage.column;

import dev.tufa.storage.disk.Records;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.function.Sortable;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Decodes what {@link ChunkEncoder} wrote, one run at a time. Not thread-safe. */
final class RunReader {
  /** Reading on over a gap of up to so many bytes costs less than reading again. */
  private static final int MAX_GAP = 2 * Pages.PAGE;

  private static final int MAX_READ = 64 * Pages.PAGE;

  /** Whole numbers, or codes of text. */
  final long[] numbers = new long[Arrangement.MAX_RUN];

  final double[] reals = new double[Arrangement.MAX_RUN];
  final @Nullable Object[] objects = new Object[Arrangement.MAX_RUN];

  /** 1 where the row is NULL. It is set only if the run {@link #hasNulls}. */
  final long[] nulls = new long[Arrangement.MAX_RUN];

  boolean hasNulls;

  private final Input in = new Input(ByteArrays.EMPTY_ARRAY);

  /** Where the input's first byte, and the end of what it holds, lie in the chunk. */
  private long origin;

  private long end;
  private boolean holdsDoubles;

  /** Comes before each walk over a chunk's runs. */
  void begin() {
    end = -1;
  }

  /** Decodes the run {@code runs[at]}, and returns its number of rows. The runs must ascend. */
  int read(StoredColumn column, RunIndex index, int[] starts, int[] runs, int at) {
    int run = runs[at];
    int count = starts[run + 1] - starts[run];
    holdsDoubles = column.type.storage() == DataType.Storage.DOUBLE;
    hasNulls = index.nulls[run] > 0;
    if (index.nulls[run] == count) {
      Arrays.fill(nulls, 0, count, 1);
      Arrays.fill(numbers, 0, count, 0);
      return count;
    } else if (index.isConstant(run) && column.holdsNumbers()) {
      Arrays.fill(numbers, 0, count, index.minima[run]);
      return count;
    }
    seek(column, index, runs, at);
    if (hasNulls) {
      LongCodec.read(in, count, nulls);
    }
    switch (column.type.storage()) {
      case LONG, TEXT -> LongCodec.read(in, count, numbers);
      case DOUBLE -> DoubleCodec.read(in, count, reals, numbers);
      case OBJECT -> readObjects(column.type, count);
    }
    return count;
  }

  /** The run just read, in the form that its statistics have. */
  long[] ordinals(int count) {
    for (int i = 0; holdsDoubles && i < count; i++) {
      numbers[i] = Sortable.encode(reals[i]);
    }
    return numbers;
  }

  /** Of a run of row numbers, the step by which each rises over the last, if it is one; or 0. */
  int stepOf(StoredColumn column, RunIndex index, int[] runs, int at) {
    seek(column, index, runs, at);
    return (int) Math.max(0, LongCodec.fixedStep(in));
  }

  private void seek(StoredColumn column, RunIndex index, int[] runs, int at) {
    if (index.starts[runs[at] + 1] > end) {
      fetch(column, index, runs, at);
    }
    in.at = (int) (index.starts[runs[at]] - origin);
  }

  private void fetch(StoredColumn column, RunIndex index, int[] runs, int at) {
    int from = index.starts[runs[at]];
    int to = index.starts[runs[at] + 1];
    for (int i = at + 1;
        i < runs.length && index.starts[runs[i]] - to <= MAX_GAP && to - from < MAX_READ;
        i++) {
      to = index.starts[runs[i] + 1];
    }
    long position = column.chunk.values().position();
    end = column.pages.read(position + from, to - from, in) - position;
    origin = (long) from - in.at;
  }

  private void readObjects(DataType type, int count) {
    Records.parse(
        in.compressed().bytes,
        data -> {
          for (int i = 0; i < count; i++) {
            Object value = ValueCodec.read(data, type);
            objects[i] = value == null && i > 0 ? objects[i - 1] : value;
          }
          return objects;
        });
  }
}
