package dev.tufa.streaming.time;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.Turns.Turn;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Runs an operator behind a {@link TimeGate} with the same keys. It saves a key's state when the
 * key's dates leap, and puts it back when they turn out to be wrong. The batch is cut between such
 * a row and the key's previous one, so batching changes nothing.
 */
public final class Rewinder implements Operator {
  /** An operator that needs more than to have its state put back. */
  public interface Aware {
    /** The next batch holds all of the step's rows with causes below this one, and no others. */
    default void endsBefore(int cause) {}

    /**
     * Carries over what the operator's output has already said, such as that an incident is open.
     *
     * @param time the date of the row with which the key goes on
     */
    default void carryOver(KeyState undone, KeyState restored, long time) {}
  }

  private final Operator operator;
  private final Aware aware;
  private final KeyedState<?> state;
  private final List<Turn> turns;
  private final int number;
  private final IntUnaryOperator ownSlots;
  private final RowSelector slicer;
  private final IntPredicate isOutputRead;
  private final IntArrayList causes = new IntArrayList();
  private Vector[] columns = {};

  /**
   * Joins an operator to a gate.
   *
   * @param gateKeys for each key of the operator, its place among the gate's keys
   * @param isInputRead which columns of the input hold values, and likewise of the output
   */
  public Rewinder(
      TimeGate gate,
      Operator operator,
      List<Integer> gateKeys,
      IntPredicate isInputRead,
      IntPredicate isOutputRead) {
    this.operator = operator;
    this.isOutputRead = isOutputRead;
    aware = operator instanceof Aware itself ? itself : new Aware() {};
    state = requireNonNull(operator.state());
    turns = gate.turns.all;
    number = gate.addFollower();
    ownSlots = gate.slotsIn(state, gateKeys);
    slicer = new RowSelector(isInputRead);
  }

  @Override
  public Batch process(Batch rows, Step step) {
    if (turns.isEmpty()) {
      return operator.process(rows, step);
    }
    columns = new Vector[0];
    causes.clear();
    int from = 0;
    int cut = 0;
    for (Turn turn : turns) {
      if (!turn.isLoose || turn.earliestCause > cut) {
        from = run(rows, from, turn.cause, step);
        cut = turn.cause;
      }
      take(turn);
    }
    run(rows, from, Integer.MAX_VALUE, step);
    return new Batch(columns, causes.size(), causes.elements());
  }

  /** Returns the first row that is left. */
  private int run(Batch rows, int from, int endCause, Step step) {
    int to = from;
    while (to < rows.size() && rows.cause(to) < endCause) {
      to++;
    }
    aware.endsBefore(endCause);
    Batch result =
        operator.process(slicer.select(rows, IntStream.range(from, to).toArray(), to - from), step);
    if (columns.length != result.width()) {
      columns =
          IntStream.range(0, result.width())
              .mapToObj(i -> result.column(i).blank())
              .toArray(Vector[]::new);
    }
    for (int i = 0; i < columns.length; i++) {
      if (isOutputRead.test(i)) {
        columns[i] = append(columns[i], result.column(i), result.size(), rows);
      } else {
        columns[i].ensureCapacity(causes.size() + result.size());
      }
    }
    for (int row = 0; row < result.size(); row++) {
      causes.add(result.cause(row));
    }
    return to;
  }

  /** Text that still has a dictionary of the input keeps it, so that no string is hashed. */
  private Vector append(Vector joined, Vector part, int count, Batch input) {
    Vector target = joined;
    if (count > 0
        && joined instanceof TextVector own
        && part instanceof TextVector text
        && own.dictionary != text.dictionary) {
      if (causes.isEmpty() && hasDictionary(input, text.dictionary)) {
        own.borrow(text.dictionary);
      } else if (hasDictionary(input, own.dictionary)) {
        target = own.blank();
        target.copy(own, 0, 0, causes.size());
      }
    }
    target.copy(part, 0, causes.size(), count);
    return target;
  }

  private static boolean hasDictionary(Batch rows, Dictionary dictionary) {
    return Arrays.stream(rows.columns())
        .anyMatch(column -> column instanceof TextVector text && text.dictionary == dictionary);
  }

  private void take(Turn turn) {
    int slot = ownSlots.applyAsInt(turn.slot);
    Checkpoint checkpoint = turn.checkpoint;
    if (turn.restores) {
      KeyState undone = state.get(slot);
      state.replace(slot, checkpoint == null ? null : checkpoint.stateOf(number));
      aware.carryOver(undone, state.get(slot), turn.time);
    } else {
      requireNonNull(checkpoint).keep(number, state.bytesOf(slot));
    }
    state.changed(slot);
  }

  @Override
  public KeyedState<?> state() {
    return state;
  }

  @Override
  public void limitFrameRows(int maxRows) {
    operator.limitFrameRows(maxRows);
  }

  @Override
  public void allowFor(Outage outage) {
    operator.allowFor(outage);
  }
}
