package dev.tufa.connectors.source;

import dev.tufa.connectors.worker.Connector;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.formats.text.MessageDecoder;
import dev.tufa.storage.log.Interruption;
import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.work.Daemons;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Moves a source's rows into a stream's log. The stream has an outage while the source is not
 * connected, or is reading a backlog in which a key's next row may still wait.
 */
public final class SourceRunner implements Connector {
  private static final Executor COMMITTERS =
      Executors.newCachedThreadPool(Daemons.named("tufa-source-commit"));

  /** A busy source is often a little behind. */
  private static final long BACKLOG_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Source source;
  private final StreamLog log;
  private final Layout layout;
  private final String markPrefix;
  private final MessageDecoder.Rejections rejections;
  private final AtomicLong rowCount = new AtomicLong();
  private volatile @Nullable Long lag;
  private @Nullable Opened early;
  private volatile @Nullable Interruption interruption;
  private boolean finished;

  /**
   * The marks go by the source's name, so one that is dropped and made again reads nothing twice.
   */
  public SourceRunner(
      String name,
      Source source,
      StreamLog log,
      Layout layout,
      MessageDecoder.Rejections rejections) {
    this.layout = layout;
    this.source = source;
    this.log = log;
    this.rejections = rejections;
    markPrefix = "source/" + name.toLowerCase(Locale.ROOT) + "/";
  }

  /** Opens the source on the caller's thread, if a failure to do so should reach the caller. */
  public void openEarly(Worker worker) {
    try {
      early = source.mustOpenAtOnce() ? open(worker) : null;
    } catch (TufaException e) {
      throw e;
    } catch (Exception e) {
      throw new TufaException(
          ErrorCode.CONNECTION, "Cannot open %s: %s".formatted(address(), e.getMessage()), e);
    }
  }

  private Opened open(Worker worker) throws Exception {
    LogIntake intake = new LogIntake(worker);
    return new Opened(source.open(intake), intake);
  }

  @Override
  public void run(Worker worker) throws Exception {
    setCutOff(true);
    long rowsBefore = rowCount.get();
    Opened opened = early != null ? early : open(worker);
    early = null;
    try (Source.Receiver receiver = opened.receiver()) {
      setCutOff(!receiver.isCaughtUp());
      worker.connected();
      long caughtUpAt = System.nanoTime();
      while (!worker.isStopped()) {
        receiver.receive();
        lag = receiver.lag();
        String shortfall = receiver.shortfall();
        if (receiver.isCaughtUp()) {
          caughtUpAt = System.nanoTime();
          if (interruption != null) {
            opened.intake().finishCommit();
            setCutOff(false);
          }
        } else if (shortfall != null || System.nanoTime() - caughtUpAt > BACKLOG_NANOS) {
          setCutOff(true);
        }
        worker.succeededExcept(shortfall);
      }
    } finally {
      lag = null;
      try {
        opened.intake().finishCommit();
      } finally {
        if (rowCount.get() > rowsBefore) {
          setCutOff(false); // Keys that were heard in a backlog are cut off by a new outage.
        }
        setCutOff(true);
      }
    }
  }

  private synchronized void setCutOff(boolean isCutOff) {
    if (isCutOff && interruption == null && !finished) {
      interruption = log.interrupt();
    } else if (!isCutOff && interruption != null) {
      interruption.close();
      interruption = null;
    }
  }

  @Override
  public synchronized void finish(Worker worker) {
    finished = true;
    setCutOff(false);
  }

  @Override
  public String address() {
    return source.address();
  }

  @Override
  public long rowCount() {
    return rowCount.get();
  }

  @Override
  public @Nullable Long lag() {
    return lag;
  }

  private record Commit(Batch rows, Map<String, String> marks) {}

  private record Pending(Commit commit, CompletableFuture<Void> done) {}

  private record Opened(Source.Receiver receiver, LogIntake intake) {}

  /** Lasts as long as one receiver, so that what it had not committed goes with it. */
  private final class LogIntake implements Intake {
    private final BatchBuilder rows = new BatchBuilder(layout.schema());
    private final Worker worker;
    private @Nullable Pending pending;

    LogIntake(Worker worker) {
      this.worker = worker;
    }

    @Override
    public BatchBuilder rows() {
      return rows;
    }

    @Override
    public void commit(Map<String, String> marks) {
      finishCommit();
      take(marks).ifPresent(this::store);
    }

    @Override
    public void beginCommit(Map<String, String> marks) {
      finishCommit();
      pending =
          take(marks)
              .map(
                  commit ->
                      new Pending(
                          commit, CompletableFuture.runAsync(() -> append(commit), COMMITTERS)))
              .orElse(null);
    }

    private Optional<Commit> take(Map<String, String> marks) {
      if (rows.size() == 0 && marks.isEmpty()) {
        return Optional.empty();
      }
      Map<String, String> ours = new HashMap<>();
      marks.forEach((name, value) -> ours.put(markPrefix + name, value));
      return Optional.of(new Commit(rows.build(), ours));
    }

    void finishCommit() {
      Pending last = pending;
      pending = null;
      if (last != null) {
        try {
          last.done().join();
        } catch (CompletionException e) {
          store(last.commit());
        }
      }
    }

    private void store(Commit commit) {
      while (true) {
        try {
          append(commit);
          return;
        } catch (TufaException e) {
          if (worker.isStopped()) {
            throw e;
          }
          worker.backOff(e);
        }
      }
    }

    private void append(Commit commit) {
      log.append(layout, List.of(commit.rows()), commit.marks());
      rowCount.addAndGet(commit.rows().size());
    }

    @Override
    public @Nullable String mark(String name) {
      finishCommit();
      return log.marks().get(markPrefix + name);
    }

    @Override
    public void reject(String text, String cause) {
      rejections.reject(text, cause);
    }
  }
}
