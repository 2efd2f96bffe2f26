package dev.tufa.streaming.operator;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Operators joined into a graph without cycles, fed by one or more sources. Each step runs every
 * operator once, inputs first; the last node added gives the result, which is lent. Not
 * thread-safe.
 */
public final class Pipeline {
  private static final int MIN_KEYS = 64;
  private static final int ROWS_PER_KEY = 16;
  private static final int MAX_ROWS = 8 * Batch.PREFERRED_ROWS;

  /** A stage with several inputs and no state. */
  public interface Junction {
    Batch merge(List<Batch> inputs);
  }

  private sealed interface Node {}

  private record SourceNode(int source, Batch nothing) implements Node {}

  private record OperatorNode(Operator operator, int input) implements Node {}

  private record JunctionNode(Junction junction, List<Integer> inputs) implements Node {}

  private final List<Node> nodes = new ArrayList<>();
  private final List<KeyedState<?>> states = new ArrayList<>();
  private final Map<KeyedState<?>, String> ids = new HashMap<>();
  private Batch[] results = new Batch[0];
  private int sourceCount;

  /** Adds the next source, and returns its node. Sources are numbered from 0. */
  public int addSource(Schema schema) {
    return add(new SourceNode(sourceCount++, Batch.empty(schema)));
  }

  public int add(Operator operator, int input) {
    KeyedState<?> state = operator.state();
    if (state != null) {
      states.add(state);
    }
    return add(new OperatorNode(operator, input));
  }

  /** Adds an operator that takes the pipeline's result so far. */
  public void append(Operator operator) {
    add(operator, nodes.size() - 1);
  }

  public int add(Junction junction, List<Integer> inputs) {
    return add(new JunctionNode(junction, List.copyOf(inputs)));
  }

  /**
   * Gives a node's state the id under which it is saved, and returns that: the name, with a number
   * if an earlier state has it too.
   */
  public String nameState(int node, String name) {
    String id = name;
    for (int n = 2; ids.containsValue(id); n++) {
      id = name + " #" + n;
    }
    ids.put(requireNonNull(stateOf(node), "The node has no state"), id);
    return id;
  }

  /** What a node remembers, if anything. */
  public @Nullable KeyedState<?> stateOf(int node) {
    return nodes.get(node) instanceof OperatorNode stage ? stage.operator.state() : null;
  }

  /**
   * The nodes from {@code input} to {@code output}, with a source in place of the first. None of
   * them may read an earlier one. The operators are shared, so this pipeline is not run afterwards.
   */
  public Pipeline slice(int input, Schema schema, int output) {
    Pipeline slice = new Pipeline();
    slice.add(input == 0 ? nodes.get(0) : new SourceNode(0, Batch.empty(schema)));
    for (Node node : nodes.subList(input + 1, output + 1)) {
      if (node instanceof OperatorNode stage) {
        slice.add(stage.operator, stage.input - input);
      } else {
        JunctionNode meeting = (JunctionNode) node;
        slice.add(meeting.junction, meeting.inputs.stream().map(n -> n - input).toList());
      }
    }
    slice.ids.putAll(ids);
    return slice;
  }

  /** The node that gives the result. */
  public int lastNode() {
    return nodes.size() - 1;
  }

  private int add(Node node) {
    nodes.add(node);
    results = new Batch[nodes.size()];
    return nodes.size() - 1;
  }

  /** Pushes rows of one source, which arrived at the time of the last tick. */
  public Batch push(int source, Batch rows, long clock, RowProblems problems) {
    return run(source, rows, new Step(Step.Kind.ROWS, clock, problems));
  }

  /** Moves the clock forward. */
  public Batch tick(long clock, RowProblems problems) {
    return run(-1, null, new Step(Step.Kind.TICK, clock, problems));
  }

  /** Ends bounded input. */
  public Batch end(RowProblems problems) {
    return run(-1, null, new Step(Step.Kind.END, Step.NO_CLOCK, problems));
  }

  private Batch run(int source, @Nullable Batch rows, Step step) {
    for (int i = 0; i < results.length; i++) {
      Node node = nodes.get(i);
      if (node instanceof OperatorNode stage) {
        results[i] = stage.operator.process(results[stage.input], step);
      } else if (node instanceof SourceNode entry) {
        results[i] = rows != null && entry.source == source ? rows : entry.nothing;
      } else {
        JunctionNode meeting = (JunctionNode) node;
        results[i] = meeting.junction.merge(meeting.inputs.stream().map(n -> results[n]).toList());
      }
    }
    return results[results.length - 1];
  }

  /** See {@link Operator#memoryBytes}. */
  public long memoryBytes() {
    long bytes = 0;
    for (Node node : nodes) {
      bytes += node instanceof OperatorNode stage ? stage.operator.memoryBytes() : 0;
    }
    return bytes;
  }

  /** Whether no further input can bring output. */
  public boolean isDone() {
    return isDone(nodes.size() - 1);
  }

  private boolean isDone(int index) {
    Node node = nodes.get(index);
    if (node instanceof OperatorNode stage) {
      return stage.operator.isDone() || isDone(stage.input);
    }
    return node instanceof JunctionNode meeting && meeting.inputs.stream().allMatch(this::isDone);
  }

  /** See {@link Operator#allowFor}. */
  public void allowFor(Outage outage) {
    for (Node node : nodes) {
      if (node instanceof OperatorNode stage) {
        stage.operator.allowFor(outage);
      }
    }
  }

  /** See {@link Operator#limitFrameRows}. */
  public void limitFrameRows(int maxRows) {
    for (Node node : nodes) {
      if (node instanceof OperatorNode stage) {
        stage.operator.limitFrameRows(maxRows);
      }
    }
  }

  /** Everything the pipeline remembers, in an order that its definition fixes. */
  public List<KeyedState<?>> states() {
    return Collections.unmodifiableList(states);
  }

  /** The same by id, for a pipeline whose states have all been {@link #nameState named}. */
  public Map<String, KeyedState<?>> statesById() {
    Map<String, KeyedState<?>> byId = new LinkedHashMap<>();
    states.forEach(state -> byId.put(requireNonNull(ids.get(state), "A state has no id"), state));
    return byId;
  }

  /** How many rows a batch should have, if they are at hand, so that each key has a fair run. */
  public int preferredRows() {
    int keys = 0;
    for (KeyedState<?> state : states) {
      keys = Math.max(keys, state.keyCount());
    }
    return keys < MIN_KEYS || keys > MAX_ROWS ? 0 : Math.min(keys * ROWS_PER_KEY, MAX_ROWS);
  }

  /** A clock reading before which a tick changes nothing; Long.MAX_VALUE if none ever does. */
  public long nextDeadline() {
    long earliest = Long.MAX_VALUE;
    for (KeyedState<?> state : states) {
      earliest = Math.min(earliest, state.nextDeadline());
    }
    return earliest;
  }
}
