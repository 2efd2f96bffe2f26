package dev.tufa.streaming.window;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import java.util.Iterator;
import java.util.List;

/** Keeps an input that ends, and then hands it in order to an operator that needs that. */
public final class SortedInput implements Operator {
  private final Operator operator;
  private final Sorter sorter;
  private final Batch noInput;
  private final Batch nothing;

  public SortedInput(Schema input, List<SortKey> order, Operator operator) {
    this.operator = operator;
    sorter = new Sorter(input, order, Long.MAX_VALUE, () -> {});
    noInput = Batch.empty(input);
    nothing = operator.process(noInput, Step.BOUNDED_ROWS).copy();
  }

  @Override
  public Batch process(Batch rows, Step step) {
    sorter.add(rows);
    if (step.kind() != Step.Kind.END) {
      return nothing;
    }
    Iterator<Batch> sorted = sorter.drain(Integer.MAX_VALUE);
    Batch results = operator.process(sorted.hasNext() ? sorted.next() : noInput, step);
    return new Batch(results.columns(), results.size());
  }

  /** With as much again for the operator's results. */
  @Override
  public long memoryBytes() {
    return 2 * sorter.memoryBytes();
  }
}
