package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;

/**
 * The values of the rows that wait at a gate or a join, for all its keys. Rows are known by their
 * places. Whole batches are added at the end, which is far cheaper than picking out those that will
 * wait, and the rows that have left are swept away once they are the majority.
 */
public final class RowPool {
  private static final int TEXT_OR_OBJECT_BYTES = 56;
  private static final int SLACK = 1024;
  private static final int KEPT_PLACES = 16 * Batch.PREFERRED_ROWS;

  Links links = new Links();

  private final Schema schema;
  private final Vector[] columns;
  private final Vector[] spare;
  private final Recoder[] recoders;
  private final IntArrayList survivors = new IntArrayList();
  private final long rowBytes;
  private Links spareLinks = new Links();
  private int size;

  public RowPool(Schema schema) {
    this.schema = schema;
    columns = blank(schema);
    spare = blank(schema);
    recoders = new Recoder[columns.length];
    Arrays.setAll(recoders, i -> new Recoder());
    rowBytes =
        schema.columns().stream()
            .mapToLong(
                column ->
                    switch (column.type().storage()) {
                      case LONG, DOUBLE -> Long.BYTES;
                      case TEXT, OBJECT -> TEXT_OR_OBJECT_BYTES;
                    })
            .sum();
  }

  static Vector[] blank(Schema schema) {
    return schema.columns().stream().map(c -> Vector.of(c.type(), 0)).toArray(Vector[]::new);
  }

  public long rowBytes() {
    return rowBytes;
  }

  /** The place that the next row added will have. */
  public int size() {
    return size;
  }

  public void add(Batch rows) {
    for (int i = 0; i < columns.length; i++) {
      if (rows.column(i) instanceof TextVector text && text.nulls == null) {
        recoders[i].append(text, rows.size(), (TextVector) columns[i], size);
      } else {
        columns[i].copy(rows.column(i), 0, size, rows.size());
      }
    }
    size += rows.size();
  }

  /** Every row, by its place. It is lent until the next change. */
  public Batch all() {
    return new Batch(columns, size);
  }

  /** Returns the columns. One that is not read has the wrong rows. */
  Vector[] gather(int[] places, int count, Vector[] targets, IntPredicate isRead) {
    Vector[] result = columns.clone();
    for (int i = 0; i < columns.length; i++) {
      if (isRead.test(i)) {
        targets[i].gather(columns[i], places, count);
        result[i] = targets[i];
      }
    }
    return result;
  }

  /**
   * Sweeps, if that is due.
   *
   * @param stateBytes what the keys say that they hold, which bounds their rows
   * @param holders applies a function to each place that is in use, and keeps the result instead.
   *     It is also given the links as they were.
   */
  void sweep(int keyCount, long stateBytes, BiConsumer<IntUnaryOperator, Links> holders) {
    if (size <= SLACK
        || size <= 2 * Math.min(survivors.size(), stateBytes / rowBytes) + 2L * keyCount + SLACK) {
      return;
    }
    survivors.clear();
    Links old = links;
    links = spareLinks;
    spareLinks = old;
    holders.accept(
        place -> {
          survivors.add(place);
          return survivors.size() - 1;
        },
        old);
    size = survivors.size();
    boolean isOversized = columns[0].capacity() > 4L * size + KEPT_PLACES;
    for (int i = 0; i < columns.length; i++) {
      spare[i].gather(columns[i], survivors.elements(), size);
      if (isOversized) {
        columns[i] = columns[i].blank();
      } else if (columns[i] instanceof TextVector text
          && text.dictionary.size() > 2L * size + keyCount + SLACK) {
        columns[i] = text.blank();
      }
      if (!hasNull(spare[i])) {
        spare[i].nulls = null;
      }
      columns[i].nulls = null;
      columns[i].copy(spare[i], 0, 0, size);
      spare[i] = isOversized ? spare[i].blank() : spare[i];
    }
    if (isOversized) {
      spareLinks = new Links();
      survivors.trim();
    }
  }

  /** The same for holders that have no links, and know how many rows they have. */
  public void sweep(int keyCount, long rowsHeld, Consumer<IntUnaryOperator> holders) {
    sweep(keyCount, rowsHeld * rowBytes, (move, old) -> holders.accept(move));
  }

  private boolean hasNull(Vector column) {
    boolean[] nulls = column.nulls;
    return nulls != null && Arrays.mismatch(nulls, 0, size, new boolean[size], 0, size) >= 0;
  }

  public void write(DataOutput out, int place) throws IOException {
    for (int i = 0; i < columns.length; i++) {
      ValueCodec.write(out, schema.type(i), columns[i].get(place));
    }
  }

  /** Takes in what {@link #write} wrote, and returns its place. */
  public int read(DataInput in) throws IOException {
    for (int i = 0; i < columns.length; i++) {
      columns[i].ensureCapacity(size + 1);
      columns[i].set(size, ValueCodec.read(in, schema.type(i)));
    }
    return size++;
  }
}
