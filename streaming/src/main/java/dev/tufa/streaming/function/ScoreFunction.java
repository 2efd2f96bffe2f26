package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import java.util.List;
import java.util.Locale;

/** One reading of a self-tuning model, as a SQL function named after its enum constant. */
interface ScoreFunction {
  String name();

  default int minArguments() {
    return 1;
  }

  int maxArguments();

  DataType type();

  int warmUpRows();

  Binding<?> plan(Arguments arguments);

  default FunctionDefinition definition() {
    return new Definition(name().toLowerCase(Locale.ROOT), maxArguments(), this);
  }

  record Definition(String name, int maxArguments, ScoreFunction function)
      implements FunctionDefinition {
    @Override
    public int minArguments() {
      return function.minArguments();
    }

    @Override
    public boolean isSequential() {
      return true;
    }

    @Override
    public DataType resultType(List<Argument> arguments) {
      var unused = bind(arguments, Over.GROUP);
      return function.type();
    }

    @Override
    public Binding<?> bind(List<Argument> arguments, Over over) {
      over.requireWarmUp(name, function.warmUpRows());
      return function.plan(new Arguments(name, arguments));
    }
  }
}
