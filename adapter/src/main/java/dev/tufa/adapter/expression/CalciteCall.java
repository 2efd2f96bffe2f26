package dev.tufa.adapter.expression;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.RexToLixTranslator;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.linq4j.function.Function2;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexProgramBuilder;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.ClassBodyEvaluator;

/** One call, compiled by Calcite's own translator. Its operands are computed outside. */
final class CalciteCall {
  /** Each thread has its own instance, because some functions write to a buffer in a field. */
  private static final Cache<String, ThreadLocal<Function2<Object, Object, Object>>> COMPILED =
      CacheBuilder.newBuilder().maximumSize(2000).build();

  /** These take a count or a position as a Java int only. */
  private static final Set<String> TAKE_INT =
      Set.of("LEFT", "RIGHT", "REPEAT", "LPAD", "RPAD", "SPLIT_PART", "CHR", "OVERLAY", "POSITION");

  private CalciteCall() {}

  static BoxedCall of(RexBuilder builder, RexCall call) {
    List<RexNode> arguments = new ArrayList<>();
    RelDataTypeFactory.Builder inputType = builder.getTypeFactory().builder();
    List<RexNode> operands = new ArrayList<>();
    for (RexNode written : call.getOperands()) {
      RexNode operand = narrowed(builder, call, written);
      if (operand instanceof RexLiteral) {
        operands.add(operand);
      } else {
        RelDataType type = nullable(builder.getTypeFactory(), operand.getType());
        operands.add(new RexInputRef(arguments.size(), type));
        inputType.add("argument" + arguments.size(), type);
        arguments.add(operand);
      }
    }
    RexProgramBuilder program = new RexProgramBuilder(inputType.build(), builder);
    program.addProject(
        call.clone(nullable(builder.getTypeFactory(), call.getType()), operands), "result");
    ThreadLocal<Function2<Object, Object, Object>> function =
        COMPILED
            .asMap()
            .computeIfAbsent(
                source(
                    (JavaTypeFactory) builder.getTypeFactory(),
                    program.getProgram(false),
                    arguments),
                CalciteCall::compile);

    DataType[] types =
        arguments.stream().map(node -> SqlTypes.of(node.getType())).toArray(DataType[]::new);
    DataType result = SqlTypes.of(call.getType());
    return new BoxedCall(
        arguments,
        (values, bindings) -> {
          for (int i = 0; i < types.length; i++) {
            values[i] = SqlTypes.toRuntime(types[i], values[i]);
          }
          return SqlTypes.fromRuntime(result, function.get().apply(values, bindings));
        });
  }

  /** Calcite declares some results NOT NULL that are not, and its code would fail on those. */
  private static RelDataType nullable(RelDataTypeFactory factory, RelDataType type) {
    return type.isStruct() ? type : factory.createTypeWithNullability(type, true);
  }

  private static RexNode narrowed(RexBuilder builder, RexCall call, RexNode operand) {
    boolean takesInt =
        TAKE_INT.contains(call.getOperator().getName())
            || (call.isA(SqlKind.ITEM) && SqlTypeUtil.isArray(call.getOperands().get(0).getType()));
    return takesInt && operand.getType().getSqlTypeName() == SqlTypeName.BIGINT
        ? builder.makeAbstractCast(
            call.getParserPosition(),
            SqlTypes.toCalcite(
                builder.getTypeFactory(), DataType.INTEGER, operand.getType().isNullable()),
            operand,
            false)
        : operand;
  }

  private static String source(
      JavaTypeFactory factory, RexProgram program, List<RexNode> arguments) {
    ParameterExpression values = Expressions.parameter(Object.class, "values");
    ParameterExpression context = Expressions.parameter(Object.class, "context");
    BlockBuilder body = new BlockBuilder();
    RexToLixTranslator.InputGetter inputs =
        (block, index, storage) -> {
          RelDataType type = nullable(factory, arguments.get(index).getType());
          Type javaType = type.isStruct() ? Object[].class : factory.getJavaClass(type);
          return Expressions.convert_(
              Expressions.arrayIndex(
                  Expressions.convert_(values, Object[].class), Expressions.constant(index)),
              Primitive.box(javaType));
        };
    var result =
        RexToLixTranslator.translateProjects(
                program,
                factory,
                SqlConformanceEnum.LENIENT,
                body,
                null,
                null,
                Expressions.convert_(context, DataContext.class),
                inputs,
                null)
            .get(0);
    body.add(Expressions.return_(null, Expressions.box(result)));
    // Inside a class, Calcite moves what is costly to set up, such as a pattern, into fields.
    BlockBuilder maker = new BlockBuilder();
    maker.add(
        Expressions.return_(
            null,
            Expressions.new_(
                Function2.class,
                List.of(),
                List.of(
                    Expressions.methodDecl(
                        Modifier.PUBLIC,
                        Object.class,
                        "apply",
                        List.of(values, context),
                        body.toBlock())))));
    return "public static Object make() " + Expressions.toString(maker.toBlock());
  }

  private static ThreadLocal<Function2<Object, Object, Object>> compile(String source) {
    ClassBodyEvaluator compiler = new ClassBodyEvaluator();
    compiler.setParentClassLoader(CalciteCall.class.getClassLoader());
    try {
      compiler.cook(source);
      Method make = compiler.getClazz().getMethod("make");
      ThreadLocal<Function2<Object, Object, Object>> instances =
          ThreadLocal.withInitial(() -> instantiate(make));
      instances.set(instantiate(make));
      return instances;
    } catch (CompileException | NoSuchMethodException e) {
      throw SqlErrors.wrongTypes(e);
    }
  }

  @SuppressWarnings("unchecked")
  private static Function2<Object, Object, Object> instantiate(Method make) {
    try {
      return (Function2<Object, Object, Object>) make.invoke(null);
    } catch (ReflectiveOperationException e) {
      throw SqlErrors.wrongTypes(e);
    }
  }
}
