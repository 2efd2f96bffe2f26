package dev.tufa.storage.job;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.work.Workers;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Decides who may touch one job. The {@link Workers} take its turns, one at a time. Any other
 * thread waits for their outcome, or has a short action done between two of them. Thread-safe.
 */
final class Turns {
  private static final long POLL_MILLIS = 10;

  private final BooleanSupplier hasWork;
  private final Runnable turn;
  private final ReentrantLock lock = new ReentrantLock(true);
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final Object outcomes = new Object();

  Turns(BooleanSupplier hasWork, Runnable turn) {
    this.hasWork = hasWork;
    this.turn = turn;
  }

  void wake() {
    if (!scheduled.get() && hasWork.getAsBoolean() && scheduled.compareAndSet(false, true)) {
      try {
        Workers.forRules(
            () -> {
              scheduled.set(false);
              takeIfFree();
            });
      } catch (OutOfMemoryError e) {
        scheduled.set(false); // The next append or upkeep tries again.
      }
    }
  }

  /** Whoever holds or awaits the lock wakes the job again when done. */
  private void takeIfFree() {
    if (!lock.hasQueuedThreads() && lock.tryLock()) {
      try {
        turn.run();
      } finally {
        unlock();
      }
    }
  }

  <T> T between(Supplier<T> action) {
    lock.lock();
    try {
      return action.get();
    } finally {
      unlock();
    }
  }

  private void unlock() {
    lock.unlock();
    wake();
    synchronized (outcomes) {
      outcomes.notifyAll();
    }
  }

  /** Says whether {@code isDone} came true before the caller gave up. */
  boolean await(BooleanSupplier isDone, BooleanSupplier givesUp) {
    while (!isDone.getAsBoolean()) {
      if (givesUp.getAsBoolean()) {
        return false;
      }
      if (Workers.isWorker()) {
        takeIfFree(); // Workers that only waited could leave none to work.
      } else {
        wake();
      }
      awaitOutcome(isDone);
    }
    return true;
  }

  @SuppressWarnings("WaitNotInLoop") // The caller has the loop.
  private void awaitOutcome(BooleanSupplier isDone) {
    synchronized (outcomes) {
      try {
        if (!isDone.getAsBoolean()) {
          outcomes.wait(POLL_MILLIS);
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new TufaException(ErrorCode.CANCELLED, "The statement was interrupted.", e);
      }
    }
  }
}
