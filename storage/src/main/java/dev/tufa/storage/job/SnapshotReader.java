package dev.tufa.storage.job;

import dev.tufa.storage.disk.Blob;
import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Storage;
import dev.tufa.storage.log.LogPosition;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.SavedBytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts a job from its newest sound snapshot, or failing that from its origin. */
final class SnapshotReader {
  /** A run, with the snapshot that it came from, if any. */
  record Start(Run run, @Nullable Manifest snapshot) {}

  /**
   * Where a chain of snapshots goes.
   *
   * @param singles by place, the newest bytes of what has no keys, and may be read only once
   */
  private record Target(
      Run run, List<@Nullable KeyedState<?>> states, int format, Map<Integer, byte[]> singles) {}

  private final Storage storage;
  private final Wiring wiring;
  private final PipelineFactory factory;
  private final Consumer<Run> afterChunk;
  private final long series;
  private long examining;

  /** {@code afterChunk} may move keys to disk, so that a snapshot need not fit the heap. */
  SnapshotReader(
      Storage storage, Wiring wiring, PipelineFactory factory, Consumer<Run> afterChunk) {
    this.afterChunk = afterChunk;
    this.storage = storage;
    this.wiring = wiring;
    this.factory = factory;
    series = Manifest.series(wiring.owner());
  }

  /**
   * Null if the factory is not ready. {@code troubles} hears of a snapshot that was passed over.
   */
  @Nullable Start start(long latestNumber, Consumer<String> troubles) {
    String trouble = null;
    for (long number = latestNumber; number > 0; number = newestBefore(examining)) {
      try {
        Start start = restore(number);
        if (start != null && trouble != null) {
          long offset = start.run.position().offset();
          troubles.accept(trouble + " It went back to the one at offset " + offset + ".");
        }
        return start;
      } catch (UnusableSnapshot e) {
        trouble = trouble != null ? trouble : "The newest snapshot " + e.getMessage() + ".";
        if (!e.mayHaveOlder) {
          break;
        }
      }
    }
    return startAfresh(trouble, troubles);
  }

  private @Nullable Start startAfresh(@Nullable String trouble, Consumer<String> troubles) {
    LogPosition oldest = wiring.source().start();
    if (trouble != null && wiring.origin().isBefore(oldest)) {
      throw new TufaException(
          ErrorCode.DAMAGED_DATA,
          trouble
              + " No older one can be used, and the first rows are no longer kept. Define it again"
              + " with CREATE OR REPLACE.");
    }
    Map<String, String> facts = new HashMap<>();
    JobPlan plan = factory.create(facts);
    if (plan == null) {
      return null;
    }
    if (trouble != null) {
      troubles.accept(trouble + " It went back to the first row.");
    }
    return new Start(
        new Run(wiring, plan, facts, wiring.origin().max(oldest), storage.folder()), null);
  }

  private @Nullable Start restore(long number) throws UnusableSnapshot {
    Manifest newest = manifest(number);
    if (newest.position().isBefore(wiring.source().start())) {
      throw new UnusableSnapshot("is older than the rows that are kept", false);
    }
    Map<String, String> facts = new HashMap<>(newest.facts());
    JobPlan plan = factory.create(facts);
    if (plan == null) {
      return null;
    }
    List<@Nullable KeyedState<?>> states = statesOf(newest, plan);
    Run run = new Run(wiring, plan, facts, newest.position(), storage.folder());
    boolean isWhole = false;
    try {
      restoreChain(
          newest.base(), number, new Target(run, states, newest.format(), new HashMap<>()));
      isWhole = true;
      return new Start(run, newest);
    } finally {
      if (!isWhole) {
        run.memory.close();
      }
    }
  }

  /** Oldest first, so that the last mention of a key settles it. */
  private void restoreChain(long base, long newest, Target target) throws UnusableSnapshot {
    if (base < 1 || base > newest) {
      throw new UnusableSnapshot("is damaged", true);
    }
    for (long part = base; part <= newest; part++) {
      int chunks = manifest(part).chunks();
      for (int chunk = 1; chunk <= chunks; chunk++) {
        ByteBuffer bytes = ByteBuffer.wrap(blob(part, chunk).body());
        fit(() -> restoreChunk(target, bytes));
        afterChunk.accept(target.run);
      }
    }
    fit(() -> target.singles.forEach((place, bytes) -> restoreSingle(target, place, bytes)));
  }

  /** By their places in a snapshot, the plan's states; null for one that is no longer kept. */
  private static List<@Nullable KeyedState<?>> statesOf(Manifest snapshot, JobPlan plan)
      throws UnusableSnapshot {
    if (snapshot.format() > SavedBytes.FORMAT) {
      throw new UnusableSnapshot("was written by a later release", true);
    }
    Map<String, KeyedState<?>> byId = plan.pipeline().statesById();
    boolean byPlace = snapshot.format() == 1;
    List<String> ids = byPlace ? plan.formatOneIds() : snapshot.states();
    if (byPlace ? ids.size() != snapshot.states().size() : !byId.keySet().containsAll(ids)) {
      throw new UnusableSnapshot("belongs to another definition", true);
    }
    List<@Nullable KeyedState<?>> states = new ArrayList<>();
    ids.forEach(id -> states.add(byId.get(id)));
    return states;
  }

  private static void restoreChunk(Target target, ByteBuffer chunk) {
    while (chunk.hasRemaining()) {
      int place = chunk.getInt();
      byte[] key = take(chunk, chunk.getInt());
      int length = chunk.getInt();
      byte[] value = length < 0 ? null : take(chunk, length);
      if (key.length == 0) {
        target.singles.compute(place, (same, older) -> value);
      } else {
        restoreKey(target, place, key, value);
      }
    }
  }

  private static void restoreSingle(Target target, int place, byte[] value) {
    if (place == Manifest.PROBLEMS) {
      Records.parse(value, target.run.problems::read);
    } else {
      restoreKey(target, place, new byte[0], value);
    }
  }

  private static void restoreKey(Target target, int place, byte[] key, byte @Nullable [] value) {
    KeyedState<?> kept = target.states.get(place);
    if (kept != null) {
      kept.restore(key, value, target.format);
    }
  }

  private static void fit(Runnable reading) throws UnusableSnapshot {
    try {
      reading.run();
    } catch (RuntimeException e) {
      throw new UnusableSnapshot("does not fit: " + Problem.causeOf(e), true);
    }
  }

  private static byte[] take(ByteBuffer chunk, int length) {
    Objects.checkFromIndexSize(0, length, chunk.remaining());
    byte[] bytes = new byte[length];
    chunk.get(bytes);
    return bytes;
  }

  private Manifest manifest(long number) throws UnusableSnapshot {
    examining = number;
    byte[] header = blob(number, 0).header();
    try {
      return Records.parse(header, Manifest::read);
    } catch (TufaException e) {
      throw new UnusableSnapshot("is damaged", true);
    }
  }

  private Blob blob(long number, int index) throws UnusableSnapshot {
    Blob blob;
    try {
      blob = storage.next(series, new Blob.Key(number, index - 1L), true);
    } catch (TufaException e) {
      if (e.code() != ErrorCode.DAMAGED_DATA) {
        throw e;
      }
      throw new UnusableSnapshot("is damaged", true);
    }
    if (blob == null || !blob.key().equals(new Blob.Key(number, index))) {
      throw new UnusableSnapshot("is incomplete", true);
    }
    return blob;
  }

  /** 0 if there is none. */
  private long newestBefore(long number) {
    long found = 0;
    try {
      for (Blob blob = storage.next(series, Blob.Key.FIRST, false);
          blob != null && blob.key().major() < number;
          blob = storage.next(series, new Blob.Key(found, Long.MAX_VALUE), false)) {
        found = blob.key().major();
      }
      return found;
    } catch (TufaException e) {
      return number - 1;
    }
  }

  private static final class UnusableSnapshot extends Exception {
    private static final long serialVersionUID = 1L;

    final boolean mayHaveOlder;

    UnusableSnapshot(String why, boolean mayHaveOlder) {
      super(why);
      this.mayHaveOlder = mayHaveOlder;
    }
  }
}
