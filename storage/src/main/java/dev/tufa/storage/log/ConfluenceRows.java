package dev.tufa.storage.log;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.NullColumns;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * The rows of several streams in one schema. The first column says where a row is from: its offset,
 * and in the low bits its input. The columns of every input follow, NULL but for its own.
 */
public record ConfluenceRows(List<Layout> inputs) {
  private static final int INPUT_BITS = 13;
  private static final long INPUT_MASK = (1 << INPUT_BITS) - 1;

  static final Column ORIGIN = new Column("_from", DataType.BIGINT, false);

  /** To read with. A column's id follows from that in its input, so it outlasts changes there. */
  public Layout layout() {
    return layout(Integer.MAX_VALUE);
  }

  Layout layout(int version) {
    List<Column> columns = new ArrayList<>(List.of(ORIGIN));
    List<Integer> ids = new ArrayList<>(List.of(0));
    for (int input = 0; input < inputs.size(); input++) {
      Layout own = inputs.get(input);
      for (int i = 0; i < own.ids().size(); i++) {
        int ownId = own.ids().get(i);
        int id = ownId == Layout.NO_COLUMN ? ownId : 1 + ownId * inputs.size() + input;
        ids.add(id);
        columns.add(new Column("c" + id, own.schema().type(i)));
      }
    }
    return new Layout(version, new Schema(columns), ids, -1);
  }

  private int firstColumnOf(int input) {
    return 1 + inputs.subList(0, input).stream().mapToInt(each -> each.schema().size()).sum();
  }

  /** An input's rows in this schema. Their vectors are shared. */
  public Batch of(int input, LogEntry entry, NullColumns nulls) {
    Batch rows = entry.rows();
    long[] origins = new long[rows.size()];
    for (int row = 0; row < origins.length; row++) {
      origins[row] = entry.offsetOf(row) << INPUT_BITS | input;
    }
    List<Vector> columns = new ArrayList<>(List.of(new LongVector(origins)));
    for (int each = 0; each < inputs.size(); each++) {
      Schema own = inputs.get(each).schema();
      for (int i = 0; i < own.size(); i++) {
        columns.add(each == input ? rows.column(i) : nulls.of(own.type(i), rows.size()));
      }
    }
    return new Batch(columns.toArray(Vector[]::new), rows.size());
  }

  /** Gives rows that came without offsets the next ones of a count that all inputs share. */
  public static void number(Batch rows, long firstOffset) {
    for (int row = 0; row < rows.size(); row++) {
      rows.longs(0).values[row] = (firstOffset + row) << INPUT_BITS | inputOf(rows, row);
    }
  }

  public static int inputOf(Batch rows, int row) {
    return (int) (rows.longs(0).values[row] & INPUT_MASK);
  }

  public static long offsetOf(Batch rows, int row) {
    return rows.longs(0).values[row] >>> INPUT_BITS;
  }

  /** One input's columns of all the rows. */
  public Batch columnsOf(int input, Batch rows) {
    int first = firstColumnOf(input);
    return rows.withColumns(
        Arrays.copyOfRange(rows.columns(), first, first + inputs.get(input).schema().size()));
  }

  /** Gives one input's rows back, perhaps with {@code _offset} after their columns. */
  public Operator branch(int input, boolean withOffset, IntPredicate isRead) {
    return new Operator() {
      private final RowSelector selector = new RowSelector(isRead);
      private final LongVector offsets = new LongVector(new long[0]);
      private int[] own = {};

      @Override
      public Batch process(Batch rows, Step step) {
        own = IntArrays.grow(own, rows.size(), 0);
        int count = 0;
        for (int row = 0; row < rows.size(); row++) {
          own[count] = row;
          count += inputOf(rows, row) == input ? 1 : 0;
        }
        Batch all = columnsOf(input, rows);
        Batch picked = count == rows.size() ? all : selector.select(all, own, count);
        if (!withOffset) {
          return picked;
        }
        offsets.reset(count);
        for (int row = 0; row < count; row++) {
          offsets.values[row] = offsetOf(rows, own[row]);
        }
        return picked.plus(offsets);
      }
    };
  }
}
