package dev.tufa.adapter.plan;

import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.Pipeline;
import java.util.List;

/**
 * A stretch of a rule's pipeline whose rows can be shared among machines in one way.
 *
 * @param inputNode the node whose rows it takes, which have the columns {@code input}
 * @param routing columns of the input: rows that agree in them must go to one machine
 * @param routingInKeys for each of its states, where the routing columns stand in that state's key
 */
public record Section(
    int inputNode,
    int outputNode,
    Schema input,
    List<Integer> routing,
    List<List<Integer>> routingInKeys) {

  /** Whether it remembers anything. If not, any machine may take any row. */
  public boolean hasState() {
    return !routingInKeys.isEmpty();
  }

  /** This stretch of a new pipeline of the rule. */
  public Pipeline of(Pipeline whole) {
    return whole.slice(inputNode, input, outputNode);
  }
}
