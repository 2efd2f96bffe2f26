package dev.tufa.streaming.job;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.log.Position;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.SavedBytes;
import dev.tufa.streaming.storage.Blob;
import dev.tufa.streaming.storage.Records;
import dev.tufa.streaming.storage.Storage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts a job from its newest sound snapshot, or failing that from its origin. */
final class SnapshotReader {
  /** A run, with the snapshot that it came from, if any. */
  record Start(Run run, @Nullable Manifest snapshot) {}

  private record Target(Run run, List<@Nullable KeyedState<?>> states, int format) {}

  private record StateKey(int state, ByteBuffer key) {}

  private final Storage storage;
  private final Wiring wiring;
  private final PipelineFactory factory;
  private final long series;
  private long examining;

  SnapshotReader(Storage storage, Wiring wiring, PipelineFactory factory) {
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
    Position oldest = wiring.source().start();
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
    return new Start(new Run(wiring, plan, facts, wiring.origin().max(oldest)), null);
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
    Run run = new Run(wiring, plan, facts, newest.position());
    Set<StateKey> settled = new HashSet<>();
    for (long part = number; part >= newest.base(); part--) {
      Manifest manifest = manifest(part);
      List<StateKey> mentioned = new ArrayList<>();
      Consumer<StateKey> mention = part == newest.base() ? key -> {} : mentioned::add;
      for (int chunk = 1; chunk <= manifest.chunks(); chunk++) {
        restoreChunk(
            new Target(run, states, newest.format()),
            ByteBuffer.wrap(blob(part, chunk).body()),
            settled,
            mention);
      }
      settled.addAll(mentioned);
    }
    return new Start(run, newest);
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

  /** Snapshots are read from the newest back, so the first mention of a key settles it. */
  private static void restoreChunk(
      Target target, ByteBuffer chunk, Set<StateKey> settled, Consumer<StateKey> mention)
      throws UnusableSnapshot {
    try {
      while (chunk.hasRemaining()) {
        int state = chunk.getInt();
        byte[] key = take(chunk, chunk.getInt());
        int length = chunk.getInt();
        byte[] value = take(chunk, Math.max(length, 0));
        StateKey stateKey = new StateKey(state, ByteBuffer.wrap(key));
        mention.accept(stateKey);
        if (length < 0 || settled.contains(stateKey)) {
          continue;
        }
        if (state == Manifest.PROBLEMS) {
          Records.parse(value, target.run.problems::read);
        } else {
          KeyedState<?> kept = target.states.get(state);
          if (kept != null) {
            kept.restore(key, value, target.format);
          }
        }
      }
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
