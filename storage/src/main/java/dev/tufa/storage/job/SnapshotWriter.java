package dev.tufa.storage.job;

import dev.tufa.storage.disk.Blob;
import dev.tufa.storage.disk.Storage;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.Logs;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.SavedBytes;
import it.unimi.dsi.fastutil.io.FastByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes a job's snapshots. One holds the keys that changed since the one before; when such
 * additions outweigh the last full snapshot, the next is full again. The chain before that is kept,
 * with the source rows that follow it, so any one damaged blob leaves a way back.
 *
 * <p>Large state goes out in chunks, between other writers' commits. The job does not wait for the
 * last commit, which also holds the output so far.
 */
final class SnapshotWriter {
  static final String RECORD = "snapshots/";

  private static final int CHUNK_BYTES = 1 << 20;
  private static final int COST_OF_A_SNAPSHOT_BYTES = 1024;
  private static final long AUTOMATIC_ROWS = 1_000_000;
  private static final long INTERVAL_MILLIS = 10_000;
  private static final long NEGLIGIBLE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final Storage storage;
  private final Logs logs;
  private final Wiring wiring;
  private final Consumer<String> troubles;
  private final long series;

  private volatile long latestNumber;
  private volatile @Nullable Manifest latest;
  private volatile CompletableFuture<Void> pending = CompletableFuture.completedFuture(null);
  private boolean mustBeFull = true;
  private LogPosition takenAt;
  private long takenAtClock;
  private long problemsTaken;
  private long restUntilNanos = System.nanoTime();

  SnapshotWriter(
      Storage storage, Logs logs, Wiring wiring, long latestNumber, Consumer<String> troubles) {
    this.storage = storage;
    this.logs = logs;
    this.wiring = wiring;
    this.latestNumber = latestNumber;
    this.troubles = troubles;
    series = Manifest.series(wiring.owner());
    takenAt = wiring.origin();
  }

  /** The number of the newest stored snapshot, or 0. */
  long latestNumber() {
    settle();
    return latestNumber;
  }

  /** From any thread. */
  @Nullable Manifest latest() {
    pending.exceptionally(failure -> null).join();
    return latest;
  }

  /** Goes on from a run that was restored from this snapshot, or from none. */
  void continueFrom(Run run, @Nullable Manifest restored) {
    // The snapshots of one chain have one format, and give the states the same places.
    mustBeFull =
        restored == null
            || restored.number() != latestNumber
            || restored.format() != SavedBytes.FORMAT
            || !restored.states().equals(idsOf(run));
    latest = restored;
    takenAt = run.position();
    takenAtClock = logs.now();
    problemsTaken = run.problems.count();
  }

  private static List<String> idsOf(Run run) {
    return List.copyOf(run.plan.pipeline().statesById().keySet());
  }

  boolean isDueByRows(Run run, JobOptions options) {
    long rows = run.position().offset() - takenAt.offset();
    return options.snapshotEveryRows() == JobOptions.AUTOMATIC
        ? rows >= AUTOMATIC_ROWS && isRested()
        : rows >= options.snapshotEveryRows();
  }

  boolean isDueByTime(Run run) {
    return isBehind(run) && logs.now() - takenAtClock >= INTERVAL_MILLIS && isRested();
  }

  boolean isBehind(Run run) {
    return takenAt.isBefore(run.position());
  }

  /** Slow snapshots are spaced out so as to take at most a tenth of the job's time. */
  boolean isRested() {
    return System.nanoTime() - restUntilNanos >= 0;
  }

  void endRest() {
    restUntilNanos = System.nanoTime();
  }

  /** Waits for the last snapshot's commit. */
  void settle() {
    try {
      Storage.await(pending);
    } catch (TufaException e) {
      mustBeFull = true;
      troubles.accept("A snapshot could not be saved. " + e.getMessage());
    }
    pending = CompletableFuture.completedFuture(null);
  }

  /** In memory there is nothing to save, and this only lets go of the rows that were read. */
  void take(Run run, boolean wantFull) {
    settle();
    takenAt = run.position();
    takenAtClock = logs.now();
    if (!storage.isDurable()) {
      LogPosition position = takenAt;
      pending = storage.submit(transaction -> hold(transaction, position));
      return;
    }
    save(run, wantFull);
  }

  /** Takes one, in memory too, and says whether it has been stored. */
  boolean takeToHandOver(Run run) {
    settle();
    try {
      save(run, !storage.isDurable());
    } catch (TufaException e) {
      return false; // In memory, the state of a user's aggregate need not be serialisable.
    }
    settle();
    return !mustBeFull;
  }

  /** In memory, a snapshot lasts only until it has been read. */
  void forgetHandedOver() {
    if (latestNumber > 0) {
      latest = null;
      latestNumber = 0;
      storage.commit(transaction -> transaction.removeBlobs(series, Blob.Key.FIRST, Blob.Key.LAST));
    }
  }

  private void save(Run run, boolean wantFull) {
    long began = System.nanoTime();
    Manifest previous = latest;
    boolean full =
        wantFull
            || mustBeFull
            || !run.states().stream().allMatch(KeyedState::knowsItsChanges)
            || previous == null
            || previous.chainBytes() >= previous.baseBytes();
    mustBeFull = true;
    Chunks chunks = new Chunks(previous == null ? 1 : previous.number() + 1);
    drain(run, full, chunks);
    pending = chunks.finish(run, full ? null : previous, previous);
    mustBeFull = false;
    long took = System.nanoTime() - began;
    restUntilNanos = took < NEGLIGIBLE_NANOS ? began : began + 10 * took;
  }

  private void drain(Run run, boolean full, Chunks chunks) {
    if (full || run.problems.count() != problemsTaken) {
      chunks.add(Manifest.PROBLEMS, new byte[0], ValueCodec.toBytes(run.problems::write));
      problemsTaken = run.problems.count();
    }
    List<KeyedState<?>> states = run.states();
    for (int i = 0; i < states.size(); i++) {
      int index = i;
      states.get(i).drain(full, (key, bytes) -> chunks.add(index, key, bytes));
    }
  }

  /** Keeps the source's rows from here on, unless older ones are kept. */
  void holdUnlessHeld(LogPosition from) {
    LogPosition position = from.max(wiring.source().start());
    settle();
    if (wiring.source().holds().position(wiring.owner()).isEmpty()) {
      pending = storage.submit(transaction -> hold(transaction, position));
    }
  }

  /** Removes all snapshots, and the hold on the source. The output so far is saved with that. */
  void forget() {
    settle();
    if (wiring.source().holds().position(wiring.owner()).isPresent()) {
      latest = null;
      latestNumber = 0;
      pending =
          storage.submit(
              transaction -> {
                logs.saveTails(transaction);
                transaction.remove(RECORD + wiring.owner());
                transaction.removeBlobs(series, Blob.Key.FIRST, Blob.Key.LAST);
                wiring.source().holds().release(transaction, wiring.owner());
              });
    }
  }

  private void hold(Transaction transaction, LogPosition position) {
    wiring.source().holds().hold(transaction, wiring.owner(), position, "");
  }

  /**
   * One snapshot's keys: {@code (state:4 keyLength:4 key length:4 bytes)*}, length -1 if removed.
   */
  private final class Chunks {
    private final long number;
    private FastByteArrayOutputStream buffer = new FastByteArrayOutputStream();
    private CompletableFuture<Void> written = CompletableFuture.completedFuture(null);
    private int count;
    private long bytes = COST_OF_A_SNAPSHOT_BYTES;

    Chunks(long number) {
      this.number = number;
    }

    /** Never throws for the storage's sake: a state must be drained to its end. */
    void add(int state, byte[] key, byte @Nullable [] value) {
      ByteBuffer head = ByteBuffer.allocate(3 * Integer.BYTES + key.length);
      head.putInt(state).putInt(key.length).put(key).putInt(value == null ? -1 : value.length);
      buffer.write(head.array(), 0, head.position());
      if (value != null) {
        buffer.write(value, 0, value.length);
      }
      if (buffer.length >= CHUNK_BYTES) {
        Consumer<Transaction> chunk = cut();
        if (succeeded()) {
          written = storage.submit(chunk);
        }
      }
    }

    private boolean succeeded() {
      return written.handle((done, failure) -> failure == null).join();
    }

    private Consumer<Transaction> cut() {
      byte[] body = Arrays.copyOf(buffer.array, buffer.length);
      buffer = new FastByteArrayOutputStream();
      bytes += body.length;
      int index = ++count;
      return transaction -> {
        if (index == 1) {
          transaction.removeBlobs(series, new Blob.Key(number, -1), Blob.Key.LAST);
        }
        transaction.putBlob(series, new Blob.Key(number, index), out -> {}, () -> body);
      };
    }

    CompletableFuture<Void> finish(
        Run run, @Nullable Manifest extended, @Nullable Manifest previous) {
      if (!succeeded()) {
        return written;
      }
      Consumer<Transaction> lastChunk = cut();
      Manifest manifest =
          new Manifest(
              number,
              extended == null ? number : extended.base(),
              count,
              extended == null ? bytes : extended.baseBytes(),
              extended == null ? 0 : extended.chainBytes() + bytes,
              run.position(),
              SavedBytes.FORMAT,
              idsOf(run),
              Map.copyOf(run.facts));
      return storage.submit(
          transaction -> {
            lastChunk.accept(transaction);
            logs.saveTails(transaction);
            transaction.putBlob(
                series, new Blob.Key(number, 0), manifest::write, () -> new byte[0]);
            transaction.put(RECORD + wiring.owner(), out -> out.writeLong(number));
            if (extended == null && previous != null) {
              transaction.removeBlobs(series, Blob.Key.FIRST, new Blob.Key(previous.base(), -1));
              hold(transaction, previous.position());
            }
            transaction.afterCommit(
                () -> {
                  latest = manifest;
                  latestNumber = number;
                });
          });
    }
  }
}
