package dev.tufa.adapter.function;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Accumulator;
import dev.tufa.streaming.function.Aggregation;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Binding;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.function.Kernels;
import dev.tufa.streaming.function.Model;
import dev.tufa.streaming.function.Over;
import dev.tufa.streaming.function.Summary;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A user's class with {@code init}, {@code add} and {@code result}, as Calcite and Kylin define
 * them. It is shown each row once, in order. As there, a row with a NULL argument is left out.
 */
public final class UserAggregate implements FunctionDefinition {
  private final String name;
  private final UserMethod init;
  private final UserMethod add;
  private final UserMethod result;
  private final DataType resultType;

  private final Class<?> type;
  private final boolean isSequential;

  UserAggregate(String name, Class<?> type) {
    this(name, type, true);
  }

  private UserAggregate(String name, Class<?> type, boolean isSequential) {
    this.type = type;
    this.isSequential = isSequential;
    this.name = name;
    init = UserMethod.find(type, "init");
    add = UserMethod.find(type, "add");
    result = UserMethod.find(type, "result");
    resultType = result.resultType();
  }

  /** The same function, for GROUP BY. */
  public FunctionDefinition inGroups() {
    return new UserAggregate(name, type, false);
  }

  static boolean isOne(Class<?> type) {
    return Arrays.stream(type.getMethods()).anyMatch(method -> method.getName().equals("init"));
  }

  /** Whether its state can go into a snapshot. */
  public boolean isSerializable() {
    Object state = init.call();
    return state == null || state instanceof Serializable;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public int minArguments() {
    return add.method().getParameterCount() - 1;
  }

  @Override
  public int maxArguments() {
    return minArguments();
  }

  @Override
  public boolean isSequential() {
    return isSequential;
  }

  @Override
  public DataType resultType(List<Argument> arguments) {
    return resultType;
  }

  @Override
  public Binding<?> bind(List<Argument> arguments, Over over) {
    return new Binding<>(
        isSequential ? new Use(this, arguments) : new Grouped(this, arguments), name);
  }

  Accumulator accumulator(List<DataType> types) {
    return new State(types);
  }

  private record Use(UserAggregate function, List<Argument> inputs) implements Model<String> {
    @Override
    public Kernels newKernels(List<String> readings) {
      List<DataType> types = inputs.stream().map(Argument::type).toList();
      return () -> function.new State(types);
    }
  }

  /** In a GROUP BY on history, where no two states are ever merged. */
  private record Grouped(UserAggregate function, List<Argument> inputs)
      implements Aggregation<String> {
    @Override
    public Summary newSummary(List<String> readings) {
      return function.new State(inputs.stream().map(Argument::type).toList());
    }
  }

  private final class State implements dev.tufa.streaming.function.Kernel, Accumulator, Summary {
    /** A user's object cannot be measured. */
    private static final int ASSUMED_BYTES = 256;

    private final List<DataType> types;
    private @Nullable Object value = init.call();

    State(List<DataType> types) {
      this.types = types;
    }

    @Override
    public void add(@Nullable Object[] row) {
      @Nullable Object[] arguments =
          Arrays.asList(row).contains(null) ? null : add.arguments(1, types, row);
      if (arguments != null) {
        arguments[0] = value;
        value = add.call(arguments);
      }
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      Batch rows = new Batch(Arrays.copyOf(inputs, types.size()), to);
      for (int row = from; row < to; row++) {
        add(rows.row(row));
      }
    }

    @Override
    public @Nullable Object result() {
      return SqlTypes.fromRuntime(resultType, result.call(value));
    }

    @Override
    public void merge(Summary later) {
      throw new IllegalStateException("A user's aggregate has no merge");
    }

    @Override
    public void clear() {
      value = init.call();
    }

    @Override
    public void report(Vector[] results, int at) {
      results[0].set(at, result());
    }

    @Override
    public void process(dev.tufa.streaming.function.Run run) {
      Batch rows = new Batch(run.inputs, run.to);
      for (int position = run.from; position < run.to; position++) {
        try {
          add(rows.row(position));
          run.results[0].set(position, result());
        } catch (TufaException e) {
          run.fail(position, e);
        }
      }
    }

    @Override
    public void write(DataOutput out) throws IOException {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try (ObjectOutputStream objects = new ObjectOutputStream(bytes)) {
        objects.writeObject(value);
      }
      ValueCodec.write(out, DataType.of(DataType.Kind.VARBINARY), bytes.toByteArray());
    }

    @Override
    public void read(DataInput in) throws IOException {
      byte[] bytes =
          (byte[]) requireNonNull(ValueCodec.read(in, DataType.of(DataType.Kind.VARBINARY)));
      try (ObjectInputStream objects =
          new ObjectInputStream(new ByteArrayInputStream(bytes)) {
            @Override
            protected Class<?> resolveClass(ObjectStreamClass saved) throws ClassNotFoundException {
              return Class.forName(saved.getName(), false, type.getClassLoader());
            }
          }) {
        value = objects.readObject();
      } catch (ClassNotFoundException e) {
        throw new IOException(e);
      }
    }

    @Override
    public long memoryBytes() {
      return ASSUMED_BYTES;
    }
  }
}
