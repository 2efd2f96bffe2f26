package dev.tufa.adapter.catalog;

import com.google.common.base.Throwables;
import dev.tufa.streaming.work.Daemons;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Closes an engine's objects. Each source and sink waits for its thread, so they do it together.
 */
final class Closings {
  private Closings() {}

  /** Returns when all are closed. An interrupt is passed on to them, and kept. */
  static void closeAll(List<CatalogObject> objects) {
    objects.stream().filter(object -> object.relation() != null).forEach(CatalogObject::close);
    ExecutorService threads = Executors.newCachedThreadPool(Daemons.named("tufa-close"));
    CompletableFuture<?>[] ends =
        objects.stream()
            .filter(object -> object.relation() == null)
            .map(object -> CompletableFuture.runAsync(object::close, threads))
            .toArray(CompletableFuture<?>[]::new);
    try {
      CompletableFuture.allOf(ends).get();
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(cause);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      threads.shutdownNow();
      Daemons.awaitEnd(threads);
    }
  }
}
