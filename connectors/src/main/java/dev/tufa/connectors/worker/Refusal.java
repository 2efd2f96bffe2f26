package dev.tufa.connectors.worker;

import java.io.IOException;

/**
 * The target answers, and takes nothing of what it is sent. Waiting alone will hardly mend that, so
 * the sink is {@code failing}. The message has the target's own words.
 */
public class Refusal extends IOException {
  private static final long serialVersionUID = 1L;

  public Refusal(String answer) {
    super(answer);
  }

  /** The answer faults what one message holds, so another message may still be taken. */
  public static final class OfContent extends Refusal {
    private static final long serialVersionUID = 1L;

    public OfContent(String answer) {
      super(answer);
    }
  }
}
