package dev.tufa.streaming.job;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Bounds each job's keys and state, and the state of all jobs together. Thread-safe. */
final class StateLimits {
  private final long sharedBytes = Runtime.getRuntime().maxMemory() / 2;
  private final AtomicLong totalBytes = new AtomicLong();
  private final AtomicInteger jobsWithState = new AtomicInteger();

  /** Notes a change in one job's state. */
  void account(long oldBytes, long newBytes) {
    if (oldBytes != newBytes) {
      totalBytes.addAndGet(newBytes - oldBytes);
      jobsWithState.addAndGet(Long.signum(newBytes) - Long.signum(oldBytes));
    }
  }

  /**
   * The limit that a job has passed, if any. {@code heldBytes} is its state once it has stopped.
   */
  @Nullable JobFailure check(JobOptions options, long keys, long bytes, LongSupplier heldBytes) {
    if (keys > options.maxKeys()) {
      return JobFailure.lasting(
          exceeded("It has more than %s keys. Raise max_keys.", options.maxKeys()));
    }
    if (options.maxStateBytes() != JobOptions.AUTOMATIC) {
      return bytes <= options.maxStateBytes()
          ? null
          : JobFailure.lasting(
              exceeded(
                  "Its state is over %s bytes. Raise max_state_bytes.", options.maxStateBytes()));
    }
    if (totalBytes.get() <= sharedBytes
        || bytes <= sharedBytes / Math.max(1, jobsWithState.get())) {
      return null;
    }
    return new JobFailure(
        exceeded(
            "State fills half of the heap, and %s bytes of it are this one's. It resumes when there"
                + " is room. Raise -Xmx, or set max_state_bytes.",
            bytes),
        () -> totalBytes.get() - heldBytes.getAsLong() + bytes <= sharedBytes);
  }

  private static TufaException exceeded(String message, long figure) {
    return new TufaException(ErrorCode.LIMIT_EXCEEDED, message.replace("%s", "" + figure));
  }
}
