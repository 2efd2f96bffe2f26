package dev.tufa.adapter.catalog;

import java.util.Set;

/**
 * Something of Tufa's own that does not do its work.
 *
 * @param kind as after CREATE, in lower case, or {@code disk} or {@code compaction}
 * @param status as in the object's {@code sys} table
 */
public record Trouble(String kind, String name, String status, String cause) {
  static final String CRITICAL = "critical";

  private static final Set<String> MILD = Set.of("degraded", "paused");

  /** What it is about, whatever its status. */
  String subject() {
    return kind + " " + name;
  }

  public String severity() {
    return MILD.contains(status) ? "warning" : CRITICAL;
  }

  /** Whether it is the kind of trouble that often ends within seconds, as a reconnection does. */
  boolean mayBeBrief() {
    return status.equals("degraded") || status.equals("retrying");
  }
}
