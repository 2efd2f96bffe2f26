package dev.tufa.streaming.batch;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The columns of a schema that are read, so that only those need be kept. Not thread-safe. */
public final class ColumnSubset {
  private final Schema whole;
  private final List<Integer> columns;
  private final int[] places;
  private final NullColumns nulls = new NullColumns();

  public ColumnSubset(Schema whole, IntPredicate isRead) {
    this.whole = whole;
    columns = IntStream.range(0, whole.size()).filter(isRead).boxed().toList();
    places = new int[whole.size()];
    Arrays.fill(places, -1);
    for (int place = 0; place < columns.size(); place++) {
      places[columns.get(place)] = place;
    }
  }

  public Schema schema() {
    return whole.select(columns);
  }

  /** Where a column is among those kept, or -1. */
  public int placeOf(int column) {
    return places[column];
  }

  public Batch narrow(Batch rows) {
    return rows.withColumns(columns.stream().map(rows::column).toArray(Vector[]::new));
  }

  /** Narrow rows with all their columns again. Those that were not kept are NULL. */
  public Batch widen(Batch rows) {
    Vector[] all = new Vector[places.length];
    Arrays.setAll(
        all, i -> places[i] < 0 ? nulls.of(whole.type(i), rows.size()) : rows.column(places[i]));
    return rows.withColumns(all);
  }
}
