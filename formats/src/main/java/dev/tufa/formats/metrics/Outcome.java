package dev.tufa.formats.metrics;

import java.util.Locale;

/** What became of a part of a request. */
public enum Outcome {
  STORED,
  /** It was stored before. */
  REPEATED,
  INVALID,
  /** Says that a series has ended, and is no reading. */
  STALE_MARKER,
  EXEMPLAR,
  /** A metric's help, type and unit. */
  METADATA,
  NATIVE_HISTOGRAM,
  /** The buckets of one of OTLP's exponential histograms, whose count and sum are stored. */
  EXPONENTIAL_BUCKETS,
  /** A delta that is not newer than its series' total, as when it is sent again. */
  OLD_DELTA;

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
