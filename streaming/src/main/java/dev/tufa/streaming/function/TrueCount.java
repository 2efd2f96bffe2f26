package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import java.util.List;

/** {@code count_if(condition)}. */
record TrueCount(List<Argument> inputs) implements Aggregation<Builtin.Only> {
  static Builtin.Typed plan(Arguments arguments) {
    DataType type = arguments.get(0).type();
    if (type.kind() != DataType.Kind.BOOLEAN) {
      throw arguments.invalid(0, "a condition, not " + type);
    }
    return new Builtin.Typed(DataType.BIGINT, new TrueCount(arguments.all()), Builtin.Only.RESULT);
  }

  @Override
  public Summary newSummary(List<Builtin.Only> readings) {
    return new FilteredSummary(new Count(List.of()).newSummary(readings), 0);
  }
}
