package dev.tufa.formats.metrics;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The lines of one measurement in one request, as rows. Its columns are those of its stream, and
 * then any that a valid line has brought. Not thread-safe.
 */
public final class Measurement {
  /** No line adds a column to a stream that has so many. */
  public static final int MAX_COLUMNS = 1000;

  static final int MAX_NAME_CHARS = 128;
  private static final int CELL_BYTES = 9;
  private static final int COLUMN_BYTES = 512;
  private static final int TWIN_BYTES = 32;
  private static final Column NANOS = new Column("time_nanos", DataType.BIGINT);

  /**
   * The stream that a measurement goes to.
   *
   * @param timeColumn a TIMESTAMP column
   */
  public record Target(Schema schema, int timeColumn) {
    /** A stream that is yet to be made. */
    public static final Target NEW =
        new Target(Schema.of(new Column("time", DataType.TIMESTAMP, false)), 0);
  }

  private final class Cells {
    final Column column;
    final Vector values;
    final Utf8Texts texts = new Utf8Texts(room);

    /** Whether a line's value goes in as it is. */
    final boolean isPlain;

    long lastLine;
    int lastCode;
    int filled;

    Cells(Column column) {
      room.take(COLUMN_BYTES + (long) CELL_BYTES * capacity);
      this.column = column;
      values = Vector.ofNulls(column.type(), capacity);
      isPlain =
          Arrays.stream(LineProtocol.Type.values())
              .anyMatch(type -> typeFor(type).equals(column.type()));
    }
  }

  private final String name;
  private final Target target;
  private final Room room;
  private final List<Cells> columns = new ArrayList<>();
  private final Map<String, Cells> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<Cells> required;

  // Lines mostly have their keys in one order, so each place remembers its last key and column.
  private byte[] @Nullable [] lastKeys = new byte[0][];
  private Cells[] lastCells = new Cells[0];
  private int capacity = 4;
  private int size;

  /** By row, the part of its time that is under a millisecond. */
  private int[] nanos = new int[capacity];

  private boolean hasNanos;
  private long lines;

  Measurement(String name, Target target, Room room) {
    this.name = name;
    this.target = target;
    this.room = room;
    target.schema.columns().forEach(this::addColumn);
    required =
        columns.stream().filter(cells -> !cells.column.nullable() && cells != time()).toList();
  }

  private Cells time() {
    return columns.get(target.timeColumn);
  }

  private Cells addColumn(Column column) {
    Cells cells = new Cells(column);
    columns.add(cells);
    byName.put(column.name(), cells);
    return cells;
  }

  private static DataType typeFor(LineProtocol.Type type) {
    return switch (type) {
      case TAG, STRING -> DataType.VARCHAR;
      case FLOAT -> DataType.DOUBLE;
      case INTEGER -> DataType.BIGINT;
      case BOOLEAN -> DataType.BOOLEAN;
    };
  }

  /** Adds a row, or throws and adds neither a row nor a column. */
  void add(LineProtocol line, long millis, int moreNanos) throws Malformed {
    makeRoom(line.pairs());
    lines++;
    int width = columns.size();
    int pair = 0;
    try {
      for (; pair < line.pairs(); pair++) {
        set(cellsFor(line, pair), line, pair);
      }
      for (int i = 0; i < required.size(); i++) {
        if (required.get(i).lastLine != lines) {
          throw new Malformed("The column '" + required.get(i).column.name() + "' needs a value.");
        }
      }
    } catch (Malformed e) {
      undo(pair, width);
      throw e;
    }
    ((LongVector) time().values).values[size] = Values.truncate(time().column.type(), millis);
    fill(time());
    nanos[size] = moreNanos;
    hasNanos |= moreNanos != 0;
    size++;
  }

  private void makeRoom(int pairs) {
    if (pairs > lastKeys.length) {
      lastKeys = Arrays.copyOf(lastKeys, pairs);
      lastCells = Arrays.copyOf(lastCells, pairs);
    }
    if (size == capacity) {
      room.take((long) CELL_BYTES * capacity * columns.size());
      capacity *= 2;
      nanos = Arrays.copyOf(nanos, capacity);
      for (Cells cells : columns) {
        cells.values.ensureCapacity(capacity);
        Arrays.fill(cells.values.writableNulls(), size, capacity, true);
      }
    }
  }

  private void undo(int pairsSet, int width) {
    for (int pair = 0; pair < pairsSet; pair++) {
      lastCells[pair].values.setNull(size);
      lastCells[pair].filled--;
    }
    while (columns.size() > width) {
      byName.remove(columns.remove(columns.size() - 1).column.name());
    }
    Arrays.fill(lastKeys, 0, Math.min(pairsSet + 1, lastKeys.length), null);
  }

  private Cells cellsFor(LineProtocol line, int pair) throws Malformed {
    int from = line.starts[2 * pair + 1];
    int to = line.ends[2 * pair + 1];
    byte[] last = lastKeys[pair];
    if (last == null || !Arrays.equals(last, 0, last.length, line.text, from, to)) {
      lastCells[pair] = find(line.key(pair), line.type(pair));
      lastKeys[pair] = Arrays.copyOfRange(line.text, from, to);
    }
    return lastCells[pair];
  }

  private Cells find(String key, LineProtocol.Type type) throws Malformed {
    Cells cells = byName.get(key);
    if (cells == time() || key.equalsIgnoreCase("_offset")) {
      throw new Malformed("No tag or field may be named '" + key + "'.");
    } else if (cells != null) {
      return cells;
    } else if (key.length() > MAX_NAME_CHARS) {
      throw new Malformed(
          "The name '%.40s...' is over %d characters.".formatted(key, MAX_NAME_CHARS));
    } else if (columns.size() >= MAX_COLUMNS) {
      throw new Malformed("'%s' would give %s over %d columns.".formatted(key, name, MAX_COLUMNS));
    }
    return addColumn(new Column(key, typeFor(type)));
  }

  private void set(Cells cells, LineProtocol line, int pair) throws Malformed {
    if (cells.lastLine == lines) {
      throw new Malformed(
          "The line has '" + cells.column.name() + "' twice. Letter case tells no names apart.");
    }
    LineProtocol.Type type = line.type(pair);
    if (!cells.isPlain || cells.column.type().kind() != typeFor(type).kind()) {
      convert(cells, line, pair);
    } else if (cells.values instanceof DoubleVector doubles) {
      doubles.values[size] = Double.longBitsToDouble(line.number(pair));
    } else if (cells.values instanceof LongVector longs) {
      longs.values[size] = line.number(pair);
    } else {
      setText(cells, line, pair);
    }
    fill(cells);
  }

  private void fill(Cells cells) {
    cells.values.writableNulls()[size] = false;
    cells.lastLine = lines;
    cells.filled++;
  }

  private void setText(Cells cells, LineProtocol line, int pair) throws Malformed {
    int from = line.starts[2 * pair + 2];
    int to = line.ends[2 * pair + 2];
    if (!cells.texts.is(cells.lastCode, line.text, from, to)) {
      cells.lastCode = cells.texts.code(line.text, from, to);
    }
    ((TextVector) cells.values).codes[size] = cells.lastCode;
  }

  /** For a column that a user declared, such as a REAL or an INTEGER. */
  private void convert(Cells cells, LineProtocol line, int pair) throws Malformed {
    DataType declared = cells.column.type();
    LineProtocol.Type type = line.type(pair);
    boolean fits =
        switch (type) {
          case TAG, STRING -> declared.kind() == DataType.Kind.VARCHAR;
          case FLOAT -> declared.isNumeric() && !declared.isInteger();
          case INTEGER -> declared.isInteger() || declared.kind() == DataType.Kind.DECIMAL;
          case BOOLEAN -> false;
        };
    if (!fits) {
      // Telegraf knows the first three words, and does not send the line again.
      throw new Malformed(
          "field type conflict: '%s' of %s is sent as %s, and its column is %s."
              .formatted(cells.column.name(), name, type.word(), declared));
    }
    try {
      room.take(cells.values instanceof TextVector ? line.value(pair).length() : 4 * CELL_BYTES);
      cells.values.set(size, Values.store(declared, line.value(pair)));
    } catch (TufaException e) {
      throw new Malformed("Column '" + cells.column.name() + "': " + e.getMessage());
    }
  }

  public String name() {
    return name;
  }

  public Schema schema() {
    return new Schema(columns.stream().map(cells -> cells.column).toList());
  }

  int size() {
    return size;
  }

  /** Ends the measurement's lines. */
  void finish() {
    if (hasNanos) {
      room.take((long) TWIN_BYTES * size);
      Twins.find(rows(), nanos).stream().forEach(this::keepNanos);
    }
    for (Cells cells : columns) {
      if (cells.isPlain && cells.values instanceof TextVector text) {
        text.dictionary = cells.texts.dictionary();
      }
      if (cells.filled == size) {
        cells.values.nulls = null;
      }
    }
  }

  private void keepNanos(int row) {
    Cells known = byName.get(NANOS.name());
    Cells cells = known == null ? addColumn(NANOS) : known;
    if (cells.column.type().equals(NANOS.type()) && cells.values.isNull(row)) {
      cells.values.set(row, (long) nanos[row]);
    }
  }

  public Batch rows() {
    return new Batch(columns.stream().map(cells -> cells.values).toArray(Vector[]::new), size);
  }
}
