package dev.tufa.storage.job;

import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.LogEntry;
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
  private final BitSet lateRows = new BitSet();
  private final NavigableMap<Integer, List<Stray>> strays = new TreeMap<>();
  private final NavigableMap<Integer, RuntimeException> failures = new TreeMap<>();

  ProblemRecorder(Layout source) {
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
    Schema schema = source.schema();
    int column = source.timeColumn();
    Long time =
        column >= 0 && pushed.rows().column(column).get(row) instanceof Long stored
            ? stored * KeyClock.millisPerUnit(schema.type(column))
            : null;
    String text = Problem.textOf(schema, pushed.rows(), row);
    return new Problem(kind, pushed.offsetOf(row), time, clock, text, cause);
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
