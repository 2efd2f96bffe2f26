package dev.tufa.udf.score;

import java.util.Locale;

/** What an incident looks like so far. Saved by ordinal, so new kinds go last. */
public enum AnomalyKind {
  /** A sudden jump, up or down, that has not lasted yet. */
  SPIKE,
  /** A sudden jump that has lasted. */
  SHIFT,
  /** A gradual move away from the usual level. */
  DRIFT,
  /** Much more noise or switching than usual. */
  BURST,
  /** A value that has stopped moving, or a machine that stays too long in one mode. */
  STUCK,
  /** A rise that the season or cycle called for, and that did not come. */
  MISSED_PEAK,
  /** Columns that are each in their usual range, but do not go together. */
  BROKEN_RELATION;

  private final String word = name().toLowerCase(Locale.ROOT).replace('_', ' ');

  /** As SQL gives it. */
  public String word() {
    return word;
  }
}
