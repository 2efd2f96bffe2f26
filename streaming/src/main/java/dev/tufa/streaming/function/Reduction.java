package dev.tufa.streaming.function;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The aggregates that keep one value, and for {@code arg_min} and {@code arg_max} what it was
 * chosen by. Rows whose last argument is NULL are skipped, but by {@code single_value}.
 */
record Reduction(List<Argument> inputs, Rule rule) implements Aggregation<Builtin.Only> {
  /** Named as in SQL. */
  enum Rule {
    ANY_VALUE,
    SINGLE_VALUE,
    ARG_MIN,
    ARG_MAX,
    /** Like ARG_MAX, but of rows that tie it takes the last. */
    LAST,
    BIT_AND,
    BIT_OR,
    BIT_XOR;

    FunctionDefinition definition() {
      int arity = this == ARG_MIN || this == ARG_MAX ? 2 : 1;
      return new Builtin(name().toLowerCase(Locale.ROOT), arity, arity, false, this::plan);
    }

    Builtin.Typed plan(Arguments arguments) {
      DataType type = arguments.get(0).type();
      if (name().startsWith("BIT_") && !type.isInteger()) {
        throw arguments.invalid(0, "an integer, not " + type);
      }
      return new Builtin.Typed(type, new Reduction(arguments.all(), this), Builtin.Only.RESULT);
    }
  }

  /** {@code first} and {@code last}: by their second argument, or else by arrival. */
  static Builtin.Typed planEdge(Arguments arguments, boolean last) {
    if (arguments.count() == 2 && arguments.get(1).isConstant()) {
      throw arguments.invalid(1, "the time to go by. For a place, use lag or nth_value");
    }
    return arguments.count() == 1
        ? EdgeValue.plan(arguments, last)
        : (last ? Rule.LAST : Rule.ARG_MIN).plan(arguments);
  }

  @Override
  public Summary newSummary(List<Builtin.Only> readings) {
    return new Kept(this);
  }

  private static final class Kept implements Summary {
    private final Reduction call;
    private @Nullable Object value;
    private @Nullable Object key;
    private long rows;

    Kept(Reduction call) {
      this.call = call;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      Vector keys = inputs[call.inputs.size() - 1];
      for (int row = from; row < to && (rows == 0 || call.rule != Rule.ANY_VALUE); row++) {
        if (!keys.isNull(row) || call.rule == Rule.SINGLE_VALUE) {
          take(inputs[0].get(row), keys.get(row), 1);
        }
      }
    }

    private void take(@Nullable Object other, @Nullable Object otherKey, long count) {
      if (rows == 0
          || (call.rule == Rule.ARG_MIN && Values.compare(otherKey, key) < 0)
          || (call.rule == Rule.LAST && Values.compare(otherKey, key) >= 0)
          || (call.rule == Rule.ARG_MAX && Values.compare(otherKey, key) > 0)) {
        value = other;
        key = otherKey;
      } else if (call.rule == Rule.BIT_AND) {
        value = bits(value) & bits(other);
      } else if (call.rule == Rule.BIT_OR) {
        value = bits(value) | bits(other);
      } else if (call.rule == Rule.BIT_XOR) {
        value = bits(value) ^ bits(other);
      }
      rows += count;
    }

    private static long bits(@Nullable Object value) {
      return (Long) requireNonNull(value);
    }

    @Override
    public void merge(Summary later) {
      Kept other = (Kept) later;
      if (other.rows > 0) {
        take(other.value, other.key, other.rows);
      }
    }

    @Override
    public void clear() {
      value = null;
      key = null;
      rows = 0;
    }

    @Override
    public void report(Vector[] results, int at) {
      if (call.rule == Rule.SINGLE_VALUE && rows > 1) {
        throw new TufaException(
            ErrorCode.INVALID_VALUE,
            "A subquery that stands for one value gave more than one row. Use an aggregate in it, or LIMIT 1.");
      }
      results[0].set(at, value);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(rows);
      ValueCodec.write(out, call.inputs.get(0).type(), value);
      ValueCodec.write(out, keyType(), key);
    }

    @Override
    public void read(DataInput in) throws IOException {
      rows = in.readLong();
      value = ValueCodec.read(in, call.inputs.get(0).type());
      key = ValueCodec.read(in, keyType());
    }

    private DataType keyType() {
      return call.inputs.get(call.inputs.size() - 1).type();
    }

    @Override
    public long memoryBytes() {
      return 96;
    }
  }
}
