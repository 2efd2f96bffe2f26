package dev.tufa.streaming.batch;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What an appender does: takes values one by one, and hands on each batch when it is full. A value
 * that its column cannot hold is an error that drops the row it is in. Not thread-safe.
 */
public final class RowFiller {
  private final Consumer<Batch> target;
  private final Schema schema;
  private final BatchBuilder rows;

  private final int width;

  // By column, the builder's array if values go into it as they come. One more entry ends the row.
  private final long[][] longs;
  private final double[][] doubles;
  private final int[][] codes;
  private final Dictionary[] dictionaries;

  /** The builder hears of the rows only when this one is reached, or at a flush. */
  private int rowLimit;

  private int row;
  private int column;

  /** If {@code target} throws a TufaException, the rows are kept for the next flush. */
  public RowFiller(Schema schema, Consumer<Batch> target) {
    this.target = target;
    this.schema = schema;
    rows = new BatchBuilder(schema);
    width = schema.size();
    longs = new long[width + 1][];
    doubles = new double[width + 1][];
    codes = new int[width + 1][];
    dictionaries = new Dictionary[width];
    followBuilder();
  }

  private void followBuilder() {
    row = rows.size();
    rowLimit = Math.min(rows.capacity(), Math.max(row + 1, Batch.PREFERRED_ROWS));
    for (int i = 0; i < width; i++) {
      DataType type = schema.type(i);
      if (type.equals(DataType.BIGINT) || type.equals(DataType.TIMESTAMP)) {
        longs[i] = ((LongVector) rows.column(i)).values;
      } else if (type.equals(DataType.DOUBLE)) {
        doubles[i] = ((DoubleVector) rows.column(i)).values;
      } else if (type.equals(DataType.VARCHAR)) {
        codes[i] = ((TextVector) rows.column(i)).codes;
        dictionaries[i] = ((TextVector) rows.column(i)).dictionary;
      }
    }
  }

  /** Sets the row's next column to a number, or to a time in milliseconds since 1970. */
  public void append(long value) {
    long[] values = longs[column];
    if (values == null) {
      convert(value);
      return;
    }
    values[row] = value;
    column++;
  }

  private void convert(long value) {
    if (column < width
        && schema.type(column).kind() == DataType.Kind.INTEGER
        && (int) value == value) {
      ((LongVector) rows.column(column++)).values[row] = value;
      return;
    }
    if (doubles[column] != null) {
      append((double) value);
    } else {
      append((Object) value);
    }
  }

  public void append(double value) {
    double[] values = doubles[column];
    if (values == null) {
      append((Object) value);
      return;
    }
    values[row] = value;
    column++;
  }

  public void append(@Nullable String value) {
    int[] values = codes[column];
    if (value == null || values == null) {
      append((Object) value);
      return;
    }
    values[row] = dictionaries[column++].intern(value);
  }

  /** Sets the row's next column to null, or to any value that {@link Values#store} takes. */
  public void append(@Nullable Object value) {
    if (column == schema.size()) {
      throw abandon("The row has more than the stream's " + schema.size() + " columns.");
    }
    Column declared = schema.column(column);
    if (value == null && !declared.nullable()) {
      throw abandon("The column " + declared.name() + " cannot be NULL.");
    }
    try {
      rows.column(column).set(row, Values.store(declared.type(), value));
    } catch (TufaException e) {
      throw abandon("Column " + declared.name() + ": " + e.getMessage());
    }
    column++;
  }

  public void endRow() {
    if (column != width) {
      throw wrongWidth();
    }
    column = 0;
    if (++row == rowLimit) {
      makeRoom();
    }
  }

  private void makeRoom() {
    rows.endRowsAt(row);
    followBuilder();
    if (rows.isFull()) {
      flush();
    }
  }

  public void appendRow(@Nullable Object... values) {
    for (Object value : values) {
      append(value);
    }
    endRow();
  }

  /** Appends the rows of equally long arrays, one for each column. The arrays are copied. */
  public void appendColumns(Object... arrays) {
    int length = arrays.length == 0 ? 0 : java.lang.reflect.Array.getLength(arrays[0]);
    if (!Arrays.stream(arrays)
        .allMatch(array -> java.lang.reflect.Array.getLength(array) == length)) {
      throw abandon("The arrays differ in length.");
    }
    for (int row = 0; row < length; row++) {
      for (Object array : arrays) {
        if (array instanceof long[] longs) {
          append(longs[row]);
        } else if (array instanceof double[] doubles) {
          append(doubles[row]);
        } else if (array instanceof String[] strings) {
          append(strings[row]);
        } else {
          append(java.lang.reflect.Array.get(array, row));
        }
      }
      endRow();
    }
  }

  private TufaException wrongWidth() {
    return abandon("The row has " + column + " values, but the stream has " + width + " columns.");
  }

  private TufaException abandon(String message) {
    rows.endRowsAt(row);
    rows.abandonRow();
    column = 0;
    return new TufaException(ErrorCode.INVALID_VALUE, message);
  }

  /** Hands on the rows so far. */
  public void flush() {
    if (column != 0) {
      throw abandon("The last row was not ended. Call endRow().");
    }
    if (row > 0) {
      rows.endRowsAt(row);
      Batch batch = rows.build();
      try {
        target.accept(batch);
      } catch (TufaException e) {
        rows.addRows(batch, 0, batch.size()); // For another try, as when the disk was full.
        throw e;
      } finally {
        followBuilder();
      }
    }
  }

  /** Flushes, and then complains of a row that was not ended. */
  public void finish() {
    boolean unfinished = column != 0;
    TufaException complaint =
        abandon("The last row was not ended, and is left out. Call endRow().");
    flush();
    if (unfinished) {
      throw complaint;
    }
  }
}
