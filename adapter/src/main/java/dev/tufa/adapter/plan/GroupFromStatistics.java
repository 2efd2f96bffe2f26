package dev.tufa.adapter.plan;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.storage.column.ScanRequest.Condition;
import dev.tufa.storage.column.ScanRequest.Kind;
import dev.tufa.storage.column.ScanRequest.Reading;
import dev.tufa.streaming.aggregate.GroupAggregate;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.Functions;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A GROUP BY of counts and extremes over column files. A run that has one key, and passes the
 * filters whole, is not read: one row with its statistics stands for it. Those rows and the others
 * are then grouped, with the counts summed.
 */
final class GroupFromStatistics {
  private final Plan.Group group;
  private final Plan.Scan scan;
  private final List<Condition> conditions;

  // The keys, and then a column for each call: as the files give it, and in the group's input.
  private final List<Reading> readings = new ArrayList<>();
  private final List<Integer> inputs = new ArrayList<>();

  private GroupFromStatistics(Plan.Group group, Plan.Scan scan, List<Condition> conditions) {
    this.group = group;
    this.scan = scan;
    this.conditions = conditions;
  }

  /** Null if the part is no such group, or most of its rows are not in files. */
  static @Nullable GroupFromStatistics of(Program program, Plan part, Execution execution) {
    if (!(part instanceof Plan.Group group)) {
      return null;
    }
    Plan below = group.input();
    while (below instanceof Plan.Project || below instanceof Plan.Filter) {
      below = below.inputs().get(0);
    }
    if (!(below instanceof Plan.Scan scan) || !ScanRun.isMostlyInFiles(scan, execution)) {
      return null;
    }
    ScanUse use = program.useOf(scan);
    List<Integer> keys = group.equals(use.taker) ? use.keySourcesOf(group.keys()) : null;
    ScanUse.Conditions conditions = use.conditions(execution.bindings());
    if (keys == null || !conditions.isExact()) {
      return null;
    }
    GroupFromStatistics found = new GroupFromStatistics(group, scan, conditions.all());
    keys.forEach(key -> found.readings.add(new Reading(key, Kind.VALUE)));
    found.inputs.addAll(group.keys());
    return group.calls().stream().allMatch(call -> found.add(call, use)) ? found : null;
  }

  private boolean add(Call call, ScanUse use) {
    Argument argument = call.arguments().isEmpty() ? null : call.arguments().get(0);
    String name = ScanUse.plainName(call);
    int source = -1;
    if (argument == null) {
      source = name.equals("count") ? scan.stream().schema().size() : -1;
    } else if (name.equals("count") && !argument.nanIsNull()) {
      source = use.sourceOf(argument.column());
    } else if (name.equals("min") || name.equals("max")) {
      source = use.numberSourceOf(argument);
    }
    Kind kind = name.equals("count") ? Kind.COUNT : name.equals("min") ? Kind.MIN : Kind.MAX;
    readings.add(new Reading(source, kind));
    inputs.add(argument == null ? -1 : argument.column());
    return source >= 0;
  }

  /**
   * Gives the groups in the order that the plan's own operators would.
   *
   * @param shareBy the scan's column by which those would be shared among the cores, or -1
   * @param input a pipeline from the scan to the group's input
   */
  Feed run(Program program, int shareBy, Pipeline input, Execution execution) {
    ScanRun rows =
        ScanRun.ofSummaries(
            program,
            scan,
            readings,
            conditions,
            batch -> summaries(input.push(0, batch, Step.NO_CLOCK, RowProblems.STRICT)),
            execution);
    int keyColumn = readings.indexOf(new Reading(shareBy, Kind.VALUE));
    int copies = keyColumn < 0 ? 1 : ParallelRun.CORES;
    return new ParallelRun(
        group.schema(), keyColumn, copies, rows, this::pipeline, column -> true, execution);
  }

  private Batch summaries(Batch rows) {
    Vector[] columns = new Vector[readings.size()];
    Arrays.setAll(
        columns,
        i -> readings.get(i).kind() == Kind.COUNT ? counts(rows, i) : rows.column(inputs.get(i)));
    return new Batch(columns, rows.size()).sealedCopy();
  }

  private Vector counts(Batch rows, int reading) {
    int column = inputs.get(reading);
    long[] counts = new long[rows.size()];
    Arrays.setAll(counts, row -> column >= 0 && rows.column(column).isNull(row) ? 0 : 1);
    return new LongVector(counts);
  }

  private Pipeline pipeline() {
    Schema schema = group.schema();
    int keys = group.keys().size();
    List<Call> calls = new ArrayList<>();
    for (Call call : group.calls()) {
      int column = keys + calls.size();
      calls.add(
          new Call(
              readings.get(column).kind() == Kind.COUNT
                  ? Functions.find("sum").orElseThrow()
                  : call.function(),
              List.of(Argument.ofColumn(schema.type(column), column))));
    }
    Pipeline pipeline = new Pipeline();
    GroupAggregate merger =
        new GroupAggregate(schema, IntStream.range(0, keys).boxed().toList(), calls);
    int merged = pipeline.add(merger, pipeline.addSource(schema));
    pipeline.add((rows, step) -> withZeros(rows), merged);
    return pipeline;
  }

  /** The sum of no counts is NULL. */
  private Batch withZeros(Batch results) {
    for (int i = 0; i < readings.size(); i++) {
      if (readings.get(i).kind() == Kind.COUNT
          && results.size() == 1
          && results.column(i).isNull(0)) {
        results.column(i).set(0, 0L);
      }
    }
    return results;
  }
}
