package dev.tufa.proactive.forecast;

import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.KeyState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * All that a forecast remembers. It is one piece, because nodes read their neighbours. Whoever
 * changes it holds its monitor, so that another thread can report on it.
 */
final class ForecastState implements KeyState {
  private static final int VERSION = 1;
  private static final long MAX_BYTES = 512L << 20;

  record Reading(long time, List<@Nullable Object> key, double value) {}

  final StepClock clock;

  /** Rows far ahead of the clock that a snapshot of format 1 held. The next row settles them. */
  final List<Reading> leaps = new ArrayList<>();

  private final ForecastSettings settings;
  private final Map<List<@Nullable Object>, Node> byKey = new HashMap<>();
  private final NavigableSet<Node> inOrder = new TreeSet<>((a, b) -> Values.compare(a.key, b.key));
  private final long bytesPerNode;

  ForecastState(ForecastSettings settings) {
    this.settings = settings;
    clock = new StepClock(settings);
    long variables = 6L + settings.plan().horizon();
    bytesPerNode = 12L * settings.keptSteps() + 80 * variables * variables + 2048;
  }

  @Nullable Node find(List<@Nullable Object> key) {
    return byKey.get(key);
  }

  Node node(List<@Nullable Object> key) {
    Node node = byKey.get(key);
    if (node == null) {
      if (memoryBytes() + bytesPerNode > MAX_BYTES) {
        throw new TufaException(
            ErrorCode.LIMIT_EXCEEDED,
            "The forecast has reached its limit of 512 MB at "
                + byKey.size()
                + " keys. Lower train_steps, or split the keys among several forecasts.");
      }
      node = new Node(key, settings);
      byKey.put(key, node);
      inOrder.add(node);
    }
    return node;
  }

  /** In key order. */
  List<Node> nodes() {
    return List.copyOf(inOrder);
  }

  void forgetSilentBefore(long step) {
    inOrder.removeIf(node -> node.lastReading < step);
    byKey.values().removeIf(node -> node.lastReading < step);
  }

  @Override
  public long deadline() {
    return clock.deadline();
  }

  @Override
  public long memoryBytes() {
    return byKey.size() * bytesPerNode;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeByte(VERSION);
    clock.write(out);
    out.writeInt(leaps.size());
    for (Reading leap : leaps) {
      out.writeLong(leap.time);
      writeKey(out, leap.key);
      out.writeDouble(leap.value);
    }
    out.writeInt(inOrder.size());
    for (Node node : inOrder) {
      writeKey(out, node.key);
      node.write(out);
    }
  }

  @Override
  public synchronized void read(DataInput in) throws IOException {
    if (in.readByte() != VERSION) {
      throw new TufaException(ErrorCode.DAMAGED_DATA, "A forecast was saved in an unknown format.");
    }
    clock.read(in);
    for (int count = in.readInt(); count > 0; count--) {
      leaps.add(new Reading(in.readLong(), readKey(in), in.readDouble()));
    }
    for (int count = in.readInt(); count > 0; count--) {
      node(readKey(in)).read(in);
    }
  }

  private void writeKey(DataOutput out, List<@Nullable Object> key) throws IOException {
    for (int i = 0; i < key.size(); i++) {
      ValueCodec.write(out, settings.input().type(i + 1), key.get(i));
    }
  }

  private List<@Nullable Object> readKey(DataInput in) throws IOException {
    List<@Nullable Object> key = new ArrayList<>();
    for (int i = 0; i < settings.keyCount(); i++) {
      key.add(ValueCodec.read(in, settings.input().type(i + 1)));
    }
    return key;
  }
}
