package dev.tufa.jdbc.value;

import dev.tufa.jdbc.backend.Errors;
import dev.tufa.jdbc.backend.Signature;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers a statement's parameters into batches. A value stays until it is set again. */
public final class ParameterRows {
  private static final Object UNSET = new Object();
  private static final Object IN_LONGS = new Object();
  private static final Object IN_DOUBLES = new Object();

  private final Signature signature;
  private final DataType[] types;
  private final long[] longs;
  private final double[] doubles;

  /** A stored value, or one of the markers above. */
  private final @Nullable Object[] current;

  private final List<Batch> full = new ArrayList<>();
  private final BatchBuilder single;
  private final BatchBuilder batched;

  public ParameterRows(Signature signature) {
    this.signature = signature;
    types = signature.parameters().columns().stream().map(Column::type).toArray(DataType[]::new);
    longs = new long[types.length];
    doubles = new double[types.length];
    current = new Object[types.length];
    single = new BatchBuilder(signature.parameters());
    batched = new BatchBuilder(signature.parameters());
    clear();
  }

  /** The type of a parameter. They count from 1. */
  private DataType type(int position) throws SQLException {
    if (position < 1 || position > types.length) {
      throw ColumnsMetaData.noSuchPosition("parameter", position, types.length);
    }
    return types[position - 1];
  }

  public void setLong(int position, long value, JdbcValues values) throws SQLException {
    DataType type = type(position);
    switch (type.kind()) {
      case BIGINT -> putLong(position, value);
      case TIMESTAMP -> putLong(position, Values.truncate(type, value));
      case DOUBLE -> setDouble(position, (double) value, values);
      default -> {
        if (type.kind() == DataType.Kind.INTEGER && value == (int) value) {
          putLong(position, value);
        } else {
          set(position, value, values);
        }
      }
    }
  }

  private void putLong(int position, long value) {
    longs[position - 1] = value;
    current[position - 1] = IN_LONGS;
  }

  public void setDouble(int position, double value, JdbcValues values) throws SQLException {
    if (type(position).kind() == DataType.Kind.DOUBLE) {
      doubles[position - 1] = value;
      current[position - 1] = IN_DOUBLES;
    } else {
      set(position, value, values);
    }
  }

  public void set(int position, @Nullable Object value, JdbcValues values) throws SQLException {
    DataType type = type(position);
    if (value instanceof Timestamp time
        && type.kind() == DataType.Kind.TIMESTAMP
        && values.isUtc()) {
      setLong(position, time.getTime(), values);
      return;
    }
    current[position - 1] = UNSET;
    try {
      Object stored = values.store(type, value instanceof byte[] bytes ? bytes.clone() : value);
      // An UPDATE may store a parameter or compare it. A DECIMAL is more likely to be stored.
      if (signature.isQuery() || (!signature.isInsert() && type.isInteger())) {
        requireUnrounded(type, value, stored);
      }
      current[position - 1] = stored;
    } catch (TufaException e) {
      throw Errors.toSql(e.code(), "Parameter " + position + ": " + e.getMessage());
    }
  }

  /** Rounding is right for a value that is stored, but would change what a comparison means. */
  private static void requireUnrounded(
      DataType type, @Nullable Object value, @Nullable Object stored) {
    if ((type.isInteger() || type.kind() == DataType.Kind.DECIMAL)
        && (value instanceof Number || value instanceof String)
        && stored instanceof Number kept
        && new BigDecimal(value.toString().strip()).compareTo(new BigDecimal(kept.toString()))
            != 0) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "%s would be rounded to fit %s. Write CAST(? AS DOUBLE).".formatted(value, type));
    }
  }

  public void clear() {
    Arrays.fill(current, UNSET);
  }

  /** The current values, as the only row of a batch. */
  public List<Batch> currentRow() throws SQLException {
    if (types.length == 0) {
      return List.of();
    }
    addTo(single);
    return List.of(single.build());
  }

  public void addToBatch() throws SQLException {
    addTo(batched);
    if (batched.isFull()) {
      full.add(batched.build());
    }
  }

  /** The rows added since the last call. */
  public List<Batch> takeBatch() {
    if (batched.size() > 0) {
      full.add(batched.build());
    }
    List<Batch> rows = List.copyOf(full);
    full.clear();
    return rows;
  }

  private void addTo(BatchBuilder rows) throws SQLException {
    for (int i = 0; i < current.length; i++) {
      Object value = current[i];
      if (value == IN_LONGS) {
        rows.setLong(i, longs[i]);
      } else if (value == IN_DOUBLES) {
        rows.setDouble(i, doubles[i]);
      } else if (value != UNSET) {
        rows.set(i, value);
      } else {
        rows.abandonRow();
        throw Errors.toSql(ErrorCode.INVALID_PARAMETER, "Parameter " + (i + 1) + " has no value.");
      }
    }
    rows.endRow();
  }
}
