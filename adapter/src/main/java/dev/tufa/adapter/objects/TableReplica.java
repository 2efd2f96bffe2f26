package dev.tufa.adapter.objects;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Footprint;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A {@link StoredTable}'s rows with their ids, up to some point in its log. Not thread-safe. */
final class TableReplica {
  private final Schema schema;
  private final int idColumn;
  private final LogReader reader;
  private @Nullable LogEntry ahead;
  private Batch built;

  // The changes that `built` lacks.
  private BatchBuilder added;
  private LongSet removed = new LongOpenHashSet();

  TableReplica(StreamLog changes) {
    schema = changes.schema();
    idColumn = schema.size() - 1;
    reader = changes.read(changes.startOffset());
    built = Batch.empty(schema);
    added = new BatchBuilder(schema);
  }

  /** Says whether anything changed. */
  @CanIgnoreReturnValue
  boolean advance(long clock) {
    boolean changed = false;
    for (ahead = ahead == null ? reader.poll() : ahead;
        ahead != null && ahead.clock() <= clock;
        ahead = reader.poll()) {
      note(ahead);
      changed = true;
      if (removed.size() > Math.max(size(), Batch.PREFERRED_ROWS)) {
        merge();
      }
    }
    return changed;
  }

  private void note(LogEntry entry) {
    Batch rows = entry.rows();
    LongVector ids = rows.longs(idColumn);
    IntStream.range(0, rows.size())
        .filter(row -> !ids.isNull(row))
        .forEach(row -> removed.add(ids.values[row]));
    Vector[] columns = rows.columns().clone();
    columns[idColumn] =
        new LongVector(LongStream.range(entry.firstOffset(), entry.endOffset()).toArray());
    copy(rows.withColumns(columns), IntStream.range(0, rows.size()).filter(ids::isNull), added);
  }

  private static void copy(Batch from, IntStream rows, BatchBuilder target) {
    int[] chosen = rows.toArray();
    target.addRows(new RowSelector().select(from, chosen, chosen.length), 0, chosen.length);
  }

  private void merge() {
    BatchBuilder merged = new BatchBuilder(schema);
    for (Batch part : Arrays.asList(built, added.build())) {
      long[] ids = part.longs(idColumn).values;
      copy(
          part, IntStream.range(0, part.size()).filter(row -> !removed.contains(ids[row])), merged);
    }
    built = merged.build().sealedCopy();
    added = new BatchBuilder(schema);
    removed = new LongOpenHashSet();
  }

  int size() {
    return built.size() + added.size() - removed.size();
  }

  Batch rows() {
    if (added.size() > 0 || !removed.isEmpty()) {
      merge();
    }
    return built;
  }

  long memoryBytes() {
    return Arrays.stream(built.columns()).mapToLong(each -> Footprint.of(each, built.size())).sum();
  }
}
