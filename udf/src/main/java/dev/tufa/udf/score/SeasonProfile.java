package dev.tufa.udf.score;

import java.io.IOException;

/**
 * The usual value in each slot of a day or a week.
 *
 * <p>A slot learns once per visit, by a limited step unless two visits in a row agree. So one
 * outlier leaves little echo, while a nightly job is learnt in two nights. Slots are allocated as
 * time reaches them.
 */
final class SeasonProfile {
  private static final int MOST_VISITS = 7;
  private static final int FIELDS_OF_VERSION_1 = 3;
  private static final double SAME_MISS = 0.2;
  private static final double PHASE_MEMORY = 500;

  private final long periodMillis;
  private final double learningRate;
  private long slotMillis = Cadence.HOUR;
  private double[] slots = Numbers.EMPTY;

  /** Per slot: its last miss, packed, whose lowest bits count the visits instead. */
  private int[] notes = Numbers.NONE_PACKED;

  private long firstSlot;
  private long slotStart;
  private int at = -1;
  private double sum;
  private double tamedSum;
  private int count;
  private boolean known;
  private double value;
  private double slopePerMilli;
  private double meanPhase;
  private long rows;

  /** Added to every slot. It takes up a shift of level that has lasted a day. */
  private double offset;

  private double unreportedShift;

  // The latest visits that all missed widely on one side: their least miss, and for how long.
  private double runMiss;
  private double runStepLimit;
  private long runMillis;

  SeasonProfile(long periodMillis, double learningRate) {
    this.periodMillis = periodMillis;
    this.learningRate = learningRate;
  }

  /** Forgets everything. */
  void reset(long slotMillis) {
    this.slotMillis = slotMillis;
    slots = Numbers.EMPTY;
    notes = Numbers.NONE_PACKED;
    at = -1;
    count = 0;
    rows = 0;
    known = false;
    runMillis = 0;
  }

  /** Moves to a time and gives the usual value there, or the fallback on a first visit. */
  double moveTo(long time, double fallback, double stepLimit) {
    long phase = time - slotStart;
    // A row that is a little out of order stays in the current slot.
    if (at < 0 || phase >= slotMillis || phase < -slotMillis) {
      enter(Math.floorDiv(time, slotMillis), stepLimit);
      phase = time - slotStart;
    }
    meanPhase += (phase - meanPhase) * Numbers.gain(++rows, PHASE_MEMORY);
    return known ? value + slopePerMilli * (phase - meanPhase) : fallback;
  }

  /** Whether this row is the first of a day, counted from the profile's first slot. */
  boolean isAtSeam() {
    return count == 0 && at % (Cadence.DAY / slotMillis) == 0;
  }

  boolean isAtSlotStart() {
    return count == 0;
  }

  boolean isKnown() {
    return known;
  }

  /** Adds a row to this visit. The tamed value serves on a first visit, which has no step limit. */
  void add(double x, double tamed) {
    sum += x;
    tamedSum += tamed;
    count++;
  }

  private void enter(long slot, double stepLimit) {
    boolean follows = known && slot * slotMillis == slotStart + slotMillis;
    double before = value - offset;
    if (at < 0) {
      firstSlot = slot;
    } else if (count > 0) {
      learn(stepLimit);
    }
    int length = (int) (periodMillis / slotMillis);
    at = (int) Math.floorMod(slot - firstSlot, (long) length);
    slots = Numbers.withRoom(slots, at + 1, length);
    notes = Numbers.withRoom(notes, at + 1, length);
    slotStart = slot * slotMillis;
    sum = 0;
    tamedSum = 0;
    count = 0;
    known = visits(at) > 0;
    value = slots[at] + offset;
    int next = at + 1 == length ? 0 : at + 1;
    slopePerMilli =
        follows && next < slots.length && visits(next) > 0
            ? Numbers.lesser(slots[at] - before, slots[next] - slots[at]) / slotMillis
            : 0;
  }

  private void learn(double usualStepLimit) {
    double mean = sum / count;
    int visits = visits(at) + 1;
    if (known) {
      double miss = mean - value;
      double lastMiss = Numbers.unpack(notes[at] & ~MOST_VISITS);
      double repeated = Numbers.lesser(miss, lastMiss);
      double stepLimit = followRun(miss - repeated, usualStepLimit);
      // A sharp edge is tamed on the first visit. If the second finds the same, it is taken whole.
      boolean isEdge =
          visits == 2
              && Math.abs(repeated) > Math.max(stepLimit, Math.abs(miss - lastMiss) / SAME_MISS);
      repeated -= isEdge ? 0 : Numbers.clamp(repeated, stepLimit);
      slots[at] +=
          repeated
              + Numbers.clamp(miss - repeated, stepLimit) * Math.max(learningRate, 1.0 / visits);
    } else {
      slots[at] = tamedSum / count - offset;
    }
    note(at, mean - offset - slots[at], visits);
    if (runMillis >= Cadence.DAY) {
      offset += runMiss;
      unreportedShift += runMiss;
      runMillis = 0;
    }
  }

  private int visits(int slot) {
    return notes[slot] & MOST_VISITS;
  }

  private void note(int slot, double miss, int visits) {
    notes[slot] = (Numbers.pack(miss) & ~MOST_VISITS) | Math.min(visits, MOST_VISITS);
  }

  /** Gives the step limit, which a run's own errors must not widen. */
  private double followRun(double miss, double usualStepLimit) {
    runMiss = runMillis == 0 ? 0 : Numbers.lesser(miss, runMiss);
    if (runMillis == 0 || Math.abs(runMiss) <= runStepLimit) {
      runMiss = miss;
      runStepLimit = usualStepLimit;
      runMillis = 0;
    }
    runMillis = Math.abs(runMiss) > runStepLimit ? runMillis + slotMillis : 0;
    return runStepLimit;
  }

  /** How far the whole profile has moved since this was last asked. */
  double takeShift() {
    double shift = unreportedShift;
    unreportedShift = 0;
    return shift;
  }

  long sizeBytes() {
    return 200 + 12L * slots.length;
  }

  void sync(StateIo io) throws IOException {
    slotMillis = io.sync(slotMillis);
    slots = io.sync(slots);
    firstSlot = io.sync(firstSlot);
    slotStart = io.sync(slotStart);
    at = io.sync(at);
    sum = io.sync(sum);
    tamedSum = io.sync(tamedSum);
    count = io.sync(count);
    known = io.sync(known);
    value = io.sync(value);
    slopePerMilli = io.sync(slopePerMilli);
    meanPhase = io.sync(meanPhase);
    rows = io.sync(rows);
    offset = io.sync(offset);
    runMiss = io.sync(runMiss);
    runStepLimit = io.sync(runStepLimit);
    runMillis = io.sync(runMillis);
    if (io.version() == 1) {
      splitFields();
    } else {
      notes = io.sync(notes);
    }
  }

  /** Version 1 held each slot's value, last miss and visits side by side. */
  private void splitFields() {
    double[] fields = slots;
    slots = new double[fields.length / FIELDS_OF_VERSION_1];
    notes = new int[slots.length];
    for (int i = 0; i < slots.length; i++) {
      slots[i] = fields[FIELDS_OF_VERSION_1 * i];
      note(i, fields[FIELDS_OF_VERSION_1 * i + 1], (int) fields[FIELDS_OF_VERSION_1 * i + 2]);
    }
    at = Math.floorDiv(at, FIELDS_OF_VERSION_1);
  }
}
