package dev.tufa.streaming.work;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The threads that compute, for all engines of a process. A rule's task never waits for a query's,
 * however long that is. Queries get the cores that rules leave, and always one thread. Writers work
 * on their own threads, and so wait for neither.
 */
public final class Workers {
  public static final int CORES = Runtime.getRuntime().availableProcessors();

  /** With two, a rule that waits for the disk does not hold up the rest. */
  private static final int MAX_RULE_TASKS = Math.max(2, Math.min(8, CORES));

  private static final Executor THREADS = Executors.newCachedThreadPool(Worker::new);
  private static final Object LOCK = new Object();
  private static final Line RULES = new Line();
  private static final Line QUERIES = new Line();

  private static final class Worker extends Thread {
    Worker(Runnable work) {
      super(work, "tufa-worker");
      setDaemon(true);
    }
  }

  private static final class Line {
    final Queue<Runnable> waiting = new ArrayDeque<>();
    int running;
  }

  private record Task(Line line, Runnable work) {}

  private Workers() {}

  public static void forRules(Runnable task) {
    submit(RULES, task);
  }

  public static void forQueries(Runnable task) {
    submit(QUERIES, task);
  }

  public static boolean isWorker() {
    return Thread.currentThread() instanceof Worker;
  }

  /**
   * Does a rule's numbered parts side by side. The caller takes those that no worker is free for.
   */
  public static void shareOut(int count, IntConsumer part) {
    AtomicInteger next = new AtomicInteger();
    CompletableFuture<?>[] ends =
        Stream.generate(CompletableFuture::new).limit(count).toArray(CompletableFuture<?>[]::new);
    Runnable taker =
        () -> {
          for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
            try {
              part.accept(i);
              ends[i].complete(null);
            } catch (RuntimeException | Error e) {
              ends[i].completeExceptionally(e);
            }
          }
        };
    for (int helper = 1; helper < count; helper++) {
      forRules(taker);
    }
    taker.run();
    try {
      CompletableFuture.allOf(ends).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static void submit(Line line, Runnable work) {
    synchronized (LOCK) {
      line.waiting.add(work);
    }
    startAll();
  }

  private static void startAll() {
    for (Task task = next(null); task != null; task = next(null)) {
      Task first = task;
      try {
        THREADS.execute(() -> work(first));
      } catch (OutOfMemoryError e) {
        synchronized (LOCK) {
          first.line.running--;
          first.line.waiting.add(first.work);
        }
        return; // It starts when the next task is submitted, or ends.
      }
    }
  }

  /** Ends one task, if any, and begins the next that may run. */
  private static @Nullable Task next(@Nullable Task ended) {
    synchronized (LOCK) {
      if (ended != null) {
        ended.line.running--;
      }
      Line line = !RULES.waiting.isEmpty() && RULES.running < MAX_RULE_TASKS ? RULES : QUERIES;
      if (line == QUERIES
          && (line.waiting.isEmpty() || line.running >= Math.max(1, CORES - RULES.running))) {
        return null;
      }
      line.running++;
      return new Task(line, line.waiting.remove());
    }
  }

  private static void work(Task first) {
    for (Task task = first; task != null; task = next(task)) {
      try {
        task.work.run();
      } catch (RuntimeException | Error e) {
        Thread thread = Thread.currentThread();
        thread.getUncaughtExceptionHandler().uncaughtException(thread, e);
      }
    }
  }
}
