package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.Purity;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.Functions;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.window.WindowCall;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How the rows of a bounded plan's one scan can be shared among copies of the plan, so that their
 * outputs, merged by cause, are the plan's.
 *
 * @param keyColumn a column of the scan that every stateful part has among its keys; or -1 if there
 *     is no such part, and whole batches are shared out
 */
record Split(Plan plan, Plan.Scan scan, int keyColumn) {
  /** The highest part that can be split, of those that all of a plan's rows come through. */
  static Optional<Split> find(Plan plan, Predicate<Plan> hasOwnRun, Function<Plan, Mode> modes) {
    return hasOwnRun.test(plan)
        ? Optional.empty()
        : of(plan, hasOwnRun, modes)
            .or(
                () ->
                    plan instanceof Plan.Stage stage
                        ? find(stage.input(), hasOwnRun, modes)
                        : Optional.empty());
  }

  private static Optional<Split> of(
      Plan plan, Predicate<Plan> hasOwnRun, Function<Plan, Mode> modes) {
    Set<Plan> parts = Program.partsOf(plan);
    List<Plan.Scan> scans =
        parts.stream().filter(Plan.Scan.class::isInstance).map(Plan.Scan.class::cast).toList();
    if (!parts.stream().allMatch(part -> canBeCopied(part, modes))
        || parts.stream().anyMatch(hasOwnRun)
        || scans.stream().map(scan -> List.of(scan.stream(), scan.bounds())).distinct().count()
            != 1) {
      return Optional.empty();
    }
    Plan.Scan scan = scans.stream().filter(Plan.Scan::withOffset).findFirst().orElse(scans.get(0));
    List<Plan.Keyed> keyed =
        parts.stream().filter(Plan.Keyed.class::isInstance).map(Plan.Keyed.class::cast).toList();
    if (keyed.isEmpty()) {
      return parts.stream().anyMatch(Plan.Filter.class::isInstance)
          ? Optional.of(new Split(plan, scan, -1))
          : Optional.empty();
    }
    Set<DataType.Storage> hashable = Set.of(DataType.Storage.TEXT, DataType.Storage.LONG);
    return IntStream.range(0, scan.stream().schema().size())
        .filter(column -> hashable.contains(scan.schema().type(column).storage()))
        .filter(column -> keyed.stream().allMatch(stage -> isKey(stage, column)))
        .mapToObj(column -> new Split(plan, scan, column))
        .findFirst();
  }

  /**
   * If all its stateful parts are windows, the scan's columns that each has among its keys. Only
   * the rows that agree in those need then come in order. Otherwise empty.
   */
  List<Integer> windowKeys() {
    List<Plan> keyed = Program.partsOf(plan).stream().filter(Plan.Keyed.class::isInstance).toList();
    return keyed.isEmpty() || !keyed.stream().allMatch(Plan.Window.class::isInstance)
        ? List.of()
        : IntStream.range(0, scan.stream().schema().size())
            .filter(column -> keyed.stream().allMatch(window -> isKey((Plan.Keyed) window, column)))
            .boxed()
            .toList();
  }

  private static boolean isKey(Plan.Keyed stage, int scanColumn) {
    return stage.keys().stream()
        .flatMap(key -> Lineage.of(stage.input(), key).stream())
        .anyMatch(from -> from.exact() && from.column() == scanColumn);
  }

  private static boolean canBeCopied(Plan part, Function<Plan, Mode> modes) {
    if (part instanceof Plan.Project project) {
      return project.items().stream().allMatch(Purity::isPure);
    } else if (part instanceof Plan.Filter filter) {
      return Purity.isPure(filter.condition());
    } else if (part instanceof Plan.Window window) {
      return isOurs(window.calls().stream().map(WindowCall::call))
          && modes.apply(part) == Mode.ORDERED;
    } else if (part instanceof Plan.Group group) {
      return isOurs(group.calls().stream());
    } else if (part instanceof Plan.HopGroup hop) {
      return isOurs(hop.calls().stream()) && modes.apply(part) == Mode.ORDERED;
    }
    return part instanceof Plan.Scan || part instanceof Plan.Hop || part instanceof Plan.Union;
  }

  private static boolean isOurs(Stream<Call> calls) {
    return calls.allMatch(call -> Functions.all().contains(call.function()));
  }
}
