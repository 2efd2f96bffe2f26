package dev.tufa.adapter.plan;

import com.google.common.base.Throwables;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.work.Workers;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Works through portions on the caller's thread and, once they prove large enough, on the workers
 * that are free. Each takes the next portion when it is done with its last.
 *
 * @param <P> a portion
 */
final class Crew<P> {
  /** A worker then lets the tasks of other queries go first. */
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final Supplier<@Nullable P> portions;

  /** The caller, and the workers that have begun a turn. It waits for no others. */
  private final Phaser working = new Phaser(1);

  private boolean isOver;
  private @Nullable Throwable failure;

  private Crew(Supplier<@Nullable P> portions) {
    this.portions = portions;
  }

  /**
   * Returns when no thread is at work any more, and throws the first failure.
   *
   * @param portions is asked by one thread at a time, until it gives null
   * @param hands makes, on the caller's thread, what one thread does with its portions
   */
  static <P> void work(
      Supplier<@Nullable P> portions,
      ToIntFunction<P> rows,
      int mostHands,
      Supplier<Consumer<P>> hands) {
    Crew<P> crew = new Crew<>(portions);
    try {
      Consumer<P> own = hands.get();
      long rowsTaken = 0;
      int count = 1;
      for (P portion = crew.take(); portion != null; portion = crew.take()) {
        rowsTaken += count < mostHands ? rows.applyAsInt(portion) : 0;
        for (; count < mostHands && rowsTaken > (long) count * Batch.PREFERRED_ROWS; count++) {
          crew.send(hands.get());
        }
        own.accept(portion);
      }
    } finally {
      crew.end(null);
      crew.working.arriveAndAwaitAdvance();
    }
    if (crew.failure != null) {
      Throwables.throwIfUnchecked(crew.failure);
    }
  }

  private synchronized @Nullable P take() {
    P portion = isOver ? null : portions.get();
    isOver = portion == null;
    return portion;
  }

  private synchronized void end(@Nullable Throwable cause) {
    isOver = true;
    failure = failure == null ? cause : failure;
  }

  private void send(Consumer<P> hand) {
    Workers.forQueries(() -> takeTurn(hand));
  }

  private void takeTurn(Consumer<P> hand) {
    long began = System.nanoTime();
    working.register();
    try {
      for (P portion = take(); portion != null; portion = take()) {
        hand.accept(portion);
        if (System.nanoTime() - began > TURN_NANOS) {
          send(hand);
          return;
        }
      }
    } catch (RuntimeException | Error e) {
      end(e);
    } finally {
      working.arriveAndDeregister();
    }
  }
}
