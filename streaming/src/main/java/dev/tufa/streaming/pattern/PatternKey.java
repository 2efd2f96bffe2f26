package dev.tufa.streaming.pattern;

import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.SavedBytes;
import dev.tufa.streaming.operator.Step;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a matcher knows of one key.
 *
 * <p>Only the clock and the recent rows that mattered are saved. The buffers follow from those rows
 * and are made again by going over them, so the saved form does not depend on which nodes are
 * shared, and the keys of two matchers can be merged.
 */
final class PatternKey implements KeyState {
  private static final int OWN_BYTES = 148;

  /** The time of the newest row. */
  long clock = Long.MIN_VALUE;

  /** How many rows had that time before the newest. */
  int tie;

  /** Whether the batch at hand has had a row of this key. */
  boolean isOpen;

  /** The wall clock when the newest row came. */
  long arrival = Step.NO_CLOCK;

  /** The outages since then, in which the key's clock stood still. */
  long lostMillis;

  /** No absence ends earlier. */
  long nextLapse = Long.MAX_VALUE;

  long deadline = Long.MAX_VALUE;
  long nextSweep = Long.MAX_VALUE;
  int sweptSize;

  /** The {@link Network#generation} that the buffers were made for. */
  @Nullable Object generation;

  int slot = -1;
  List<@Nullable Object> values = List.of();

  /** The rows that mattered and may still, in order. */
  final List<Reading> history = new ArrayList<>();

  /** The rows at the time of the clock, where rows can be each other's alternatives. */
  @Nullable Alternatives alternatives;

  final Buffers buffers = new Buffers();
  private final Schema schema;
  private long historyBytes;

  PatternKey(Schema schema) {
    this.schema = schema;
  }

  /** Makes {@link #nextLapse} exact. */
  long findNextLapse() {
    nextLapse = Long.MAX_VALUE;
    for (Buffer buffer : buffers.list()) {
      if (buffer.shelf.timer != null) {
        nextLapse = Math.min(nextLapse, buffer.items[buffer.head].end);
      }
    }
    return nextLapse;
  }

  /** Says whether the outage concerned this key. */
  boolean standStillFor(Outage outage) {
    if (!outage.cutOff(arrival) || outage.lostMillis() == 0 || deadline == Long.MAX_VALUE) {
      return false;
    }
    lostMillis += outage.lostMillis();
    deadline += outage.lostMillis();
    return true;
  }

  void remember(Reading reading) {
    history.add(reading);
    historyBytes += reading.memoryBytes();
  }

  /** Forgets what is too old for the clock. */
  void sweep() {
    buffers.sweep(clock);
    int kept = 0;
    for (int i = 0; i < history.size(); i++) {
      Reading reading = history.get(i);
      if (reading.expiry >= clock) {
        history.set(kept++, reading);
      } else {
        historyBytes -= reading.memoryBytes();
      }
    }
    history.subList(kept, history.size()).clear();
    sweptSize = kept;
  }

  /** Takes in what another matcher, which was pushed the same rows, knows of the same key. */
  void absorb(PatternKey other) {
    if (clock == Long.MIN_VALUE) {
      clock = other.clock;
      tie = other.tie;
      arrival = other.arrival;
      lostMillis = other.lostMillis;
      alternatives = other.alternatives;
    }
    TreeMap<Reading, Reading> merged = new TreeMap<>(Reading.IN_ORDER);
    Stream.concat(history.stream(), other.history.stream())
        .forEach(row -> merged.merge(row, row, (a, b) -> a.expiry >= b.expiry ? a : b));
    history.clear();
    historyBytes = 0;
    merged.values().forEach(this::remember);
    deadline = Math.min(deadline, other.deadline);
    generation = null;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeLong(clock);
    out.writeInt(tie);
    out.writeLong(lostMillis);
    out.writeLong(arrival);
    out.writeLong(deadline);
    writeAll(out, history);
    writeAll(out, alternatives == null ? List.of() : alternatives.readings);
    out.writeInt(alternatives == null ? 0 : alternatives.released);
  }

  private void writeAll(DataOutput out, List<Reading> readings) throws IOException {
    out.writeInt(readings.size());
    for (Reading reading : readings) {
      reading.write(out, schema);
    }
  }

  @Override
  public void read(DataInput in) throws IOException {
    clock = in.readLong();
    tie = in.readInt();
    lostMillis = SavedBytes.isFormatOne(in) ? 0 : in.readLong();
    arrival = in.readLong();
    deadline = in.readLong();
    readAll(in).forEach(this::remember);
    List<Reading> latest = readAll(in);
    int released = in.readInt();
    alternatives = latest.isEmpty() ? null : new Alternatives(latest, released);
  }

  private List<Reading> readAll(DataInput in) throws IOException {
    List<Reading> readings = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      readings.add(Reading.read(in, schema));
    }
    return readings;
  }

  @Override
  public long memoryBytes() {
    long latest =
        alternatives == null || alternatives.readings.isEmpty()
            ? 0
            : alternatives.readings.size() * alternatives.readings.get(0).memoryBytes();
    return OWN_BYTES + historyBytes + latest + buffers.memoryBytes();
  }

  @Override
  public long deadline() {
    return deadline;
  }
}
