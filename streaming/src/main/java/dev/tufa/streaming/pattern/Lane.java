package dev.tufa.streaming.pattern;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.KeyRuns;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.List;

/**
 * Matches the rows of one share of a matcher's keys. It has trees of its own, and of the keyed
 * state it writes only to its own keys, so lanes can run side by side.
 */
final class Lane {
  /** Rows, with the slot of each one's key, and the turn of the first. */
  record Load(Batch rows, int[] slots, int firstTurn, Step step) {}

  /** How much a lane's keys and its matches may grow before all lanes' are added up. */
  record Room(long keyBytes, long matchBytes) {}

  final Network network;
  final MappingTable mapping;
  final MatchWriter writer;
  final KeyTimeline timeline;

  /** The keys that have had a row of the load so far. */
  final List<PatternKey> touched = new ArrayList<>();

  /** Whether a good share of the latest load's rows mattered, whatever their keys held. */
  boolean isDense;

  private final MatcherSettings settings;
  private final KeyedState<PatternKey> state;
  private final Skimmer skimmer = new Skimmer();
  private final KeyRuns runs = new KeyRuns();
  private final RowSelector selector = new RowSelector();

  /** This lane's rows of the load, and by row their slots and their places in the load. */
  private Batch rows;

  private int[] slots = {};
  private int[] places = {};

  /** By slot, 1 if its key is this lane's. The keys are dealt only once. */
  private byte[] owns = {};

  private boolean hasAllRows;
  private int firstTurn;
  private Step step = new Step(Step.Kind.ROWS, Step.NO_CLOCK, RowProblems.STRICT);

  /** Where to go on: a position in {@link #runs} if the rows are dense, and otherwise a row. */
  private int next;

  private int run;
  private long allowedBytes;
  private long outputLimit;

  Lane(MatcherSettings settings, KeyedState<PatternKey> state, MatchOutput output) {
    this.settings = settings;
    this.state = state;
    network = new Network(settings.input(), settings.uncertainty());
    mapping = new MappingTable(settings, network);
    writer = new MatchWriter(settings, network, output);
    timeline = new KeyTimeline(settings, network, mapping, writer);
    rows = Batch.empty(settings.input());
  }

  /** The lane, of so many, that has the key in a slot. */
  static int of(int slot, int lanes) {
    // Multiples of the golden ratio deal any run of slots evenly, and every other one of it too.
    long share = Integer.toUnsignedLong(slot * 0x9E3779B9);
    return (int) ((share * lanes) >>> 32);
  }

  /** Takes this lane's rows of a load, and finds the leaves that they fit. */
  void begin(Load load, int number, int lanes) {
    step = load.step;
    firstTurn = load.firstTurn;
    hasAllRows = lanes == 1;
    if (hasAllRows) {
      rows = load.rows;
      slots = load.slots;
    } else {
      pickRows(load, number, lanes);
    }
    touched.clear();
    next = 0;
    run = 0;
    if (rows.size() == 0) {
      return;
    }
    mapping.route(rows, step);
    markUnusualRows();
    isDense = mapping.isDense(rows.size());
    if (isDense) {
      runs.sortBySlot(slots, state.slotLimit(), rows.size());
    } else {
      skimmer.reserve(state.slotLimit());
    }
  }

  private void pickRows(Load load, int number, int lanes) {
    int size = load.rows.size();
    places = IntArrays.grow(places, size, 0);
    int[] all = load.slots;
    int[] picked = places;
    byte[] owned = ownedSlots(number, lanes);
    int count = 0;
    for (int row = 0; row < size; row++) {
      picked[count] = row;
      count += owned[all[row]];
    }
    int[] own = slots == all ? new int[size] : IntArrays.grow(slots, size, 0);
    for (int row = 0; row < count; row++) {
      own[row] = all[picked[row]];
    }
    slots = own;
    rows = selector.select(load.rows, picked, count);
  }

  private byte[] ownedSlots(int number, int lanes) {
    int known = owns.length;
    owns = ByteArrays.grow(owns, state.slotLimit());
    for (int slot = known; slot < owns.length; slot++) {
      owns[slot] = (byte) (of(slot, lanes) == number ? 1 : 0);
    }
    return owns;
  }

  /** Keeps {@link Skimmer#skim} from passing over rows that need checking, whatever they fit. */
  private void markUnusualRows() {
    Uncertainty uncertainty = settings.uncertainty();
    Vector times = rows.column(settings.timeColumn());
    int column = uncertainty.probabilityColumn();
    for (int row = 0; (column >= 0 || times.nulls != null) && row < rows.size(); row++) {
      if (uncertainty.hasAlternatives()
          || times.isNull(row)
          || (column >= 0 && !KeyTimeline.isProbability(rows.doubles(column), row))) {
        mapping.mark(row);
      }
    }
  }

  boolean isDone() {
    return next == rows.size();
  }

  private boolean hasRoom() {
    return allowedBytes >= 0 && writer.bytes <= outputLimit;
  }

  /** Goes on until it is done, or has outgrown its room. */
  void advance(Room room) {
    allowedBytes = room.keyBytes;
    outputLimit = writer.bytes + room.matchBytes;
    if (isDone()) {
      return;
    }
    if (isDense) {
      advanceByKey();
    } else {
      advanceSkimming();
    }
    if (isDone()) {
      touched.forEach(this::finish);
    }
  }

  /** Takes each key's rows together, so that its buffers are fetched from memory once. */
  private void advanceByKey() {
    int[] order = runs.order();
    while (!isDone() && hasRoom()) {
      PatternKey key = open(runs.slot(run));
      while (next < runs.end(run) && hasRoom()) {
        accept(key, order[next++]);
      }
      run += next == runs.end(run) ? 1 : 0;
    }
  }

  private void advanceSkimming() {
    long[] times = rows.longs(settings.timeColumn()).values;
    while (!isDone() && hasRoom()) {
      PatternKey key = open(slots[next]);
      skimmer.catchUp(key);
      accept(key, next);
      skimmer.summarize(key);
      next = skimmer.skim(slots, times, mapping, next + 1, rows.size());
    }
  }

  private PatternKey open(int slot) {
    PatternKey key = state.get(slot);
    if (!key.isOpen) {
      key.isOpen = true;
      touched.add(ready(slot));
    }
    return key;
  }

  /** The key in a slot, with buffers that fit this lane's trees. */
  PatternKey ready(int slot) {
    PatternKey key = state.get(slot);
    if (key.slot < 0) {
      key.slot = slot;
      key.values = state.key(slot);
    }
    if (key.generation != network.generation) {
      timeline.rebuild(key);
    }
    return key;
  }

  private void accept(PatternKey key, int row) {
    writer.turn = firstTurn + (hasAllRows ? row : places[row]);
    long before = key.memoryBytes();
    timeline.accept(key, rows, row, step);
    allowedBytes -= key.memoryBytes() - before;
  }

  private void finish(PatternKey key) {
    if (!isDense) {
      skimmer.close(key);
    }
    key.isOpen = false;
    key.arrival = step.clock();
    key.lostMillis = 0;
    timeline.schedule(key);
  }
}
