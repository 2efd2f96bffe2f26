package dev.tufa.adapter.expression;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.time.KeyClock;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlOperandCountRanges;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/** {@code generate_series(start, stop [, step])}, as an array. */
public final class Series extends Scalar {
  public static final Series INSTANCE = new Series();

  /** Of a series for one row of another table, whose items all go into one batch. */
  private static final int MAX_ITEMS = 10_000_000;

  private Series() {
    super(
        "generate_series",
        Series::resultType,
        OperandTypes.variadic(SqlOperandCountRanges.between(2, 3)));
  }

  private static RelDataType resultType(SqlOperatorBinding binding) {
    List<DataType> types = binding.collectOperandTypes().stream().map(SqlTypes::of).toList();
    boolean ofTimes =
        types.size() == 3
            && types.get(0).isTime()
            && types.get(1).isTime()
            && SqlTypeUtil.isInterval(binding.getOperandType(2));
    if (!ofTimes
        && !types.stream().allMatch(DataType::isInteger)
        && binding instanceof SqlCallBinding call) {
      throw SourceLocation.of(call.getCall())
          .error(
              ErrorCode.INVALID_PARAMETER,
              "generate_series takes whole numbers, or two times and an interval.");
    }
    return SqlTypes.toCalcite(
        binding.getTypeFactory(),
        DataType.arrayOf(ofTimes ? DataType.TIMESTAMP : DataType.BIGINT),
        true);
  }

  @Override
  public BoxedCall bind(RexCall call) {
    return strict(
        call,
        values -> {
          LongArrayList items = new LongArrayList();
          items(call, Arrays.asList(values)).limit(MAX_ITEMS + 1L).forEach(items::add);
          if (items.size() > MAX_ITEMS) {
            throw new TufaException(
                ErrorCode.LIMIT_EXCEEDED,
                "A series whose ends come from rows may have "
                    + MAX_ITEMS
                    + " items. Use a longer step.");
          }
          return items;
        });
  }

  /** The items, given the operands' stored values. Months are added one step after another. */
  public static LongStream items(RexCall call, List<?> values) {
    if (values.stream().anyMatch(Objects::isNull)) {
      return LongStream.empty();
    }
    List<DataType> types = SqlTypes.ofOperands(call);
    long start = (Long) values.get(0) * KeyClock.millisPerUnit(types.get(0));
    long stop = (Long) values.get(1) * KeyClock.millisPerUnit(types.get(1));
    long step = values.size() < 3 ? 1 : (Long) values.get(2);
    if (step == 0) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER, "The step of generate_series cannot be zero.");
    }
    LongPredicate isWithin = item -> step > 0 ? item <= stop : item >= stop;
    if (Util.last(types).kind() == DataType.Kind.INTERVAL_MONTHS) {
      return LongStream.iterate(
          start,
          isWithin,
          time ->
              Instant.ofEpochMilli(time)
                  .atZone(ZoneOffset.UTC)
                  .plusMonths(step)
                  .toInstant()
                  .toEpochMilli());
    }
    long last = Long.divideUnsigned(step > 0 ? stop - start : start - stop, Math.abs(step));
    return isWithin.test(start)
        ? LongStream.rangeClosed(0, last < 0 ? Long.MAX_VALUE : last).map(i -> start + i * step)
        : LongStream.empty();
  }
}
