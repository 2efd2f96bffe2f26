package dev.tufa.streaming.operator;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Vector;
import org.jspecify.annotations.Nullable;

/**
 * What one operator found out about the keys of the batch that it has just returned, for those that
 * {@link KeyedState#shareKeysWith share its keys}. It serves only a batch with the very same key
 * columns.
 */
public final class SeenKeys {
  private final int[] columns;
  private @Nullable Batch rows;
  private int[] slots = {};
  private @Nullable KeyRuns runs;
  private boolean runsAreWanted;

  public SeenKeys(KeyedState<?> state) {
    columns = state.keyColumns().stream().mapToInt(Integer::intValue).toArray();
  }

  public boolean isSet() {
    return rows != null;
  }

  public void clear() {
    rows = null;
  }

  public void set(Batch batch, int[] slotsByRow) {
    rows = batch;
    slots = slotsByRow;
    runs = null;
  }

  public void set(Batch batch, KeyRuns byKey) {
    rows = batch;
    runs = byKey;
  }

  /** Whether rows are sorted by key in any case. */
  public boolean runsAreWanted() {
    return runsAreWanted;
  }

  private boolean isAbout(Batch other, int[] otherColumns) {
    Batch known = rows;
    boolean same = known != null && known.size() == other.size() && columns.length > 0;
    for (int i = 0; known != null && same && i < columns.length; i++) {
      Vector column = known.column(columns[i]);
      same = column.equals(other.column(otherColumns[i]));
    }
    return same;
  }

  @Nullable KeyRuns runsOf(Batch other, int[] otherColumns, KeyRuns blank, int slotLimit) {
    if (!isAbout(other, otherColumns)) {
      return null;
    }
    runsAreWanted = true;
    if (runs != null) {
      return runs;
    }
    blank.sortBySlot(slots, slotLimit, other.size());
    return blank;
  }

  boolean slotsOf(Batch other, int[] otherColumns, int[] target) {
    if (runs != null || !isAbout(other, otherColumns)) {
      return false;
    }
    System.arraycopy(slots, 0, target, 0, other.size());
    return true;
  }
}
