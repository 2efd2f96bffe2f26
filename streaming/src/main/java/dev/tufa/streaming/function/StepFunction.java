package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The functions that {@link Steps} computes. As they are, they keep and sort their rows. A planner
 * spares that by putting the {@link PreviousReading} beside each row, and calling {@link #linked}.
 */
public enum StepFunction {
  INCREASE,
  RATE,
  TIME_WEIGHTED_AVG;

  /** What one step adds. */
  enum Measure {
    RISE,
    LOCF,
    LINEAR;

    double of(double before, double after, long millis) {
      return switch (this) {
        case RISE -> after < before ? after : after - before;
        case LOCF -> millis == 0 ? 0 : before * millis;
        case LINEAR -> millis == 0 ? 0 : (before + after) / 2 * millis;
      };
    }
  }

  public static Optional<StepFunction> of(FunctionDefinition function) {
    return function instanceof Builtin builtin && builtin.planner() instanceof Sorting sorting
        ? Optional.of(sorting.function)
        : Optional.empty();
  }

  FunctionDefinition definition() {
    return new Builtin(sqlName(), 2, this == TIME_WEIGHTED_AVG ? 3 : 2, false, new Sorting(this));
  }

  private String sqlName() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The call of these arguments, for rows that have the previous value and time as well. */
  public Call linked(List<Argument> arguments, int previousColumn, boolean countsLeadIn) {
    Argument time = arguments.get(1);
    Linked planner = new Linked(this, measure(new Arguments(sqlName(), arguments)), countsLeadIn);
    return new Call(
        new Builtin(sqlName(), 4, 4, false, planner),
        List.of(
            arguments.get(0),
            time,
            Argument.ofColumn(DataType.DOUBLE, previousColumn),
            Argument.ofColumn(time.type(), previousColumn + 1)));
  }

  private Measure measure(Arguments arguments) {
    if (this != TIME_WEIGHTED_AVG) {
      return Measure.RISE;
    }
    Object name = arguments.count() < 3 ? "locf" : arguments.get(2).value();
    return Stream.of(Measure.LOCF, Measure.LINEAR)
        .filter(method -> name instanceof String text && method.name().equalsIgnoreCase(text))
        .findFirst()
        .orElseThrow(() -> arguments.invalid(2, "'locf' or 'linear'"));
  }

  private record Linked(StepFunction function, Measure measure, boolean countsLeadIn)
      implements Function<Arguments, Builtin.Typed> {
    @Override
    public Builtin.Typed apply(Arguments arguments) {
      List<Argument> inputs = new ArrayList<>(arguments.all());
      inputs.set(0, arguments.number(0));
      return new Builtin.Typed(DataType.DOUBLE, new Steps(inputs, measure, countsLeadIn), function);
    }
  }

  private record Sorting(StepFunction function) implements Function<Arguments, Builtin.Typed> {
    @Override
    public Builtin.Typed apply(Arguments arguments) {
      Argument time = arguments.get(1);
      if (!time.type().isTime()) {
        throw arguments.invalid(1, "a TIMESTAMP or a DATE, not " + time.type());
      }
      List<Argument> own = new ArrayList<>(arguments.all());
      own.set(0, Argument.ofColumn(DataType.DOUBLE, 0));
      own.set(1, Argument.ofColumn(time.type(), 1));
      Gathering rows =
          new Gathering(
              List.of(arguments.number(0).withNanAsNull(), time),
              new InOrder(function.linked(own, 2, false)));
      return new Builtin.Typed(DataType.DOUBLE, rows.binding());
    }
  }

  private record InOrder(Call linked) implements Gathering.Finisher {
    @Override
    public @Nullable Object of(List<@Nullable Object[]> rows) {
      Accumulator total = Accumulator.factory(linked).get();
      @Nullable Object[] before = null;
      for (@Nullable Object[] row :
          rows.stream()
              .filter(row -> row[0] != null && row[1] != null)
              .sorted((first, second) -> Values.compare(first[1], second[1]))
              .toList()) {
        @Nullable Object[] step = Arrays.copyOf(row, 4);
        step[2] = before == null ? null : before[0];
        step[3] = before == null ? row[1] : before[1];
        total.add(step);
        before = row;
      }
      return total.result();
    }
  }
}
