package dev.tufa.formats.metrics;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.BitSet;

/**
 * The samples of one request, as rows.
 *
 * @param deltas the rows whose value is to be added to their series' total so far
 */
public record Samples(Batch rows, BitSet deltas) {
  public static final Schema SCHEMA =
      Schema.of(
          new Column("time", DataType.TIMESTAMP),
          new Column("name", DataType.VARCHAR),
          new Column("labels", DataType.VARCHAR),
          new Column("value", DataType.DOUBLE));
  public static final int TIME = 0;
  public static final int NAME = 1;
  public static final int LABELS = 2;
  public static final int VALUE = 3;

  /** Takes a series, and then its samples. Not thread-safe. */
  static final class Builder {
    private static final int MAX_NAME_BYTES = 1024;
    private static final int ROW_BYTES = 48;

    private final Room room;
    private final Utf8Texts names;
    private final Utf8Texts labelSets;
    private final LongArrayList times = new LongArrayList();
    private final IntArrayList nameCodes = new IntArrayList();
    private final IntArrayList labelCodes = new IntArrayList();
    private final DoubleArrayList values = new DoubleArrayList();
    private final BitSet deltas = new BitSet();
    private int nameCode;
    private int labelCode;

    Builder(Room room) {
      this.room = room;
      names = new Utf8Texts(room);
      labelSets = new Utf8Texts(room);
    }

    void series(byte[] name, int from, int to, LabelText labels) throws Malformed {
      if (from == to || to - from > MAX_NAME_BYTES) {
        throw new Malformed("A metric needs a name, of at most " + MAX_NAME_BYTES + " bytes.");
      }
      nameCode = names.is(nameCode, name, from, to) ? nameCode : names.code(name, from, to);
      labelCode = labelSets.code(labels.bytes, 0, labels.length);
    }

    void add(long millis, double value, boolean isDelta) throws Malformed {
      room.take(ROW_BYTES);
      times.add(Times.checked(millis));
      nameCodes.add(nameCode);
      labelCodes.add(labelCode);
      values.add(value);
      if (isDelta) {
        deltas.set(values.size() - 1);
      }
    }

    Samples build() {
      Vector[] columns = {
        new LongVector(times.toLongArray()),
        new TextVector(nameCodes.toIntArray(), names.dictionary()),
        new TextVector(labelCodes.toIntArray(), labelSets.dictionary()),
        new DoubleVector(values.toDoubleArray())
      };
      return new Samples(new Batch(columns, values.size()), deltas);
    }
  }
}
