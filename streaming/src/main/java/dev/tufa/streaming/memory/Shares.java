package dev.tufa.streaming.memory;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.KeyDealer;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Deals rows to spools by their keys, so that equal keys meet in one, and keep their order. */
public final class Shares {
  /** Smaller batches are gathered first, or each spool would get a few rows at a time. */
  private static final int LEAST_ROWS = Batch.PREFERRED_ROWS / 2;

  private static final long MOST_GATHERED_BYTES = 2 << 20;

  private final Schema schema;
  private final List<Integer> keys;
  private final List<Spool> spools;
  private final KeyDealer dealer;
  private final RowSelector selector = new RowSelector();
  private BatchBuilder gathered;

  /** Rows that one {@code round} put together are dealt apart by the next. */
  public Shares(SpillFile file, Schema schema, List<Integer> keys, int count, int round) {
    this.schema = schema;
    this.keys = keys;
    spools = Stream.generate(() -> new Spool(file, schema)).limit(count).toList();
    dealer = new KeyDealer(count, round);
    gathered = new BatchBuilder(schema);
  }

  public void add(Batch rows) {
    if (rows.size() >= LEAST_ROWS && gathered.size() == 0) {
      deal(rows);
      return;
    }
    gathered.addRows(rows, 0, rows.size());
    if (gathered.size() >= LEAST_ROWS || gathered.memoryBytes() > MOST_GATHERED_BYTES) {
      flush();
    }
  }

  public List<Spool> finish() {
    flush();
    return spools;
  }

  private void flush() {
    deal(gathered.build());
    gathered = new BatchBuilder(schema);
  }

  private void deal(Batch rows) {
    IntArrayList[] dealt = dealer.deal(rows, keys);
    for (int share = 0; share < dealt.length; share++) {
      spools.get(share).add(selector.select(rows, dealt[share].elements(), dealt[share].size()));
    }
  }
}
