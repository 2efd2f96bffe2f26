package dev.tufa.streaming.operator;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.objects.ObjectArrays;
import java.util.Arrays;
import java.util.List;

/**
 * UNION ALL. Rows are merged by cause, then by time (NULL first), then by arm; each keeps its
 * order.
 */
public final class UnionAll implements Pipeline.Junction {
  private final int timeColumn;
  private final Vector[] columns;
  private int[] causes = {};

  /** By arm and row, the position in the output. */
  private int[][] places = {};

  /** {@code timeColumn} is a column of longs, or -1 for none. */
  public UnionAll(Schema schema, int timeColumn) {
    this.timeColumn = timeColumn;
    columns = schema.columns().stream().map(c -> Vector.of(c.type(), 0)).toArray(Vector[]::new);
  }

  @Override
  public Batch merge(List<Batch> inputs) {
    int total = inputs.stream().mapToInt(Batch::size).sum();
    for (Batch input : inputs) {
      if (input.size() == total) {
        return input;
      }
    }
    Batch[] arms = inputs.stream().filter(input -> input.size() > 0).toArray(Batch[]::new);
    place(arms, total);
    for (int i = 0; i < columns.length; i++) {
      columns[i].reset(total);
      if (columns[i] instanceof TextVector text && shareDictionary(arms, i)) {
        text.borrow(arms[0].texts(i).dictionary);
      }
      for (int arm = 0; arm < arms.length; arm++) {
        columns[i].scatter(arms[arm].column(i), places[arm], arms[arm].size());
      }
    }
    return new Batch(columns, total, causes);
  }

  private static boolean shareDictionary(Batch[] arms, int column) {
    Dictionary first = arms[0].texts(column).dictionary;
    return Arrays.stream(arms).allMatch(arm -> arm.texts(column).dictionary == first);
  }

  private void place(Batch[] arms, int total) {
    causes = IntArrays.grow(causes, total, 0);
    places = ObjectArrays.ensureCapacity(places, arms.length);
    for (int arm = 0; arm < arms.length; arm++) {
      places[arm] =
          IntArrays.grow(places[arm] == null ? new int[0] : places[arm], arms[arm].size(), 0);
    }
    int[] next = new int[arms.length];
    for (int at = 0; at < total; at++) {
      int first = -1;
      for (int arm = 0; arm < arms.length; arm++) {
        if (next[arm] < arms[arm].size()
            && (first < 0 || precedes(arms[arm], next[arm], arms[first], next[first]))) {
          first = arm;
        }
      }
      causes[at] = arms[first].cause(next[first]);
      places[first][next[first]++] = at;
    }
  }

  private boolean precedes(Batch rows, int row, Batch others, int other) {
    if (rows.cause(row) != others.cause(other)) {
      return rows.cause(row) < others.cause(other);
    }
    return timeColumn >= 0 && time(rows, row) < time(others, other);
  }

  private long time(Batch rows, int row) {
    LongVector times = rows.longs(timeColumn);
    return times.isNull(row) ? Long.MIN_VALUE : times.values[row];
  }
}
