package dev.tufa.adapter.catalog;

import org.jspecify.annotations.Nullable;

/**
 * A CREATE statement that has been checked and not run.
 *
 * @param blueprint null for a kind that reaches other systems, which is not checked
 */
public record Draft(String kind, String name, Effect effect, @Nullable Blueprint blueprint) {
  /** What running the statement would do. */
  public enum Effect {
    CREATE,
    REPLACE,
    /** IF NOT EXISTS meets an object of that name. */
    NOTHING,
    /** The name is taken. */
    REFUSED
  }
}
