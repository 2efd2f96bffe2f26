package dev.tufa.streaming.alert;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.operator.KeyRuns;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the values by which each key's recent rows were joined to a table, such as a tank's
 * model, so that a change of the table can be traced to the keys. It passes every row on.
 */
public final class JoinedValues implements Operator {
  private static final int RECENT_ROWS = 10_000;
  private static final int MAX_VALUES = 16;
  private static final long BYTES_PER_VALUE = 48;

  private final int[] columns;
  private final Schema types;
  private final KeyedState<Recent> state;

  private static final class Seen {
    final @Nullable Object[] values;
    long lastRow;

    Seen(int width) {
      values = new Object[width];
    }
  }

  public JoinedValues(Schema input, List<Integer> keys, List<Integer> joined) {
    columns = joined.stream().mapToInt(Integer::intValue).toArray();
    types = input.select(joined);
    state = new KeyedState<>(input, keys, Recent::new);
    state.allowColdKeys();
  }

  @Override
  public Batch process(Batch rows, Step step) {
    if (rows.size() > 0) {
      KeyRuns runs = state.group(rows);
      int[] order = runs.order();
      for (int run = 0; run < runs.count(); run++) {
        Recent key = state.get(runs.slot(run));
        for (int position = runs.start(run); position < runs.end(run); position++) {
          key.see(rows, order[position]);
        }
        state.changed(runs.slot(run));
      }
    }
    return rows;
  }

  /** Hands over each key with each of its values, but no key that has had too many to list. */
  public void forEach(BiConsumer<List<@Nullable Object>, List<@Nullable Object>> keyAndValues) {
    state.visit(
        Long.MAX_VALUE,
        slot -> {
          Recent key = state.get(slot);
          for (Seen each : key.seen) {
            if (key.rows >= key.wholeFromRow && key.isRecent(each)) {
              keyAndValues.accept(state.key(slot), Arrays.asList(each.values));
            }
          }
        });
  }

  @Override
  public KeyedState<?> state() {
    return state;
  }

  private final class Recent implements KeyState {
    final List<Seen> seen = new ArrayList<>(1);
    long rows;

    /** Before this row, some recent values are not listed. */
    long wholeFromRow;

    void see(Batch batch, int row) {
      rows++;
      for (int i = 0; i < seen.size(); i++) {
        if (isOf(seen.get(i), batch, row)) {
          seen.get(i).lastRow = rows;
          return;
        }
      }
      seen.removeIf(each -> !isRecent(each));
      if (seen.size() == MAX_VALUES) {
        seen.clear();
        wholeFromRow = rows + RECENT_ROWS;
      }
      Seen added = new Seen(columns.length);
      Arrays.setAll(added.values, i -> batch.column(columns[i]).get(row));
      added.lastRow = rows;
      seen.add(added);
    }

    boolean isRecent(Seen values) {
      return rows - values.lastRow < RECENT_ROWS;
    }

    private boolean isOf(Seen known, Batch batch, int row) {
      for (int i = 0; i < columns.length; i++) {
        if (!Objects.deepEquals(known.values[i], batch.column(columns[i]).get(row))) {
          return false;
        }
      }
      return true;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(rows);
      out.writeLong(wholeFromRow);
      out.writeByte(seen.size());
      for (Seen each : seen) {
        out.writeLong(each.lastRow);
        for (int i = 0; i < columns.length; i++) {
          ValueCodec.write(out, types.type(i), each.values[i]);
        }
      }
    }

    @Override
    public void read(DataInput in) throws IOException {
      rows = in.readLong();
      wholeFromRow = in.readLong();
      for (int left = in.readByte(); left > 0; left--) {
        Seen each = new Seen(columns.length);
        each.lastRow = in.readLong();
        for (int i = 0; i < columns.length; i++) {
          each.values[i] = ValueCodec.read(in, types.type(i));
        }
        seen.add(each);
      }
    }

    @Override
    public long memoryBytes() {
      return BYTES_PER_VALUE * (2 + (long) seen.size() * (1 + columns.length));
    }
  }
}
