package dev.tufa.adapter.plan;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.memory.Spool;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Feeds made of other feeds. */
final class Feeds {
  private Feeds() {}

  static Feed of(Iterator<Batch> batches, Runnable closing) {
    return closing(() -> batches.hasNext() ? batches.next() : null, closing);
  }

  static Feed of(Spool spool) {
    return of(spool.iterator(), () -> {});
  }

  static Feed map(Feed rows, UnaryOperator<Batch> change) {
    return closing(
        () -> {
          Batch batch = rows.next();
          return batch == null ? null : change.apply(batch);
        },
        rows::close);
  }

  static Feed closing(Feed rows, Runnable afterwards) {
    return new Feed() {
      @Override
      public @Nullable Batch next() {
        return rows.next();
      }

      @Override
      public void close() {
        rows.close();
        afterwards.run();
      }
    };
  }

  /** Opens a feed for each number below {@code count}, once the one before has ended. */
  static Feed inTurn(int count, IntFunction<Feed> opener) {
    return new Feed() {
      private @Nullable Feed current;
      private int opened;

      @Override
      public @Nullable Batch next() {
        while (current != null || opened < count) {
          if (current == null) {
            current = opener.apply(opened++);
          }
          Batch rows = current.next();
          if (rows != null) {
            return rows;
          }
          close();
        }
        return null;
      }

      @Override
      public void close() {
        if (current != null) {
          current.close();
          current = null;
        }
      }
    };
  }

  /** Hands over every batch, and closes the feed. */
  static void drain(Feed rows, Execution execution, Consumer<Batch> taker) {
    try (rows) {
      for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
        execution.checkCancelled();
        taker.accept(batch);
      }
    }
  }
}
