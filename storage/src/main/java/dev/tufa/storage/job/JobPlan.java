package dev.tufa.storage.job;

import dev.tufa.storage.log.Layout;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Pipeline;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a job runs. Each state of the pipeline has an id, under which it is saved. A state that a
 * snapshot does not name starts empty, and a snapshot that names an unknown one is not used.
 *
 * @param input the columns that it reads of its source; null for those that the source has now
 * @param withOffset whether source 0 has {@code _offset} after the log's columns
 * @param formatOneIds format 1 had no ids and found states by position, so these are the ids of its
 *     positions. What it saved under an id that the pipeline does not have is left out.
 * @param commands carries out a recorded command, just before a tick
 */
public record JobPlan(
    Pipeline pipeline,
    @Nullable Layout input,
    boolean withOffset,
    List<String> formatOneIds,
    Consumer<String> commands) {
  public JobPlan(Pipeline pipeline, boolean withOffset, List<String> formatOneIds) {
    this(pipeline, withOffset, formatOneIds, command -> {});
  }

  public JobPlan(
      Pipeline pipeline, boolean withOffset, List<String> formatOneIds, Consumer<String> commands) {
    this(pipeline, null, withOffset, formatOneIds, commands);
  }

  public JobPlan reading(Layout columns) {
    return new JobPlan(pipeline, columns, withOffset, formatOneIds, commands);
  }

  /** Appends to the pipeline an operator whose state format 1 had in the same place. */
  public JobPlan then(Operator operator, String stateName) {
    String id = pipeline.nameState(pipeline.add(operator, pipeline.lastNode()), stateName);
    return new JobPlan(
        pipeline,
        input,
        withOffset,
        Stream.concat(formatOneIds.stream(), Stream.of(id)).toList(),
        commands);
  }

  /** Has an operator see a node's rows. The pipeline's result stays what it was. */
  public void watch(int node, Operator operator, String stateName) {
    int result = pipeline.lastNode();
    pipeline.nameState(pipeline.add(operator, node), stateName);
    pipeline.add((rows, step) -> rows, result);
  }

  public JobPlan withCommands(Consumer<String> others) {
    return new JobPlan(pipeline, input, withOffset, formatOneIds, others);
  }
}
