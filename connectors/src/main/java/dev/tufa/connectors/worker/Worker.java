package dev.tufa.connectors.worker;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread of one source or sink. It starts its task again after any failure, with back-off. */
public final class Worker {
  /** The longest that a task may wait before it looks whether it should stop. */
  public static final long POLL_MILLIS = 200;

  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final long FIRST_BACK_OFF_MILLIS = 100;
  private static final long LONGEST_BACK_OFF_MILLIS = 5_000;
  private static final long GRACE_MILLIS = 2_000;
  private static final int LONGEST_ERROR_CHARS = 1_000;

  private final String name;
  private final Secrets secrets;
  private final CountDownLatch stop = new CountDownLatch(1);
  private final CountDownLatch tried = new CountDownLatch(1);
  private @Nullable Thread thread;
  private boolean abandoned;
  private long backOffMillis = FIRST_BACK_OFF_MILLIS;
  private long quietUntilNanos = System.nanoTime();
  private volatile Health health = new Health("starting", null, null);

  /** Connects and works until it fails or the worker is stopped. */
  public interface Task {
    void run() throws Exception;
  }

  /** The status is {@code starting}, {@code running}, {@code retrying} or {@code failing}. */
  public record Health(
      String status, @Nullable String lastError, @Nullable Instant lastErrorTime) {}

  public Worker(String name, Secrets secrets) {
    this.name = name;
    this.secrets = secrets;
  }

  public void start(Task task) {
    thread = new Thread(() -> repeat(task), "tufa-" + name);
    thread.setDaemon(true);
    thread.start();
  }

  private void repeat(Task task) {
    // It runs at least once, so that it closes what was opened for it.
    do {
      try {
        task.run();
      } catch (Exception | LinkageError | OutOfMemoryError e) {
        backOff(e);
      }
    } while (!isStopped());
  }

  /** Records a failure, and waits longer the more of them have come in a row. */
  public void backOff(Throwable failure) {
    if (isStopped()) {
      return;
    }
    record(failure instanceof Refusal ? "failing" : "retrying", describe(failure));
    pause(Math.max(backOffMillis, failure instanceof Postponement asked ? asked.millis : 0));
    backOffMillis = Math.min(backOffMillis * 2, LONGEST_BACK_OFF_MILLIS);
  }

  private void record(String status, String message) {
    if (!health.status().equals(status)) {
      LOG.warn("The {} is {}: {}", name, status, message);
    }
    health = new Health(status, message, Instant.now());
    tried.countDown();
  }

  /** The task is doing its work, but for a part that it keeps trying, if there is one. */
  public void succeededExcept(@Nullable String shortfall) {
    if (shortfall == null) {
      succeeded();
    } else {
      record("retrying", hide(shortfall));
    }
  }

  /** Records why one row was given up, while the task goes on. */
  public void noteRejection(String cause) {
    String message = describe(new Refusal(cause));
    if (!message.equals(health.lastError()) && System.nanoTime() - quietUntilNanos >= 0) {
      LOG.warn("The {} has put a row in sys.rejected_rows: {}", name, message);
      quietUntilNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    }
    health = new Health(health.status(), message, Instant.now());
  }

  /** The messages of a failure and its causes, without secrets. */
  public String describe(Throwable failure) {
    StringBuilder text = new StringBuilder();
    for (Throwable cause = failure;
        cause != null && text.length() < LONGEST_ERROR_CHARS;
        cause = cause.getCause()) {
      String message =
          Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
      if (text.indexOf(message) < 0) {
        text.append(text.isEmpty() ? "" : ": ").append(message);
      }
      if (cause instanceof TufaException) {
        break;
      }
    }
    String hidden = hide(text.toString()).replaceAll("\\s+", " ");
    return hidden.substring(0, Math.min(hidden.length(), LONGEST_ERROR_CHARS));
  }

  public String hide(String text) {
    return secrets.hide(text);
  }

  /** The task has reached its peer. After a failure that alone does not show that it works. */
  public void connected() {
    if (health.status().equals("starting")) {
      succeeded();
    }
  }

  /** Runs an action unless {@link #stop} has given up on the thread, which may have a successor. */
  public synchronized void unlessAbandoned(Runnable action) {
    if (abandoned) {
      throw new TufaException(ErrorCode.STOPPED, "The " + name + " has been stopped.");
    }
    action.run();
  }

  /** The task is doing its work. */
  public void succeeded() {
    backOffMillis = FIRST_BACK_OFF_MILLIS;
    if (!health.status().equals("running")) {
      health = new Health("running", health.lastError(), health.lastErrorTime());
      tried.countDown();
    }
  }

  public Health health() {
    return health;
  }

  /** Whether the last attempt failed. */
  public boolean isRetrying() {
    String status = health.status();
    return status.equals("retrying") || status.equals("failing");
  }

  public boolean isStopped() {
    return stop.getCount() == 0;
  }

  /** Waits, unless the worker is stopped meanwhile. */
  public void pause(long millis) {
    await(stop, millis);
  }

  /** Waits until the task has first worked or failed, but no longer than this. */
  public void awaitFirstAttempt(long millis) {
    await(tried, millis);
  }

  private static void await(CountDownLatch latch, long millis) {
    try {
      boolean unused = latch.await(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Lets the task finish what it is doing, and interrupts it if its peer does not answer. */
  public void stop() {
    stop.countDown();
    if (thread == null) {
      return;
    }
    try {
      thread.join(health.status().equals("running") ? GRACE_MILLIS : POLL_MILLIS);
      thread.interrupt();
      thread.join(GRACE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    synchronized (this) {
      abandoned = true;
    }
  }
}
