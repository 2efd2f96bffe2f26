package dev.tufa.cluster.script;

import dev.tufa.cluster.exchange.Route;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One operator of the job: a source, a section of a rule, or a sink.
 *
 * @param object the name of that source, rule or sink
 * @param uid finds the task's state in a savepoint
 * @param firstSender the number of its first copy, among the copies of all tasks
 * @param intake how the tasks before it send it their rows
 */
public record Task(
    Kind kind,
    String object,
    int section,
    String label,
    String uid,
    int parallelism,
    int firstSender,
    Route intake,
    List<Task> inputs)
    implements Serializable {

  /** What a task does. */
  public enum Kind {
    SOURCE,
    RULE,
    SINK
  }

  /** How many rules its rows have passed through, its own included. */
  public int depth() {
    int before = inputs.stream().mapToInt(Task::depth).max().orElse(0);
    return kind == Kind.RULE && section == 0 ? before + 1 : before;
  }

  /** The numbers of all copies of its inputs. */
  public List<Integer> senders() {
    return inputs.stream()
        .flatMap(
            input ->
                IntStream.range(0, input.parallelism).mapToObj(copy -> input.firstSender + copy))
        .toList();
  }
}
