package dev.tufa.storage.column;

import dev.tufa.streaming.batch.Batch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stripe's entries apart from their rows, which are decoded only when asked for. A slow stream
 * has an entry for each row, and a batch for each would cost ten times the rows. Thread-safe.
 */
public final class Replay {
  private final Stripe stripe;
  private final EntryTable table;

  public Replay(Stripe stripe) {
    this.stripe = stripe;
    table = stripe.entryTable();
  }

  public int entryCount() {
    return table.size();
  }

  /** The number of the stripe's rows before an entry, or before {@link #entryCount}. */
  public int firstRow(int entry) {
    return table.firstRow(entry);
  }

  public long endOffset(int entry) {
    return table.endRows.getLong(entry) + table.shifts.getLong(entry);
  }

  /** By row of the entries from one up to another. */
  public long[] offsets(int from, int to) {
    long[] offsets = new long[firstRow(to) - firstRow(from)];
    for (int entry = from, at = 0; entry < to; entry++) {
      for (int row = firstRow(entry); row < firstRow(entry + 1); row++) {
        offsets[at++] = row + table.shifts.getLong(entry);
      }
    }
    return offsets;
  }

  public long clock(int entry) {
    return table.clocks.getLong(entry);
  }

  public byte @Nullable [] note(int entry) {
    return table.notes.get(entry);
  }

  /** The rows between each two of these numbers, in order of arrival. They never change. */
  public List<Batch> rows(int[] cuts) {
    return stripe.rows(cuts);
  }
}
