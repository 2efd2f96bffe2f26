package dev.tufa.udf.score;

import java.io.IOException;
import java.util.Arrays;

/**
 * Measures how far a row of several columns lies from the usual ones. One distance takes each
 * column alone, and the other (Mahalanobis's) takes them with their {@link Relations}. Each is
 * divided by its usual size, and they count equally.
 */
final class JointModel {
  private static final double SEASON_RATE = 0.3;
  private static final double USUAL_DEVIATIONS = 2;
  private static final double USUAL_RANGE = 4;

  private final JointColumn[] columns;
  private final Relations relations;
  private final OddHours oddHours = new OddHours();
  private final double[] deviations;
  private double usualAlone;
  private double usualTogether;
  private double weight;
  private double days;

  // Set by read, for the row at hand.
  private final boolean[] missing;
  private final double[] solved;
  private final DayTime when = new DayTime();
  private double alone;
  private double together;
  private double mostOfOneColumn;

  JointModel(int width) {
    columns = new JointColumn[width];
    Arrays.setAll(columns, i -> new JointColumn());
    relations = new Relations(width);
    deviations = new double[width];
    usualAlone = Math.sqrt(width);
    usualTogether = usualAlone;
    missing = new boolean[width];
    solved = new double[width];
  }

  int width() {
    return columns.length;
  }

  /** Takes a row, and gives its distance as a multiple of the usual one. */
  double read(double[] values, long localTime, boolean setsPeaks) {
    when.set(localTime);
    for (int i = 0; i < columns.length; i++) {
      double deviation = columns[i].read(values[i], when);
      missing[i] = Double.isNaN(deviation);
      deviations[i] = missing[i] ? deviations[i] : deviation;
    }
    relations.solve(deviations, missing, solved);
    double aloneSquared = 0;
    double togetherSquared = 0;
    mostOfOneColumn = 0;
    for (int i = 0; i < columns.length; i++) {
      togetherSquared += deviations[i] * solved[i];
      if (missing[i]) {
        columns[i].assume(deviations[i]);
      } else {
        aloneSquared += deviations[i] * deviations[i];
        mostOfOneColumn =
            Math.max(
                mostOfOneColumn, columns[i].rate(relations.standardised(solved, i), setsPeaks));
      }
    }
    alone = Math.sqrt(aloneSquared);
    together = Math.sqrt(Math.max(0, togetherSquared));
    return Math.sqrt(blend(alone, together));
  }

  private double blend(double ofAlone, double ofTogether) {
    return (square(ofAlone / unit(usualAlone)) + square(ofTogether / unit(usualTogether))) / 2;
  }

  /** Where all columns are flat, distances are still measured in deviations. */
  private static double unit(double usual) {
    return Math.max(0.8, usual);
  }

  /** The most that one column of the last row was out, as a multiple of its own high peaks. */
  double mostOfOneColumn() {
    return mostOfOneColumn;
  }

  /** By how much of itself a variance can grow from the last row, if that is fully trusted. */
  double leverage() {
    double most = square(together);
    for (int i = 0; i < columns.length; i++) {
      most = Math.max(most, missing[i] ? 0 : columns[i].leverage());
    }
    return relations.gain() * most;
  }

  /** Learns from the row that was read. {@code trust} is from 0 to 1. */
  void learn(double trust, double gapMillis, boolean inIncident) {
    double hours = Math.max(0, Math.min(1, gapMillis / Cadence.HOUR));
    days += hours / DayTime.HOURS;
    boolean recurs = oddHours.recurs(when.knot(), inIncident);
    double seasonGain = hours * Math.max(SEASON_RATE, 1 / (days + 2)) * (recurs ? 1 : trust);
    for (int i = 0; i < columns.length; i++) {
      if (!missing[i]) {
        columns[i].learn(trust, when, seasonGain);
      }
    }
    relations.learn(deviations, missing, trust);
    weight += trust;
    double gain = trust * Numbers.fadingGain(weight, Relations.MEMORY);
    usualAlone += (Math.min(alone, USUAL_DEVIATIONS * unit(usualAlone)) - usualAlone) * gain;
    usualTogether +=
        (Math.min(together, USUAL_DEVIATIONS * unit(usualTogether)) - usualTogether) * gain;
  }

  void endBlock() {
    for (JointColumn column : columns) {
      column.endBlock();
    }
  }

  void refit() {
    relations.refit();
  }

  /** Takes the levels of the last rows for the usual ones. */
  void settle() {
    for (int i = 0; i < columns.length; i++) {
      if (!missing[i]) {
        columns[i].settle();
      }
    }
  }

  /**
   * A column's part in the last row's distance: how much would go if it alone were set right. Of
   * two that disagree, the one that is far from its own usual range gets the blame.
   */
  double blame(int column) {
    if (missing[column]) {
      return 0;
    }
    double part = blend(deviations[column], relations.standardised(solved, column));
    return part * Math.max(1, square(deviations[column] / USUAL_DEVIATIONS));
  }

  /** The column with the most blame. */
  int leader() {
    int leader = 0;
    double most = 0;
    for (int i = 0; i < columns.length; i++) {
      double blame = blame(i);
      leader = blame > most ? i : leader;
      most = Math.max(most, blame);
    }
    return leader;
  }

  /** Positive if a column is too high, for itself or for the others. */
  double side(int column) {
    return Math.abs(deviations[column]) > USUAL_DEVIATIONS ? deviations[column] : solved[column];
  }

  /** Whether a column is in its own usual range, and out only beside the others. */
  boolean breaksRelation(int column) {
    double size = Math.abs(deviations[column]);
    return size < USUAL_RANGE && size < Math.abs(relations.standardised(solved, column));
  }

  /** Whether a column is still out in the last row itself. Smoothing lets a spike linger. */
  boolean staysOut(int column) {
    double size = Math.abs(deviations[column]);
    return size >= USUAL_RANGE && Math.abs(columns[column].lastDeviation()) >= size;
  }

  private static double square(double value) {
    return value * value;
  }

  long sizeBytes() {
    long bytes = 216 + 21L * columns.length + relations.sizeBytes();
    for (JointColumn column : columns) {
      bytes += column.sizeBytes();
    }
    return bytes;
  }

  void sync(StateIo io) throws IOException {
    for (JointColumn column : columns) {
      column.sync(io);
    }
    relations.sync(io);
    oddHours.sync(io);
    io.syncEach(deviations);
    usualAlone = io.sync(usualAlone);
    usualTogether = io.sync(usualTogether);
    weight = io.sync(weight);
    days = io.sync(days);
  }
}
