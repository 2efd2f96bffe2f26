package dev.tufa.storage.column;

import static java.util.Objects.requireNonNull;

import dev.tufa.storage.column.ScanRequest.Reading;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Vector;
import java.util.List;
import java.util.stream.IntStream;

/** Some columns of all a stripe's rows, in order of arrival, as far as they are at hand. */
final class WholeColumns {
  private final Stripe stripe;
  private final List<Reading> readings;
  private final int[] cuts;
  private final Vector[][] found;
  private final boolean[] isKept;

  /** Looks them up among the {@link DecodedColumns}. */
  WholeColumns(Stripe stripe, List<Reading> readings, int[] cuts) {
    this.stripe = stripe;
    this.readings = readings;
    this.cuts = cuts;
    found = new Vector[readings.size()][];
    isKept = new boolean[readings.size()];
    for (int i = 0; i < isKept.length; i++) {
      StoredColumn column = stripe.column(readings.get(i).column());
      if (column != null && stripe.rowCount() > 0) {
        found[i] = DecodedColumns.SHARED.find(column, cuts);
        isKept[i] = found[i] != null || DecodedColumns.SHARED.recurs(column, stripe.rowCount());
      }
    }
  }

  /** Whether the next reader will find them all, once they have been {@link #read}. */
  boolean areKept() {
    return IntStream.range(0, isKept.length).allMatch(i -> isKept[i]);
  }

  /** One batch for the rows between each two cuts. They never change. */
  List<Batch> read() {
    ChunkDecoder decoder = null;
    Vector[][] columns = new Vector[found.length][];
    for (int i = 0; i < columns.length; i++) {
      Vector[] pieces = found[i];
      if (pieces == null) {
        decoder =
            decoder == null ? new ChunkDecoder(Placement.byArrival(Picks.all(stripe))) : decoder;
        pieces = decoder.read(readings.get(i), cuts);
        if (isKept[i]) {
          DecodedColumns.SHARED.keep(
              requireNonNull(stripe.column(readings.get(i).column())), cuts, pieces);
        }
      }
      columns[i] = pieces;
    }
    return ChunkDecoder.batches(columns, cuts);
  }
}
