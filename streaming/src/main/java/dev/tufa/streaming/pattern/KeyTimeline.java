package dev.tufa.streaming.pattern;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.KeyClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves a key through time: it turns away rows that are late or unsound, sends the others up the
 * trees, and lets the clock of a silent key run on.
 */
final class KeyTimeline {
  /** Silent keys are forgotten in groups, because finding those that are due visits every key. */
  private static final long FORGET_GRID_MILLIS = Duration.ofMinutes(10).toMillis();

  private static final int SWEEP_SLACK = 16;

  private final MatcherSettings settings;
  private final Uncertainty uncertainty;
  private final Network network;
  private final MappingTable mapping;

  /** Routes the rows that a key remembers, which happens in the middle of a batch. */
  private final MappingTable historyMapping;

  private final Wave wave;

  KeyTimeline(MatcherSettings settings, Network network, MappingTable mapping, MatchWriter writer) {
    this.settings = settings;
    this.uncertainty = settings.uncertainty();
    this.network = network;
    this.mapping = mapping;
    this.historyMapping = new MappingTable(settings, network);
    this.wave = new Wave(settings, network, writer);
  }

  /** Takes a row of the batch that the mapping table has just routed. */
  void accept(PatternKey key, Batch rows, int row, Step step) {
    wave.step = step;
    wave.cause = rows.cause(row);
    String fault = faultOf(rows, row);
    if (fault != null) {
      reject(fault);
      return;
    }
    long time = rows.longs(settings.timeColumn()).values[row];
    if (time < key.clock) {
      step.problems().late(wave.cause);
      return;
    }
    moveTo(key, time);
    if (uncertainty.hasAlternatives() || (mapping.maskOf(row) & key.buffers.mask) != 0) {
      admit(key, read(rows, row, time));
    }
  }

  private @Nullable String faultOf(Batch rows, int row) {
    if (rows.column(settings.timeColumn()).isNull(row)) {
      return "A pattern cannot place a row whose time is NULL.";
    }
    int column = uncertainty.probabilityColumn();
    if (column < 0 || isProbability(rows.doubles(column), row)) {
      return null;
    }
    return "A probability must be between 0 and 1, but is %s."
        .formatted(Objects.toString(rows.column(column).get(row), "NULL"));
  }

  static boolean isProbability(DoubleVector column, int row) {
    return !column.isNull(row) && column.values[row] >= 0 && column.values[row] <= 1;
  }

  private void reject(String message) {
    wave.step.problems().failed(wave.cause, new TufaException(ErrorCode.INVALID_VALUE, message));
  }

  private Reading read(Batch rows, int row, long time) {
    int column = uncertainty.probabilityColumn();
    Reading reading =
        new Reading(time, rows.row(row), column < 0 ? 1 : rows.doubles(column).values[row]);
    reading.leaves = mapping.leavesOf(row);
    return reading;
  }

  private void moveTo(PatternKey key, long time) {
    if (time == key.clock) {
      key.tie++;
      return;
    }
    release(key);
    key.alternatives = null;
    wave.runLapses(key, time, time);
    key.clock = time;
    key.tie = 0;
    if (time > key.nextSweep) {
      sweep(key);
    }
  }

  private void admit(PatternKey key, Reading reading) {
    reading.tie = key.tie;
    if (!uncertainty.hasAlternatives()) {
      match(key, reading);
      return;
    }
    Alternatives alternatives = key.alternatives;
    if (alternatives == null) {
      alternatives = new Alternatives(new ArrayList<>(2), 0);
      key.alternatives = alternatives;
    } else if (alternatives.wouldExceedCertainty(reading, uncertainty)) {
      reject(
          "Readings of %s at %s exclude each other, so their probabilities cannot add up to over 1."
              .formatted(
                  uncertainty.idOf(reading), Values.format(DataType.TIMESTAMP, reading.time())));
      return;
    }
    alternatives.readings.add(reading);
    if (!uncertainty.needsAllAlternatives() || alternatives.isComplete(uncertainty)) {
      release(key);
    }
  }

  /** Sends up the rows that waited for their alternatives. */
  void release(PatternKey key) {
    Alternatives alternatives = key.alternatives;
    while (alternatives != null && alternatives.holdsAny()) {
      Reading reading = alternatives.readings.get(alternatives.released++);
      if (uncertainty.needsAllAlternatives()) {
        reading.alternatives = alternatives.of(reading, uncertainty);
      }
      match(key, reading);
    }
  }

  private void match(PatternKey key, Reading reading) {
    reading.expiry = expiryOf(reading);
    if (reading.expiry >= reading.time()) {
      wave.runRow(key, reading);
      remember(key, reading);
    }
  }

  private static long expiryOf(Reading reading) {
    long reach = -1;
    for (LeafNode leaf : reading.leaves) {
      reach = Math.max(reach, leaf.usage.reach);
    }
    return reading.time() + reach;
  }

  private void remember(PatternKey key, Reading reading) {
    key.remember(reading);
    if (key.history.size() > 2 * key.sweptSize + SWEEP_SLACK) {
      sweep(key);
    } else if (key.nextSweep == Long.MAX_VALUE) {
      key.nextSweep = key.clock + network.horizon;
    }
  }

  /** Frees what only patterns that have stopped had a use for. */
  void dropUnused(PatternKey key) {
    for (Reading reading : key.history) {
      reading.expiry = reading.isPause() ? reading.expiry : expiryOf(reading);
    }
    sweep(key);
  }

  private void sweep(PatternKey key) {
    key.sweep();
    key.nextSweep = key.history.isEmpty() ? Long.MAX_VALUE : key.clock + network.horizon;
  }

  /** Makes the key's buffers from its history. */
  void rebuild(PatternKey key) {
    key.generation = network.generation;
    key.buffers.clear();
    key.nextLapse = Long.MAX_VALUE;
    if (!key.history.isEmpty() || key.alternatives != null) {
      wave.step = new Step(Step.Kind.ROWS, Step.NO_CLOCK, RowProblems.IGNORED);
      findLeaves(key);
      wave.replaying = true;
      for (Reading reading : key.history) {
        wave.runLapses(key, Math.max(reading.time(), reading.idleUntil), reading.time());
        if (!reading.isPause()) {
          wave.runRow(key, reading);
        }
      }
      wave.runLapses(key, key.clock, key.clock);
      wave.replaying = false;
      sweep(key);
    }
  }

  private void findLeaves(PatternKey key) {
    List<Reading> readings = new ArrayList<>(key.history);
    readings.removeIf(Reading::isPause);
    if (key.alternatives != null) {
      readings.addAll(key.alternatives.readings);
    }
    BatchBuilder rows = new BatchBuilder(settings.input());
    readings.forEach(reading -> rows.addRow(reading.values));
    historyMapping.route(rows.build(), wave.step);
    for (int row = 0; row < readings.size(); row++) {
      readings.get(row).leaves = historyMapping.leavesOf(row);
    }
  }

  /**
   * Acts on a key whose deadline has come, or whose input has ended. False if it can be forgotten.
   */
  boolean wake(PatternKey key, Step step) {
    wave.step = step;
    wave.cause = 0;
    release(key);
    if (step.kind() == Step.Kind.TICK && step.clock() >= whenIdle(key, key.clock)) {
      long idleUntil =
          key.clock + (step.clock() - key.arrival - key.lostMillis - settings.idleMillis());
      if (wave.runLapses(key, idleUntil, key.clock)) {
        Reading pause = Reading.pause(key.clock, key.tie, idleUntil);
        pause.expiry = key.clock + network.horizon;
        remember(key, pause);
      }
      if (step.clock() >= forgetAt(key)) {
        return false;
      }
    }
    schedule(key);
    return true;
  }

  /** Works out when the wall clock next matters to the key. */
  void schedule(PatternKey key) {
    long deadline = forgetAt(key);
    if (key.nextLapse != Long.MAX_VALUE) {
      deadline = Math.min(deadline, whenIdle(key, key.nextLapse + 1));
    }
    if (key.arrival != Step.NO_CLOCK && key.alternatives != null && key.alternatives.holdsAny()) {
      deadline = Math.min(deadline, key.arrival + key.lostMillis + settings.idleMillis());
    }
    key.deadline = deadline;
  }

  private long whenIdle(PatternKey key, long time) {
    return KeyClock.whenReaches(
        key.clock, key.arrival, Math.max(time, key.clock) + key.lostMillis, settings.idleMillis());
  }

  /** Until then, a backlog that still counts as live may complete the key's partial matches. */
  private long forgetAt(PatternKey key) {
    long earliest = whenIdle(key, key.clock + network.horizon + KeyClock.LIVE_WITHIN_MILLIS);
    return earliest == Long.MAX_VALUE
        ? earliest
        : (Math.floorDiv(earliest, FORGET_GRID_MILLIS) + 1) * FORGET_GRID_MILLIS;
  }
}
