package dev.tufa.streaming.batch;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Collects rows into batches that never change afterwards. Values are in their stored form (see
 * {@link DataType.Kind}); every column of a row is set before {@link #endRow()}. Not thread-safe.
 *
 * <p>Successive batches share a dictionary per text column until it grows large, so a key is hashed
 * to the same code without being stored again, and free text does not pile up.
 */
public final class BatchBuilder {
  private static final long DICTIONARY_BYTES = 16 << 20;
  private static final int FIRST_CAPACITY = 2;

  private final Schema schema;
  private Vector[] columns;
  private int capacity = FIRST_CAPACITY;
  private int size;

  public BatchBuilder(Schema schema) {
    this.schema = schema;
    columns = new Vector[schema.size()];
    Arrays.setAll(columns, i -> Vector.of(schema.type(i), FIRST_CAPACITY));
  }

  public Schema schema() {
    return schema;
  }

  /** The rows ended since the last {@link #build()}. */
  public int size() {
    return size;
  }

  /** An estimate, in constant time. */
  public long memoryBytes() {
    return Arrays.stream(columns).mapToLong(column -> Footprint.of(column, size)).sum();
  }

  public boolean isFull() {
    return size >= Batch.PREFERRED_ROWS;
  }

  public void setLong(int column, long value) {
    ((LongVector) columns[column]).values[size] = value;
  }

  public void setDouble(int column, double value) {
    ((DoubleVector) columns[column]).values[size] = value;
  }

  public void setText(int column, String value) {
    TextVector vector = (TextVector) columns[column];
    vector.codes[size] = vector.dictionary.intern(value);
  }

  public void set(int column, @Nullable Object value) {
    columns[column].set(size, value);
  }

  public void endRow() {
    endRowsAt(size + 1);
  }

  /** For a writer that fills the arrays itself. They are replaced when rows are ended or built. */
  public Vector column(int index) {
    return columns[index];
  }

  /** The rows that the arrays have room for, which are always more than {@link #size()}. */
  public int capacity() {
    return capacity;
  }

  /** Ends the rows that were written to the arrays, up to {@code end}. */
  public void endRowsAt(int end) {
    size = end;
    if (size == capacity) {
      grow(size + 1);
    }
  }

  /** Forgets what was set since the last row ended. */
  public void abandonRow() {
    for (Vector column : columns) {
      if (column.nulls != null) {
        column.nulls[size] = false;
      }
    }
  }

  public void addRow(@Nullable Object... values) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].set(size, values[i]);
    }
    endRow();
  }

  /** Adds rows {@code from} up to {@code to} of a batch whose first columns are the schema's. */
  public void addRows(Batch rows, int from, int to) {
    if (size + to - from >= capacity) {
      grow(size + to - from + 1);
    }
    for (int i = 0; i < columns.length; i++) {
      columns[i].copy(rows.column(i), from, size, to - from);
    }
    size += to - from;
  }

  private void grow(int needed) {
    // One spare row lets a full batch end without growing again.
    int next = capacity * 4;
    capacity =
        Math.max(
            needed,
            needed > Batch.PREFERRED_ROWS ? next / 2 : Math.min(next, Batch.PREFERRED_ROWS + 1));
    for (Vector column : columns) {
      column.ensureCapacity(capacity);
    }
  }

  /** The rows so far. The builder starts afresh. */
  public Batch build() {
    Batch built = new Batch(columns, size);
    capacity = Math.min(size, Batch.PREFERRED_ROWS) + 1;
    size = 0;
    columns = new Vector[columns.length];
    for (int i = 0; i < columns.length; i++) {
      columns[i] =
          built.column(i) instanceof TextVector text
              ? new TextVector(new int[capacity], nextDictionary(text.dictionary))
              : Vector.of(schema.type(i), capacity);
    }
    return built;
  }

  private static Dictionary nextDictionary(Dictionary current) {
    if (current.memoryBytes() < DICTIONARY_BYTES) {
      return current;
    }
    current.seal();
    return new Dictionary();
  }
}
