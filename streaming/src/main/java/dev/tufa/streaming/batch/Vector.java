package dev.tufa.streaming.batch;

import it.unimi.dsi.fastutil.booleans.BooleanArrays;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link Batch}. Its arrays may be longer than the batch, and the value under a
 * NULL is arbitrary.
 *
 * <p>The fields are public because per-row code, generated code included, works on the arrays. Only
 * the vector's maker writes to them.
 */
public abstract sealed class Vector permits LongVector, DoubleVector, TextVector, ObjectVector {
  /** True where the row is NULL. A null array means that no row is. */
  public boolean @Nullable [] nulls;

  /** Set on a stored vector that has many readers. */
  volatile @Nullable Findings findings;

  private boolean[] spareNulls = BooleanArrays.EMPTY_ARRAY;

  public static Vector of(DataType type, int capacity) {
    return switch (type.storage()) {
      case LONG -> new LongVector(new long[capacity]);
      case DOUBLE -> new DoubleVector(new double[capacity]);
      case TEXT -> new TextVector(new int[capacity], new Dictionary());
      case OBJECT -> new ObjectVector(new Object[capacity]);
    };
  }

  public static Vector ofNulls(DataType type, int capacity) {
    Vector vector = of(type, capacity);
    Arrays.fill(vector.writableNulls(), true);
    return vector;
  }

  /** Like {@link #of}, but text is held as strings, so that no whole dictionary is kept alive. */
  public static Vector forState(DataType type, int capacity) {
    return type.storage() == DataType.Storage.TEXT
        ? new ObjectVector(new Object[capacity])
        : of(type, capacity);
  }

  public final boolean isNull(int row) {
    return nulls != null && nulls[row];
  }

  public final void setNull(int row) {
    writableNulls()[row] = true;
  }

  /** The NULL flags, which start all false if no row was NULL. */
  public final boolean[] writableNulls() {
    if (nulls == null) {
      if (spareNulls.length < capacity()) {
        spareNulls = new boolean[capacity()];
      } else {
        Arrays.fill(spareNulls, false);
      }
      nulls = spareNulls;
    }
    return nulls;
  }

  /** The stored form of a row's value (see {@link DataType.Kind}), boxed. */
  public final @Nullable Object get(int row) {
    return isNull(row) ? null : box(row);
  }

  /** Sets a row from its stored form. */
  public final void set(int row, @Nullable Object value) {
    if (value == null) {
      setNull(row);
      return;
    }
    if (nulls != null) {
      nulls[row] = false;
    }
    unbox(row, value);
  }

  /** Sets a row from a row of a vector with the same stored form. */
  public final void setFrom(int at, Vector from, int row) {
    if (nulls != null) {
      nulls[at] = false;
    }
    if (from.isNull(row)) {
      setNull(at);
    } else if (this instanceof DoubleVector doubles) {
      doubles.values[at] = ((DoubleVector) from).values[row];
    } else if (this instanceof LongVector longs) {
      longs.values[at] = ((LongVector) from).values[row];
    } else {
      unbox(at, from.box(row));
    }
  }

  /** Gives the rows after one, up to {@code end}, its value. */
  public final void repeat(int row, int end) {
    if (nulls != null) {
      Arrays.fill(nulls, row, end, nulls[row]);
    }
    if (this instanceof DoubleVector doubles) {
      Arrays.fill(doubles.values, row, end, doubles.values[row]);
    } else {
      for (int at = row + 1; at < end; at++) {
        setFrom(at, this, row);
      }
    }
  }

  /**
   * Readies this vector for being written afresh: room for {@code size} rows, none of them NULL.
   */
  public void reset(int size) {
    nulls = null;
    ensureCapacity(size);
  }

  /** Makes room for {@code size} rows, keeping those it has. */
  public final void ensureCapacity(int size) {
    if (size > capacity()) {
      resize(Math.max(size, capacity() + (capacity() >> 1)));
      if (nulls != null) {
        nulls = Arrays.copyOf(nulls, capacity());
      }
    }
  }

  /** Replaces the content by the given rows of a vector of the same class. */
  public final void gather(Vector from, int[] rows, int count) {
    nulls = null;
    ensureCapacity(count);
    gatherValues(from, rows, count);
    boolean[] source = from.nulls;
    if (source != null) {
      boolean[] target = writableNulls();
      for (int i = 0; i < count; i++) {
        target[i] = source[rows[i]];
      }
    }
  }

  /** Sets each row {@code rows[i]}, which is not yet NULL, from row i of a vector of this class. */
  public final void scatter(Vector from, int[] rows, int count) {
    scatterValues(from, rows, count);
    boolean[] source = from.nulls;
    if (source != null) {
      boolean[] target = writableNulls();
      for (int i = 0; i < count; i++) {
        target[rows[i]] = source[i];
      }
    }
  }

  /** Copies a range of a vector of the same class to position {@code at}, growing as needed. */
  public final void copy(Vector from, int start, int at, int count) {
    ensureCapacity(at + count);
    copyValues(from, start, at, count);
    if (from.nulls != null) {
      System.arraycopy(from.nulls, start, writableNulls(), at, count);
    } else if (nulls != null) {
      Arrays.fill(nulls, at, at + count, false);
    }
  }

  /** An empty vector of the same class. */
  public abstract Vector blank();

  public abstract int capacity();

  abstract Object box(int row);

  abstract void unbox(int row, Object value);

  abstract void resize(int capacity);

  abstract void gatherValues(Vector from, int[] rows, int count);

  abstract void scatterValues(Vector from, int[] rows, int count);

  abstract void copyValues(Vector from, int start, int at, int count);
}
