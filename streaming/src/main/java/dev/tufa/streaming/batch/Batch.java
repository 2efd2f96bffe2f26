package dev.tufa.streaming.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Rows, held as one vector per column.
 *
 * <p>A batch from the log or a {@link BatchBuilder} never changes. One that an operator returns is
 * lent: it is valid until that operator's next call, so whoever keeps it takes a {@link #copy()}.
 */
public final class Batch {
  /** The most rows that a log hands out at once. An operator may return more. */
  public static final int PREFERRED_ROWS = 32_768;

  private final Vector[] columns;
  private final int size;
  private final int @Nullable [] causes;

  public Batch(Vector[] columns, int size) {
    this(columns, size, null);
  }

  /** See {@link #cause(int)}. Null {@code causes} mean that each row is its own. */
  public Batch(Vector[] columns, int size, int @Nullable [] causes) {
    this.columns = columns;
    this.size = size;
    this.causes = causes;
  }

  public static Batch empty(Schema schema) {
    return new Batch(
        schema.columns().stream().map(c -> Vector.of(c.type(), 0)).toArray(Vector[]::new), 0);
  }

  public int size() {
    return size;
  }

  public int width() {
    return columns.length;
  }

  public Vector column(int index) {
    return columns[index];
  }

  /** The array itself, which must stay as it is. */
  public Vector[] columns() {
    return columns;
  }

  public LongVector longs(int index) {
    return (LongVector) columns[index];
  }

  public DoubleVector doubles(int index) {
    return (DoubleVector) columns[index];
  }

  public TextVector texts(int index) {
    return (TextVector) columns[index];
  }

  /**
   * The position, in the pipeline's current input batch, of the row whose arrival gave rise to this
   * one. Causes never fall within a batch, and order the arms of a union however input is batched.
   */
  public int cause(int row) {
    return causes == null ? row : causes[row];
  }

  void causesOf(int[] rows, int count, int[] target) {
    if (causes == null) {
      System.arraycopy(rows, 0, target, 0, count);
      return;
    }
    for (int i = 0; i < count; i++) {
      target[i] = causes[rows[i]];
    }
  }

  /** The same rows with other columns. */
  public Batch withColumns(Vector[] others) {
    return new Batch(others, size, causes);
  }

  /** The same rows with more columns at the end. */
  public Batch plus(Vector... more) {
    Vector[] all = Arrays.copyOf(columns, columns.length + more.length);
    System.arraycopy(more, 0, all, columns.length, more.length);
    return withColumns(all);
  }

  /** The first {@code count} rows, sharing this batch's vectors. */
  public Batch head(int count) {
    return new Batch(columns, count, causes);
  }

  /** One row's stored values, boxed. */
  public @Nullable Object[] row(int row) {
    @Nullable Object[] values = new Object[columns.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = columns[i].get(row);
    }
    return values;
  }

  public Batch copy() {
    return copy(0, size);
  }

  /** A copy to be kept, to whose text columns nothing can be added. */
  public Batch sealedCopy() {
    Vector[] copies = new Vector[columns.length];
    Arrays.setAll(
        copies,
        i ->
            columns[i] instanceof TextVector text
                ? text.compact(size)
                : copyOf(columns[i], 0, size));
    return new Batch(copies, size);
  }

  private static Vector copyOf(Vector column, int from, int to) {
    Vector copy = column.blank();
    copy.copy(column, from, 0, to - from);
    return copy;
  }

  /** Rows {@code from} up to {@code to} in arrays of their own, without causes. */
  public Batch copy(int from, int to) {
    Vector[] copies = new Vector[columns.length];
    Arrays.setAll(copies, i -> copyOf(columns[i], from, to));
    return new Batch(copies, to - from);
  }
}
