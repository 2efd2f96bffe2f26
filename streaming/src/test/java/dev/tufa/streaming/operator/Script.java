package dev.tufa.streaming.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** Rows and ticks, which can be played to an operator in several ways that must all agree. */
public final class Script {
  /** A row of stored values or, with null values, a tick. */
  public record Event(Object[] values, long clock) {}

  /** An output row, with the number of the event that caused it. */
  public record Output(int cause, List<Object> values) {}

  /** All that an operator did. Problems are sorted. */
  public record Outcome(List<Output> outputs, List<String> problems) {
    public List<List<Object>> rows() {
      return outputs.stream().map(Output::values).toList();
    }
  }

  private final Schema schema;
  private final List<Event> events = new ArrayList<>();
  private long clock = Step.NO_CLOCK;

  public Script(Schema schema) {
    this.schema = schema;
  }

  public Script row(Object... values) {
    events.add(new Event(values, clock));
    return this;
  }

  public Script tick(long now) {
    clock = now;
    events.add(new Event(null, now));
    return this;
  }

  public List<Event> events() {
    return events;
  }

  /** Plays live input in large batches, in random ones, and with a restore after every event. */
  public Outcome live(Supplier<Operator> operators) {
    Outcome whole = play(operators, Integer.MAX_VALUE, false, false);
    assertThat(play(operators, 9, false, false)).as("in random batches").isEqualTo(whole);
    assertThat(play(operators, 1, true, false)).as("with restores").isEqualTo(whole);
    return whole;
  }

  /** Plays bounded input in large batches and in random ones. */
  public Outcome bounded(Supplier<Operator> operators) {
    Outcome whole = play(operators, Integer.MAX_VALUE, false, true);
    assertThat(play(operators, 9, false, true)).as("in random batches").isEqualTo(whole);
    return whole;
  }

  public Outcome play(Supplier<Operator> operators, int maxBatch, boolean restores, boolean ends) {
    Random random = new Random(events.size());
    Outcome outcome = new Outcome(new ArrayList<>(), new ArrayList<>());
    Map<String, byte[]> snapshot = new HashMap<>();
    BatchBuilder builder = new BatchBuilder(schema);
    Operator operator = operators.get();
    for (int next = 0; next < events.size(); ) {
      int first = next;
      Event event = events.get(next);
      for (int room = 1 + random.nextInt(maxBatch);
          room > 0 && next < events.size() && events.get(next).values != null;
          room--) {
        builder.addRow(events.get(next++).values);
      }
      next = Math.max(next, first + 1);
      Step.Kind kind = event.values == null ? Step.Kind.TICK : Step.Kind.ROWS;
      step(operator, builder.build(), kind, event.clock, first, outcome);
      if (random.nextInt(4) == 0) {
        builder = new BatchBuilder(schema); // The same keys then come with other codes.
      }
      if (restores) {
        operator = restore(operator, operators.get(), snapshot);
      }
    }
    if (ends) {
      step(operator, builder.build(), Step.Kind.END, Step.NO_CLOCK, events.size(), outcome);
    }
    Collections.sort(outcome.problems);
    return outcome;
  }

  private static Operator restore(Operator old, Operator fresh, Map<String, byte[]> snapshot) {
    old.state()
        .drainChanges(
            (key, state) -> snapshot.compute(HexFormat.of().formatHex(key), (k, v) -> state));
    snapshot.forEach(
        (key, state) ->
            fresh.state().restore(HexFormat.of().parseHex(key), state, SavedBytes.FORMAT));
    return fresh;
  }

  private static void step(
      Operator operator, Batch rows, Step.Kind kind, long clock, int first, Outcome outcome) {
    RowProblems problems =
        new RowProblems() {
          @Override
          public void failed(int cause, RuntimeException failure) {
            outcome.problems.add("failed " + (first + cause));
          }

          @Override
          public void late(int cause) {
            outcome.problems.add("late " + (first + cause));
          }

          @Override
          public void stray(int cause, List<Object> key, long time) {
            outcome.problems.add("stray " + (first + cause) + " " + key + " " + time);
          }
        };
    Batch result = operator.process(rows, new Step(kind, clock, problems));
    for (int row = 0; row < result.size(); row++) {
      outcome.outputs.add(new Output(first + result.cause(row), Arrays.asList(result.row(row))));
    }
  }
}
