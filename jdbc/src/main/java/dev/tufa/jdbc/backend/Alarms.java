package dev.tufa.jdbc.backend;

import dev.tufa.streaming.work.Daemons;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Runs short actions after a delay, on one daemon thread that ends when there are none. */
public final class Alarms {
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, Daemons.named("tufa-alarms"));

  static {
    TIMER.setRemoveOnCancelPolicy(true);
    TIMER.setKeepAliveTime(1, TimeUnit.MINUTES);
    TIMER.allowCoreThreadTimeOut(true);
  }

  private Alarms() {}

  public static Future<?> after(long delayNanos, Runnable action) {
    return TIMER.schedule(action, delayNanos, TimeUnit.NANOSECONDS);
  }
}
