package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.storage.log.LogView;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryPool;
import dev.tufa.streaming.memory.Spool;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a statement: its bindings, whether it is cancelled, and how far it reads each log. */
public final class Execution {
  /** Brings a derived log up to date with its sources, and may answer with a warning. */
  public interface CatchUp {
    Optional<String> await(StreamLog log, BooleanSupplier cancelled);
  }

  private final Bindings bindings;
  private final CatchUp catchUp;
  private final BooleanSupplier cancelled;
  private final Map<StreamLog, Long> ends = new HashMap<>();
  private final Map<StreamLog, LogView> views = new HashMap<>();
  private final Map<RowsRelation.Versions, Batch> tables = new HashMap<>();
  private final List<String> warnings = new CopyOnWriteArrayList<>();

  private final Map<Plan.Kept, Spool> kept = new HashMap<>();
  private final Modes modes = new Modes(this);
  private final Workspace workspace;

  /** What does not fit in {@code memory} goes to {@code dataFolder}, or else a temporary one. */
  public Execution(
      Bindings bindings,
      CatchUp catchUp,
      BooleanSupplier cancelled,
      MemoryPool memory,
      @Nullable Path dataFolder) {
    workspace = new Workspace(memory, dataFolder);
    this.bindings = bindings.cancelledBy(this::checkCancelled);
    this.catchUp = catchUp;
    this.cancelled = cancelled;
  }

  Bindings bindings() {
    return bindings;
  }

  Workspace workspace() {
    return workspace;
  }

  Modes modes() {
    return modes;
  }

  /** The rows that {@code rows} gave at the first call. */
  Feed kept(Plan.Kept part, Supplier<Feed> rows) {
    Spool spool = kept.get(part);
    if (spool == null) {
      spool = new Spool(workspace.newFile(), part.schema());
      Feeds.drain(rows.get(), this, spool::add);
      kept.put(part, spool);
    }
    return Feeds.of(spool);
  }

  /** Where this run stops reading a log. It is fixed at the first call. */
  long endOf(StreamLog log) {
    return ends.computeIfAbsent(
        log,
        key -> {
          catchUp.await(log, cancelled).ifPresent(warnings::add);
          return log.endOffset();
        });
  }

  /** Fixes a plain log's rows for a run on history: its end, and which of them are deleted. */
  void freeze(StreamLog log) {
    workspace.closeAtEnd(views.computeIfAbsent(log, StreamLog::view)::close);
    endOf(log);
  }

  @Nullable LogView viewOf(StreamLog log) {
    return views.get(log);
  }

  /** A table's rows, which are fixed at the first call. */
  Batch rowsOf(RowsRelation.Versions table, Supplier<Batch> now) {
    return tables.computeIfAbsent(table, key -> now.get());
  }

  /** The last step, in which sorted windows do all their work. */
  Step end() {
    return new Step(Step.Kind.END, Step.NO_CLOCK, RowProblems.strict(this::checkCancelled));
  }

  public void checkCancelled() {
    if (cancelled.getAsBoolean()) {
      throw new TufaException(ErrorCode.CANCELLED, "The query was cancelled.");
    }
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }
}
