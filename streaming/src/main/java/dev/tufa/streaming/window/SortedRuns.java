package dev.tufa.streaming.window;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import it.unimi.dsi.fastutil.objects.ObjectHeapPriorityQueue;
import java.util.Iterator;
import java.util.List;

/** Merges sorted runs of rows into one. Ties come in the order of their runs. */
public final class SortedRuns implements Iterator<Batch> {
  private static final long MOST_PIECE_BYTES = 1 << 20;

  private final Schema schema;
  private final ObjectHeapPriorityQueue<Run> runs;

  private static final class Run {
    final Iterator<Batch> rest;
    final int number;
    Batch rows;
    int row;

    Run(Iterator<Batch> batches, int number) {
      rest = batches;
      this.number = number;
      rows = batches.next();
    }
  }

  /** No batch of a run is empty. */
  public SortedRuns(Schema schema, List<SortKey> keys, List<? extends Iterable<Batch>> sorted) {
    this.schema = schema;
    SortKey[] order = keys.toArray(SortKey[]::new);
    runs =
        new ObjectHeapPriorityQueue<>(
            (a, b) -> {
              int comparison = RowOrder.compare(order, a.rows, a.row, b.rows, b.row);
              return comparison != 0 ? comparison : a.number - b.number;
            });
    for (Iterable<Batch> run : sorted) {
      Iterator<Batch> batches = run.iterator();
      if (batches.hasNext()) {
        runs.enqueue(new Run(batches, runs.size()));
      }
    }
  }

  @Override
  public boolean hasNext() {
    return !runs.isEmpty();
  }

  @Override
  public Batch next() {
    BatchBuilder merged = new BatchBuilder(schema);
    while (!runs.isEmpty()
        && !merged.isFull()
        && (merged.size() % 256 > 0 || merged.memoryBytes() < MOST_PIECE_BYTES)) {
      Run first = runs.first();
      for (int i = 0; i < schema.size(); i++) {
        merged.column(i).setFrom(merged.size(), first.rows.column(i), first.row);
      }
      merged.endRow();
      if (++first.row < first.rows.size()) {
        runs.changed();
      } else if (first.rest.hasNext()) {
        first.rows = first.rest.next();
        first.row = 0;
        runs.changed();
      } else {
        runs.dequeue();
      }
    }
    return merged.build();
  }
}
