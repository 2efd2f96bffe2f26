package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Vector;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An operator's calls, sorted into groups that share a state, with their working vectors. */
public final class Calls {
  private final Inputs inputs = new Inputs();
  private final Map<CallGroup.Identity<?>, CallGroup<?>> groups = new LinkedHashMap<>();
  private final List<Vector> results = new ArrayList<>();

  /** The aggregates of a GROUP BY over input that ends. */
  public static Calls ofWholeGroup(List<Call> aggregates) {
    Calls calls = new Calls();
    for (Call call : aggregates) {
      Binding<?> binding = call.function().bind(call.arguments(), Over.GROUP);
      calls.add(call, call.resultType(), forWholeGroup(binding), Over.GROUP.frame());
    }
    return calls;
  }

  private static <R> Binding<R> forWholeGroup(Binding<R> binding) {
    return binding.family() instanceof Aggregation<R> family
        ? new Binding<>(family.forWholeGroup(binding.reading()), binding.reading())
        : binding;
  }

  /** The aggregates of a GROUP BY by windows. */
  public static Calls ofGroup(List<Call> aggregates) {
    Calls calls = new Calls();
    aggregates.forEach(call -> calls.add(call, Over.GROUP));
    return calls;
  }

  /** Adds a call. All are added before any state is made. */
  public void add(Call call, Over over) {
    DataType type = call.resultType();
    add(call, type, call.function().bind(call.arguments(), over), over.frame());
  }

  @SuppressWarnings("unchecked") // An identity and its group have the same family.
  private <R> void add(Call call, DataType type, Binding<R> binding, Frame frame) {
    var identity =
        new CallGroup.Identity<>(binding.family(), frame, call.distinct(), call.filterColumn());
    var group =
        (CallGroup<R>) groups.computeIfAbsent(identity, same -> new CallGroup<>(identity, inputs));
    results.add(group.resultOf(binding.reading(), type));
  }

  public CallGroup<?>[] groups() {
    return groups.values().toArray(CallGroup<?>[]::new);
  }

  /** Each call's result. */
  public List<Vector> results() {
    return results;
  }

  /** Fills the groups' inputs: the row r goes to {@code positions[r]}. */
  public void scatter(Batch rows, int[] positions) {
    inputs.fill(rows, positions);
  }

  /** Has the groups read the rows where they lie. Their inputs are then filled in no other way. */
  public void take(Batch rows) {
    inputs.borrow(rows);
  }

  void load(@Nullable Object[] row) {
    inputs.load(row);
  }

  /** Readies the results for {@code size} new rows. */
  public void resetResults(int size) {
    for (Vector result : results) {
      result.reset(size);
    }
  }
}
