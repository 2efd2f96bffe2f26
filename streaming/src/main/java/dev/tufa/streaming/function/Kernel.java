package dev.tufa.streaming.function;

import dev.tufa.streaming.operator.KeyState;

/** One key's state of a window function. Results do not depend on how rows are cut into runs. */
public interface Kernel extends KeyState {
  /** Takes the key's next rows, and sets each result of each of them to a value or NULL. */
  void process(Run run);

  /**
   * This state was put back, because the rows since had wrong dates. Takes from the one that saw
   * them what cannot be undone.
   */
  default void carryOver(Kernel undone) {}
}
