package dev.tufa.connectors.worker;

import java.io.IOException;

/** The target has asked to be left alone for a time. */
public final class Postponement extends IOException {
  private static final long serialVersionUID = 1L;

  final long millis;

  public Postponement(String answer, long millis) {
    super(answer);
    this.millis = millis;
  }
}
