package dev.tufa.streaming.join;

/** What a join gives. */
public enum JoinKind {
  INNER,
  LEFT,
  RIGHT,
  FULL,
  /** Each left row once, with one more column: whether any right row matches it. */
  MARK;

  /** Whether a left row that nothing matches is in the result. */
  public boolean keepsLeft() {
    return this != INNER && this != RIGHT;
  }

  public boolean keepsRight() {
    return this == RIGHT || this == FULL;
  }
}
