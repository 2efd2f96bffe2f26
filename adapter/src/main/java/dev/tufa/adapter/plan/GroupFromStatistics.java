package dev.tufa.adapter.plan;

import dev.tufa.storage.column.ScanRequest.Condition;
import dev.tufa.storage.column.ScanRequest.Kind;
import dev.tufa.storage.column.ScanRequest.Reading;
import dev.tufa.streaming.aggregate.SharedGroups;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.Functions;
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

  /** Null if it is no such group, or most of its rows are not in files. */
  static @Nullable GroupFromStatistics of(
      Program program, Plan.Group group, Plan.Scan scan, Execution execution) {
    if (!ScanRun.isMostlyInFiles(scan, execution)) {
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

  ScanRun open(Program program, Execution execution) {
    return ScanRun.ofSummaries(program, scan, readings, conditions, execution);
  }

  /** Rows of the group's input, in the form that the files give. */
  Batch summaries(Batch rows) {
    Vector[] columns = new Vector[readings.size()];
    Arrays.setAll(
        columns,
        i -> readings.get(i).kind() == Kind.COUNT ? counts(rows, i) : rows.column(inputs.get(i)));
    return new Batch(columns, rows.size());
  }

  private Vector counts(Batch rows, int reading) {
    int column = inputs.get(reading);
    long[] counts = new long[rows.size()];
    Arrays.setAll(counts, row -> column >= 0 && rows.column(column).isNull(row) ? 0 : 1);
    return new LongVector(counts);
  }

  /** The groups of summaries. */
  SharedGroups newGroups(boolean keepsOrder) {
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
    return new SharedGroups(
        schema, IntStream.range(0, keys).boxed().toList(), calls, column -> true, keepsOrder);
  }

  /** The sum of no counts is NULL. */
  Batch withZeros(Batch results) {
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
