package dev.tufa.storage.job;

import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.Signal;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Deals the output of a {@link SharedPipeline} to its members' logs. Like a {@link Run}, it is
 * silent towards each log up to the point that the log already reflects.
 */
final class Fanout {
  /** Hears that a member failed in the step that began at a position. */
  interface FailureListener {
    void failed(int member, LogPosition before, TufaException failure);
  }

  private static final class Branch {
    final StreamLog log;
    final LogPosition silentThrough;
    final IntArrayList rows = new IntArrayList();

    Branch(StreamLog log) {
      this.log = log;
      silentThrough = log.cause();
    }
  }

  private final SharedPipeline<?> pipeline;
  private final FailureListener listener;
  private final Int2ObjectMap<Branch> branches = new Int2ObjectOpenHashMap<>();
  private final NavigableSet<LogPosition> silences = new TreeSet<>();
  private final List<Branch> due = new ArrayList<>();
  private final RowSelector selector = new RowSelector();

  Fanout(SharedPipeline<?> pipeline, FailureListener listener) {
    this.pipeline = pipeline;
    this.listener = listener;
  }

  void add(int member, StreamLog log) {
    Branch branch = new Branch(log);
    branches.put(member, branch);
    silences.add(branch.silentThrough);
  }

  void remove(int member) {
    branches.remove(member);
    pipeline.remove(member);
  }

  /** How far the step from a position may go, so that no log's silence ends inside it. */
  LogPosition limit(LogPosition position) {
    while (!silences.isEmpty() && !position.isBefore(silences.first())) {
      silences.pollFirst();
    }
    return silences.isEmpty() ? LogPosition.LAST : silences.first();
  }

  /**
   * Writes the output of one step. A member that failed in it gets none, so it can resume there.
   */
  void emit(LogPosition before, LogPosition after, Batch rows, @Nullable Signal signal) {
    pipeline.drainFailures(
        (member, failure) -> {
          remove(member);
          listener.failed(member, before, failure);
        });
    long[] members = rows.longs(rows.width() - 1).values;
    for (int row = 0; row < rows.size(); row++) {
      Branch branch = branches.get((int) members[row]);
      if (branch != null && !before.isBefore(branch.silentThrough)) {
        if (branch.rows.isEmpty()) {
          due.add(branch);
        }
        branch.rows.add(row);
      }
    }
    if (signal != null) {
      branches.values().stream()
          .filter(branch -> signal.isFor(branch.log) && !before.isBefore(branch.silentThrough))
          .filter(branch -> branch.rows.isEmpty())
          .forEach(due::add);
    }
    Vector[] columns = new Vector[rows.width() - 1];
    Arrays.setAll(columns, rows::column);
    for (Branch branch : due) {
      Batch own =
          selector.select(rows.withColumns(columns), branch.rows.elements(), branch.rows.size());
      branch.rows.clear();
      boolean signalled = signal != null && signal.isFor(branch.log);
      branch.log.emit(
          after, own.sealedCopy(), signal != null && signalled ? signal.onward() : null);
    }
    due.clear();
  }
}
