package dev.tufa.storage.job;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Whether a job watches its input.
 *
 * @param cause why it does not; for one that runs, the last trouble that it got over, if any
 */
public record JobStatus(State state, @Nullable String cause) {
  /** From the best to the worst. */
  public enum State {
    RUNNING,
    /** It runs, but is blind to much or all of what it should see. */
    DEGRADED,
    STOPPED
  }

  public boolean isWell() {
    return state == State.RUNNING;
  }

  /** As the {@code sys} tables have it. */
  public String word() {
    return state.name().toLowerCase(Locale.ROOT);
  }
}
