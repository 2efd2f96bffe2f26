package dev.tufa.storage.column;

import dev.tufa.storage.column.ScanRequest.Leaders;
import dev.tufa.streaming.batch.Batch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Answers a {@link ScanRequest} from files, in order of arrival. Stripes are decoded on other
 * threads, a few ahead of the caller. No thread waits for the caller, so a scan may be abandoned.
 * The batches never change. Not thread-safe.
 */
public final class FileScan {
  /** Handing less work to another thread costs more than doing it. */
  private static final int LEAST_SHARED_VALUES = 16_384;

  private static final int MOST_AHEAD = Runtime.getRuntime().availableProcessors() + 1;
  private static final long MOST_BYTES_AHEAD = Runtime.getRuntime().maxMemory() / 32;

  private final ScanRequest request;
  private final Executor pool;
  private final Candidates.Finder finder;
  private final Iterator<Stripe> stripes;
  private final Queue<Candidates> chosen = new ArrayDeque<>();
  private final Queue<Task> pending = new ArrayDeque<>();
  private Iterator<Batch> ready = Collections.emptyIterator();
  private long bytesAhead;

  private record Task(CompletableFuture<List<Batch>> batches, long bytes) {}

  /** The files follow one another, and must stay open until the scan ends. */
  public FileScan(List<ColumnFile> files, ScanRequest request, Executor pool) {
    this.request = request;
    this.pool = pool;
    finder = new Candidates.Finder(request);
    List<Stripe> all = new ArrayList<>();
    files.forEach(file -> all.addAll(file.stripes()));
    Leaders leaders = request.leaders();
    if (leaders != null) {
      List<Candidates> found = all.stream().map(finder::in).filter(Objects::nonNull).toList();
      LeaderSearch.narrow(found, leaders);
      found.stream().filter(stripe -> stripe.runs.length > 0).forEach(chosen::add);
      all.clear();
    }
    stripes = all.iterator();
  }

  /**
   * The next rows, or null at the end.
   *
   * @param wantedRows asks for larger batches than usual, from now on
   * @param check is run before each stripe, and may throw
   */
  public @Nullable Batch next(int wantedRows, Runnable check) {
    while (!ready.hasNext()) {
      check.run();
      while (pending.size() < MOST_AHEAD && bytesAhead < MOST_BYTES_AHEAD && chooseNext()) {
        submit(chosen.remove(), Math.max(wantedRows, Batch.PREFERRED_ROWS));
      }
      Task task = pending.poll();
      if (task == null) {
        return null;
      }
      bytesAhead -= task.bytes;
      try {
        ready = task.batches.join().iterator();
      } catch (CompletionException e) {
        if (e.getCause() instanceof Error error) {
          throw error;
        }
        throw e.getCause() instanceof RuntimeException cause ? cause : e;
      }
    }
    return ready.next();
  }

  /**
   * In place of {@link #next}, for a caller that decodes on threads of its own. Null at the end.
   */
  public @Nullable StripeScan nextStripe() {
    return chooseNext() ? new StripeScan(chosen.remove(), request) : null;
  }

  /**
   * Whether files are stored series by series, in a way that keeps in order of arrival the rows
   * that agree in these columns.
   */
  public static boolean keepOrderWithin(List<ColumnFile> files, List<Integer> columns) {
    List<Stripe> all = files.stream().flatMap(file -> file.stripes().stream()).toList();
    return all.stream().allMatch(stripe -> columns.containsAll(stripe.seriesKey))
        && 2 * all.stream().filter(stripe -> stripe.seriesKey.isEmpty()).count() < all.size();
  }

  private boolean chooseNext() {
    while (chosen.isEmpty() && stripes.hasNext()) {
      Candidates found = finder.in(stripes.next());
      if (found != null) {
        chosen.add(found);
      }
    }
    return !chosen.isEmpty();
  }

  private void submit(Candidates candidates, int batchRows) {
    long values = (long) candidates.rows() * Math.max(1, request.readings().size());
    boolean isAlone = pending.isEmpty() && !chooseNext();
    Executor executor = values < LEAST_SHARED_VALUES || isAlone ? Runnable::run : pool;
    bytesAhead += values * Long.BYTES;
    pending.add(
        new Task(
            CompletableFuture.supplyAsync(
                () -> new StripeScan(candidates, request).read(batchRows), executor),
            values * Long.BYTES));
  }
}
