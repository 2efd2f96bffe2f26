package dev.tufa.storage.job;

import dev.tufa.storage.log.Confluence;
import dev.tufa.storage.log.ConfluenceRows;
import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.time.KeyClock;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists a job's late, stray and failed rows, each once however many operators report it. The lists
 * are part of the job's snapshots, so a replay lists nothing twice.
 */
final class ProblemRecorder implements RowProblems {
  final ProblemList late = new ProblemList();
  final ProblemList failed = new ProblemList();

  private record Stray(List<@Nullable Object> key, long time) {}

  private final Layout source;
  private final @Nullable Confluence confluence;
  private final BitSet lateRows = new BitSet();
  private final NavigableMap<Integer, List<Stray>> strays = new TreeMap<>();
  private final NavigableMap<Integer, RuntimeException> failures = new TreeMap<>();

  /** A confluence's rows are listed as their own streams have them. */
  ProblemRecorder(Layout source, @Nullable Confluence confluence) {
    this.confluence = confluence;
    this.source = source;
  }

  @Override
  public void failed(int cause, RuntimeException failure) {
    failures.putIfAbsent(cause, failure);
  }

  @Override
  public void late(int cause) {
    lateRows.set(cause);
  }

  @Override
  public void stray(int cause, List<@Nullable Object> key, long time) {
    strays.computeIfAbsent(cause, row -> new ArrayList<>()).add(new Stray(key, time));
  }

  /** Lists what was reported in one step, which pushed these rows or, without them, was a tick. */
  void endStep(@Nullable LogEntry pushed, long clock) {
    if (!lateRows.isEmpty() || !strays.isEmpty()) {
      listLate(pushed, clock);
    }
    while (failures.size() > ProblemList.KEPT) {
      failures.pollFirstEntry();
      failed.skip(1);
    }
    failures.forEach(
        (row, failure) ->
            failed.add(
                problem(Problem.Kind.REJECTED, pushed, row, clock, Problem.causeOf(failure))));
    failures.clear();
  }

  private void listLate(@Nullable LogEntry pushed, long clock) {
    BitSet rows = (BitSet) lateRows.clone();
    strays.keySet().forEach(rows::set);
    int all = lateRows.cardinality() + strays.values().stream().mapToInt(List::size).sum();
    int unlisted = Math.max(0, all - ProblemList.KEPT);
    late.skip(unlisted);
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      for (Stray stray : strays.getOrDefault(row, List.of())) {
        if (unlisted-- <= 0) {
          late.add(Problem.stray(stray.key, stray.time, clock));
        }
      }
      if (lateRows.get(row) && unlisted-- <= 0) {
        late.add(problem(Problem.Kind.LATE, pushed, row, clock, Problem.MOVED_ON));
      }
    }
    lateRows.clear();
    strays.clear();
  }

  private Problem problem(
      Problem.Kind kind, @Nullable LogEntry pushed, int row, long clock, String cause) {
    if (pushed == null) {
      return new Problem(kind, null, null, clock, "", cause);
    }
    Batch rows = pushed.rows();
    if (confluence == null) {
      return problem(kind, source, rows, row, pushed.offsetOf(row), clock, cause);
    }
    ConfluenceRows form = confluence.rows();
    int input = ConfluenceRows.inputOf(rows, row);
    Batch own = form.columnsOf(input, form.layout().convert(rows.copy(row, row + 1), source));
    return problem(
        kind, form.inputs().get(input), own, 0, ConfluenceRows.offsetOf(rows, row), clock, cause);
  }

  private static Problem problem(
      Problem.Kind kind,
      Layout layout,
      Batch rows,
      int row,
      long offset,
      long clock,
      String cause) {
    Schema schema = layout.schema();
    int column = layout.timeColumn();
    Long time =
        column >= 0 && rows.column(column).get(row) instanceof Long stored
            ? stored * KeyClock.millisPerUnit(schema.type(column))
            : null;
    String text = Problem.textOf(schema, rows, row);
    return new Problem(kind, offset, time, clock, text, cause);
  }

  List<Problem> list() {
    return Stream.concat(late.list().stream(), failed.list().stream()).toList();
  }

  long count() {
    return late.count() + failed.count();
  }

  void write(DataOutput out) throws IOException {
    late.write(out);
    failed.write(out);
  }

  ProblemRecorder read(DataInput in) throws IOException {
    late.read(in);
    failed.read(in);
    return this;
  }
}
