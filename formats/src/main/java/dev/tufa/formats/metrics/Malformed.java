package dev.tufa.formats.metrics;

import java.nio.charset.StandardCharsets;

/** Says why one line, series or point is invalid. There may be millions, so it has no trace. */
public final class Malformed extends Exception {
  private static final long serialVersionUID = 1;
  private static final int SHOWN_BYTES = 200;

  Malformed(String cause) {
    super(cause, null, false, false);
  }

  /** The cause, as a sentence. */
  public String why() {
    return String.valueOf(getMessage());
  }

  static String excerpt(byte[] bytes, int from, int to) {
    return new String(bytes, from, Math.min(to - from, SHOWN_BYTES), StandardCharsets.UTF_8)
        + (to - from > SHOWN_BYTES ? "..." : "");
  }
}
