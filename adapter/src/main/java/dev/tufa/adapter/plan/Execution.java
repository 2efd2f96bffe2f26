package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.log.StreamLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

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
  private final Map<RowsRelation.Versions, Batch> tables = new HashMap<>();
  private final List<String> warnings = new CopyOnWriteArrayList<>();

  public Execution(Bindings bindings, CatchUp catchUp, BooleanSupplier cancelled) {
    this.bindings = bindings;
    this.catchUp = catchUp;
    this.cancelled = cancelled;
  }

  Bindings bindings() {
    return bindings;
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

  /** A table's rows, which are fixed at the first call. */
  Batch rowsOf(RowsRelation.Versions table, Supplier<Batch> now) {
    return tables.computeIfAbsent(table, key -> now.get());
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
