package dev.tufa.adapter.function;

import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.function.Accumulator;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.function.Functions;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.calcite.adapter.enumerable.AggAddContext;
import org.apache.calcite.adapter.enumerable.AggContext;
import org.apache.calcite.adapter.enumerable.AggImplementor;
import org.apache.calcite.adapter.enumerable.AggResetContext;
import org.apache.calcite.adapter.enumerable.AggResultContext;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.adapter.enumerable.RexImpTable;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableAggFunction;
import org.apache.calcite.schema.impl.ReflectiveFunctionBase;
import org.jspecify.annotations.Nullable;

/** One group's state for one of our functions, where Calcite's own operators run a query. */
public final class BoxedAggregate {
  /** Generated code cannot refer to an object, so it names its signature by number. */
  private static final List<Signature> SIGNATURES = new CopyOnWriteArrayList<>();

  private record Signature(
      FunctionDefinition function, List<DataType> arguments, DataType result) {}

  private final Signature signature;
  private @Nullable Accumulator accumulator;

  public BoxedAggregate(int signature) {
    this.signature = SIGNATURES.get(signature);
  }

  public void add(@Nullable Object[] values) {
    List<DataType> types = signature.arguments;
    Arrays.setAll(values, i -> SqlTypes.fromRuntime(types.get(i), values[i]));
    if (accumulator == null) {
      accumulator = start(values);
    }
    accumulator.add(values);
  }

  /** Every row repeats a built-in function's constants, so they are taken from the first. */
  private Accumulator start(@Nullable Object[] values) {
    if (signature.function instanceof UserAggregate user) {
      return user.accumulator(signature.arguments);
    }
    List<Argument> arguments = new ArrayList<>();
    for (DataType type : signature.arguments) {
      arguments.add(
          Functions.mayVary(signature.function, arguments.size())
              ? Argument.ofColumn(type, arguments.size())
              : Argument.ofConstant(type, values[arguments.size()]));
    }
    return Accumulator.factory(new Call(signature.function, arguments)).get();
  }

  public @Nullable Object result() {
    return accumulator == null ? null : SqlTypes.toRuntime(signature.result, accumulator.result());
  }

  private static synchronized int register(Signature signature) {
    if (!SIGNATURES.contains(signature)) {
      SIGNATURES.add(signature);
    }
    return SIGNATURES.indexOf(signature);
  }

  /**
   * Describes a function with so many arguments to Calcite, and tells its code generator what to
   * call.
   */
  public record Implementation(FunctionDefinition function, int arity)
      implements ImplementableAggFunction, AggImplementor {
    @Override
    public AggImplementor getImplementor(boolean windowContext) {
      return this;
    }

    @Override
    public RelDataType getReturnType(RelDataTypeFactory factory) {
      List<Argument> numbers =
          Collections.nCopies(function.minArguments(), Argument.ofColumn(DataType.DOUBLE, 0));
      return SqlTypes.toCalcite(
          factory, CatalogFunction.typeWithoutConstants(function, numbers), true);
    }

    @Override
    public List<FunctionParameter> getParameters() {
      ReflectiveFunctionBase.ParameterListBuilder parameters = ReflectiveFunctionBase.builder();
      // Calcite prefers a function to its own of the same name only if the parameters have types.
      Class<?> type = FunctionTable.isCalcites(function.name()) ? Double.class : Object.class;
      IntStream.range(0, arity).forEach(i -> parameters.add(type, "argument" + i));
      return parameters.build();
    }

    @Override
    public List<Type> getStateType(AggContext info) {
      return List.of(BoxedAggregate.class);
    }

    @Override
    public void implementReset(AggContext info, AggResetContext reset) {
      int number =
          register(
              new Signature(
                  function,
                  info.parameterRelTypes().stream().map(SqlTypes::of).toList(),
                  SqlTypes.of(info.returnRelType())));
      reset
          .currentBlock()
          .add(
              Expressions.statement(
                  Expressions.assign(
                      reset.accumulator().get(0),
                      Expressions.new_(BoxedAggregate.class, Expressions.constant(number)))));
    }

    @Override
    public void implementAdd(AggContext info, AggAddContext add) {
      Expression values =
          Expressions.newArrayInit(
              Object.class, add.arguments().stream().map(Expressions::box).toList());
      var call = Expressions.statement(Expressions.call(add.accumulator().get(0), "add", values));
      RexNode filter = add.rexFilterArgument();
      add.currentBlock()
          .add(
              filter == null
                  ? call
                  : Expressions.ifThen(
                      add.rowTranslator()
                          .translateList(List.of(filter), RexImpTable.NullAs.FALSE)
                          .get(0),
                      call));
    }

    @Override
    public Expression implementResult(AggContext info, AggResultContext result) {
      Expression boxed =
          Expressions.convert_(
              Expressions.call(result.accumulator().get(0), "result"),
              Primitive.box(info.returnType()));
      return EnumUtils.convert(boxed, info.returnType());
    }
  }
}
