package dev.tufa.streaming.window;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Identity;
import dev.tufa.streaming.function.Accumulator;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Binding;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.function.Gathering;
import dev.tufa.streaming.function.Over;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that is shown its rows in an order, or only the first of those that are alike. The
 * first {@code arity} arguments are its own, and {@code order} and {@code distinctBy} number all.
 */
public record Arranged(
    FunctionDefinition inner, int arity, List<SortKey> order, List<Integer> distinctBy)
    implements FunctionDefinition {
  @Override
  public String name() {
    return inner.name();
  }

  @Override
  public int minArguments() {
    return arity;
  }

  @Override
  public int maxArguments() {
    return Integer.MAX_VALUE;
  }

  @Override
  public boolean isSequential() {
    return false;
  }

  @Override
  public DataType resultType(List<Argument> arguments) {
    return inner.resultType(arguments.subList(0, arity));
  }

  @Override
  public Binding<?> bind(List<Argument> arguments, Over over) {
    List<Argument> own =
        IntStream.range(0, arity)
            .mapToObj(
                i ->
                    arguments.get(i).isConstant()
                        ? arguments.get(i)
                        : Argument.ofColumn(arguments.get(i).type(), i))
            .toList();
    return new Gathering(arguments, new Replay(this, new Call(inner, own))).binding();
  }

  private int compare(@Nullable Object[] first, @Nullable Object[] second) {
    int comparison = 0;
    for (int i = 0; i < order.size() && comparison == 0; i++) {
      SortKey key = order.get(i);
      comparison = key.compare(first[key.column()], second[key.column()]);
    }
    return comparison;
  }

  private record Replay(Arranged arranged, Call call) implements Gathering.Finisher {
    @Override
    public @Nullable Object of(List<@Nullable Object[]> rows) {
      List<@Nullable Object[]> sorted = new ArrayList<>(rows);
      sorted.sort(arranged::compare);
      Set<Object> seen = new HashSet<>();
      Accumulator accumulator = Accumulator.factory(call).get();
      for (@Nullable Object[] row : sorted) {
        List<@Nullable Object> key = new ArrayList<>();
        arranged.distinctBy.forEach(column -> key.add(row[column]));
        if (key.isEmpty() || seen.add(Identity.of(key))) {
          accumulator.add(row);
        }
      }
      return accumulator.result();
    }
  }
}
