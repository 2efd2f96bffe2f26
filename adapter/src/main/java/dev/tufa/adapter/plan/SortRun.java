package dev.tufa.adapter.plan;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.ColumnSubset;
import dev.tufa.streaming.batch.Pieces;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.memory.MemoryPool;
import dev.tufa.streaming.memory.SpillFile;
import dev.tufa.streaming.memory.Spool;
import dev.tufa.streaming.window.SortKey;
import dev.tufa.streaming.window.SortedRuns;
import dev.tufa.streaming.window.Sorter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Sorts rows. What does not fit in memory goes to the disk in sorted runs, which are merged. */
final class SortRun {
  private static final int MOST_MERGED = 64;
  private static final long BLOCK_BYTES = 128 << 10;

  private final Schema schema;
  private final List<SortKey> keys;
  private final long wanted;
  private final Execution execution;
  private final MemoryPool.Reservation memory;
  private final SpillFile file;
  private final List<Spool> runs = new ArrayList<>();
  private Sorter sorter;
  private int blockRows;

  private SortRun(Schema schema, List<SortKey> keys, long wanted, Execution execution) {
    this.schema = schema;
    this.keys = keys;
    this.wanted = wanted;
    this.execution = execution;
    memory = execution.workspace().reserve();
    file = execution.workspace().newFile();
    sorter = new Sorter(schema, keys, wanted, execution::checkCancelled);
  }

  static Feed of(Program program, Plan.Sort plan, Execution execution) {
    ColumnSubset read = new ColumnSubset(plan.schema(), program.isRead(plan.input()));
    List<SortKey> keys =
        plan.keys().stream()
            .map(key -> new SortKey(read.placeOf(key.column()), key.descending(), key.nullsFirst()))
            .toList();
    long wanted =
        LongMath.saturatedAdd(
            program.count(plan.offset(), execution.bindings(), 0),
            program.count(plan.fetch(), execution.bindings(), Long.MAX_VALUE));
    Feed input = Feeds.map(new HistoryRun(program, plan.input(), execution), read::narrow);
    return Feeds.map(sorted(input, read.schema(), keys, wanted, execution), read::widen);
  }

  /** At least the first {@code wanted} rows. Ties keep their order. */
  static Feed sorted(
      Feed rows, Schema schema, List<SortKey> keys, long wanted, Execution execution) {
    SortRun run = new SortRun(schema, keys, wanted, execution);
    Feeds.drain(rows, execution, run::add);
    return Feeds.of(
        run.finish(),
        () -> {
          run.memory.close();
          run.file.close();
        });
  }

  private void add(Batch rows) {
    sorter.add(rows);
    if (!memory.resize(sorter.memoryBytes())) {
      spill();
    }
  }

  private void spill() {
    blockRows =
        (int) Math.max(1, BLOCK_BYTES * sorter.size() / Math.max(1, sorter.memoryBytes() / 2));
    runs.add(written(sorter.drain(blockRows)));
    sorter = new Sorter(schema, keys, wanted, execution::checkCancelled);
  }

  private Spool written(Iterator<Batch> sorted) {
    Spool run = new Spool(file, schema);
    while (sorted.hasNext()) {
      execution.checkCancelled();
      Batch rows = sorted.next();
      new Pieces(rows, row -> row, rows.size(), blockRows).forEachRemaining(run::add);
    }
    return run;
  }

  private Iterator<Batch> finish() {
    if (runs.isEmpty()) {
      return sorter.drain(Batch.PREFERRED_ROWS);
    }
    if (sorter.size() > 0) {
      spill();
    }
    List<Spool> left = runs;
    while (left.size() > MOST_MERGED) {
      left =
          Lists.partition(left, MOST_MERGED).stream()
              .map(some -> written(new SortedRuns(schema, keys, some)))
              .toList();
    }
    memory.resize(left.size() * BLOCK_BYTES);
    return new SortedRuns(schema, keys, left);
  }
}
