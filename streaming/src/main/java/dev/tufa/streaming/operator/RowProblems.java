package dev.tufa.streaming.operator;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hears of the rows that an operator could not treat like the others. */
public interface RowProblems {
  long UNKNOWN_TIME = Long.MIN_VALUE;

  /** For queries: a failure ends the query, and late rows go unreported. */
  RowProblems STRICT = strict(() -> {});

  /** For work whose problems are reported elsewhere. */
  RowProblems IGNORED =
      new RowProblems() {
        @Override
        public void failed(int cause, RuntimeException failure) {}

        @Override
        public void late(int cause) {}

        @Override
        public void stray(int cause, List<@Nullable Object> key, long time) {}
      };

  /** Like {@link #STRICT}, for a query that {@code cancellation} ends by throwing. */
  static RowProblems strict(Runnable cancellation) {
    return new RowProblems() {
      @Override
      public void failed(int cause, RuntimeException failure) {
        throw failure;
      }

      @Override
      public void late(int cause) {}

      @Override
      public void stray(int cause, List<@Nullable Object> key, long time) {}

      @Override
      public void checkCancelled() {
        cancellation.run();
      }
    };
  }

  /** An operator calls it now and then in a step that may take long. */
  default void checkCancelled() {}

  /** A value could not be computed for the input row {@code cause}. If this returns, it is NULL. */
  void failed(int cause, RuntimeException failure);

  /** The input row {@code cause} came too late for a window. Several operators may say so. */
  void late(int cause);

  /**
   * The input row {@code cause} showed that a row of its key, dated {@code time} or at {@link
   * #UNKNOWN_TIME}, was misdated. It may show that of many rows, and each is told once.
   */
  void stray(int cause, List<@Nullable Object> key, long time);

  /** A view for several threads to report through. */
  default RowProblems locked() {
    return new RowProblems() {
      @Override
      public synchronized void failed(int cause, RuntimeException failure) {
        RowProblems.this.failed(cause, failure);
      }

      @Override
      public synchronized void late(int cause) {
        RowProblems.this.late(cause);
      }

      @Override
      public synchronized void stray(int cause, List<@Nullable Object> key, long time) {
        RowProblems.this.stray(cause, key, time);
      }
    };
  }
}
