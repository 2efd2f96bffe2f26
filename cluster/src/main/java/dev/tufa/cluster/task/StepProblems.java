package dev.tufa.cluster.task;

import dev.tufa.storage.job.Problem;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.operator.RowProblems;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The late, stray and failed rows of one step, each once however many operators report it. */
final class StepProblems implements RowProblems {
  private final BiFunction<Batch, Integer, String> texts;
  private final Batch rows;
  private final long clock;
  private final Rejects rejects;
  private final Set<List<Object>> seen = new HashSet<>();

  /** A tick has no rows. */
  StepProblems(BiFunction<Batch, Integer, String> texts, Batch rows, long clock, Rejects rejects) {
    this.texts = texts;
    this.rows = rows;
    this.clock = clock;
    this.rejects = rejects;
  }

  @Override
  public void failed(int cause, RuntimeException failure) {
    add(Problem.Kind.REJECTED, cause, Problem.causeOf(failure));
  }

  @Override
  public void late(int cause) {
    add(Problem.Kind.LATE, cause, Problem.MOVED_ON);
  }

  @Override
  public void stray(int cause, List<@Nullable Object> key, long time) {
    rejects.add(Problem.stray(key, time, clock));
  }

  private void add(Problem.Kind kind, int row, String cause) {
    if (seen.add(List.of(kind, row))) {
      String text = row < rows.size() ? texts.apply(rows, row) : "";
      rejects.add(new Problem(kind, null, null, clock, text, cause));
    }
  }
}
