package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.udf.score.AnomalyOptions;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The model behind each {@link AnomalyReading}. Calls with the same arguments share one per key.
 */
record AnomalyScores(List<Argument> inputs, long millisPerTimeUnit, AnomalyOptions options)
    implements Model<AnomalyReading> {

  static AnomalyScores of(AnomalyReading reading, Arguments arguments) {
    return of(List.of(value(reading, arguments)), arguments);
  }

  /** Reads the time and the options, which follow the {@code values}. */
  static AnomalyScores of(List<Argument> values, Arguments arguments) {
    int time = values.size();
    boolean givesTime = arguments.count() > time && arguments.get(time).type().isTime();
    boolean inDays = givesTime && arguments.get(time).type().kind() == DataType.Kind.DATE;
    int first = givesTime ? time + 1 : time;
    ZoneId zone = zone(arguments, first);
    int given = arguments.count() - first - (zone == null ? 0 : 1);
    if (!givesTime && (zone != null || given > 3)) {
      throw arguments.invalid(
          time,
          "a TIMESTAMP or DATE when there "
              + (zone == null ? "are so many arguments" : "is a zone"));
    }
    AnomalyOptions options = options(arguments, first, given, givesTime);
    return new AnomalyScores(
        givesTime
            ? Stream.concat(values.stream(), Stream.of(arguments.get(time))).toList()
            : values,
        inDays ? Values.MILLIS_PER_DAY : 1,
        // A DATE is the same day in every zone.
        zone == null || inDays ? options : options.inZone(zone));
  }

  private static Argument value(AnomalyReading reading, Arguments arguments) {
    DataType type = arguments.get(0).type();
    if (!isArray(arguments.get(0)) && reading == AnomalyReading.ANOMALY_CAUSES) {
      throw arguments.invalid(0, "an array of numbers, such as ARRAY[cpu, memory], not " + type);
    }
    if (!isArray(arguments.get(0)) || !reading.takesArrays()) {
      return arguments.number(0);
    }
    if (!type.element().isNumeric()) {
      throw arguments.invalid(0, "a number or an array of numbers, not " + type);
    }
    return arguments.get(0);
  }

  private static boolean isArray(Argument argument) {
    return argument.type().kind() == DataType.Kind.ARRAY;
  }

  /** The last argument, if it names a zone. Only a direction may be other text. */
  private static @Nullable ZoneId zone(Arguments arguments, int first) {
    int last = arguments.count() - 1;
    if (last < first || !(arguments.get(last).value() instanceof String text)) {
      return null;
    }
    try {
      return ZoneId.of(text);
    } catch (DateTimeException e) {
      if (last == first + 1 && !text.contains("/")) {
        return null;
      }
      String zone = "a zone such as 'Europe/Berlin', not '" + text + "'";
      throw arguments.invalid(last, last == first ? "a sensitivity or " + zone : zone);
    }
  }

  private static AnomalyOptions options(
      Arguments arguments, int first, int given, boolean givesTime) {
    if (given > 3) {
      throw arguments.invalid(first + 3, "a zone such as 'Europe/Berlin'");
    }
    double any = Double.POSITIVE_INFINITY;
    String expected = (givesTime ? "" : "a TIMESTAMP, a DATE or ") + "a constant sensitivity";
    double sensitivity = given > 0 ? arguments.constant(first, -any, any, expected) : 1;
    if (!((given > 1 ? arguments.get(first + 1).value() : "both") instanceof String direction)) {
      throw arguments.invalid(first + 1, "a direction: 'both', 'up' or 'down'");
    }
    double minDeviation =
        given > 2 ? arguments.constant(first + 2, -any, any, "a constant min_deviation") : 0;
    if (minDeviation != 0 && isArray(arguments.get(0))) {
      throw arguments.invalid(
          first + 2, "0 or left out: the columns of an array have no one unit for min_deviation");
    }
    try {
      return new AnomalyOptions(sensitivity, direction, minDeviation);
    } catch (IllegalArgumentException e) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER, arguments.function() + ": " + e.getMessage() + ".", e);
    }
  }

  @Override
  public Kernels newKernels(List<AnomalyReading> readings) {
    int[] resultOf = Arrays.stream(AnomalyReading.values()).mapToInt(readings::indexOf).toArray();
    return isArray(inputs.get(0))
        ? () -> new AnomalyKernel.OfArrays(this, resultOf)
        : () -> new AnomalyKernel.OfNumbers(this, resultOf);
  }
}
