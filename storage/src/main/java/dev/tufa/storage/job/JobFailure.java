package dev.tufa.storage.job;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Why a job stopped, in the user's terms.
 *
 * @param hasPassed whether it is worth trying again; null if only the user can mend the cause
 */
record JobFailure(TufaException reason, @Nullable BooleanSupplier hasPassed) {
  private static final Logger LOG = LoggerFactory.getLogger(JobFailure.class);
  private static final int MOST_CAUSES = 10;

  static JobFailure lasting(TufaException reason) {
    return new JobFailure(reason, null);
  }

  static JobFailure passing(TufaException reason) {
    return new JobFailure(reason, () -> true);
  }

  static JobFailure of(Throwable thrown) {
    if (Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
        .limit(MOST_CAUSES)
        .anyMatch(OutOfMemoryError.class::isInstance)) {
      return passing(
          new TufaException(
              ErrorCode.LIMIT_EXCEEDED,
              "It ran out of memory, and will try again. If this recurs, raise -Xmx."));
    }
    if (thrown instanceof TufaException known) {
      boolean passes = known.code() == ErrorCode.STORAGE || known.code() == ErrorCode.CANCELLED;
      return passes ? passing(known) : lasting(known);
    }
    LOG.error("A job failed", thrown);
    return lasting(new TufaException(ErrorCode.INTERNAL, Problem.causeOf(thrown), thrown));
  }
}
