package dev.tufa.streaming.memory;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Identity;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Deals rows to spools by their keys, so that equal keys meet in one, and keep their order. */
public final class Shares {
  /** Smaller batches are gathered first, or each spool would get a few rows at a time. */
  private static final int LEAST_ROWS = Batch.PREFERRED_ROWS / 2;

  private static final long MOST_GATHERED_BYTES = 2 << 20;

  private final Schema schema;
  private final List<Integer> keys;
  private final int round;
  private final List<Spool> spools;
  private final IntArrayList[] dealt;
  private final RowSelector selector = new RowSelector();
  private BatchBuilder gathered;
  private long[] hashes = {};

  /** Rows that one {@code round} put together are dealt apart by the next. */
  public Shares(SpillFile file, Schema schema, List<Integer> keys, int count, int round) {
    this.schema = schema;
    this.keys = keys;
    this.round = round;
    spools = Stream.generate(() -> new Spool(file, schema)).limit(count).toList();
    dealt = Stream.generate(IntArrayList::new).limit(count).toArray(IntArrayList[]::new);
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
    hashes = LongArrays.grow(hashes, rows.size(), 0);
    Arrays.fill(hashes, round + 1L);
    for (int key : keys) {
      Vector column = rows.column(key);
      for (int row = 0; row < rows.size(); row++) {
        hashes[row] = HashCommon.murmurHash3(hashes[row] * 0x9E3779B97F4A7C15L + hash(column, row));
      }
    }
    for (int row = 0; row < rows.size(); row++) {
      dealt[(int) (((hashes[row] >>> 32) * dealt.length) >>> 32)].add(row);
    }
    for (int share = 0; share < dealt.length; share++) {
      spools.get(share).add(selector.select(rows, dealt[share].elements(), dealt[share].size()));
      dealt[share].clear();
    }
  }

  private static long hash(Vector column, int row) {
    if (column.isNull(row)) {
      return 0;
    } else if (column instanceof LongVector longs) {
      return longs.values[row];
    } else if (column instanceof DoubleVector doubles) {
      return Double.doubleToLongBits(doubles.values[row] + 0.0);
    }
    return Identity.of(requireNonNull(column.get(row))).hashCode();
  }
}
