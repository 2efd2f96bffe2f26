package dev.tufa.udf.score;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Sorts values into a few levels that lie well apart, one value at a time. A value that fits none
 * founds a level, unless it is on its way between two, and of two that come to overlap the lesser
 * is dropped. So most series have one.
 */
final class Levels {
  private static final int CAPACITY = 5;
  private static final double FIRST_SPREAD_SHARE = 1 / 16.0;
  private static final int LONGEST_TRANSIT = 12;
  private static final int LEAST_VISITS = 8;
  private static final int ROWS_BETWEEN_REVIEWS = 64;
  private static final int LEAST_MEMORY = 8192;
  private static final int STAYS_REMEMBERED = 32;

  // A mode holds one row in so many, or is visited once in so many.
  private static final int ROWS_PER_MODE_ROW = 20;
  private static final int ROWS_PER_VISIT = 250;

  private Level[] all = {};
  private int current = -1;
  private int rows;
  private int transitRows;

  Level[] all() {
    return all;
  }

  int modeCount() {
    int count = 0;
    for (Level level : all) {
      count += level.isMode ? 1 : 0;
    }
    return count;
  }

  /** Whether the rows that lie in no mode are few, even beside those of the rarest mode. */
  boolean areClean() {
    int strays = rows;
    int rarest = rows;
    for (Level level : all) {
      strays -= level.isMode ? level.rows : 0;
      rarest = level.isMode ? Math.min(rarest, level.rows) : rarest;
    }
    return strays < rarest / 3;
  }

  /** Takes a value, and gives the level that it has joined, or null if it is between two. */
  @Nullable Level add(double value) {
    boolean stays = current >= 0 && all[current].isWithin(Level.REACH / 2, value);
    Level level = stays ? all[current] : levelFor(value);
    transitRows = level == null ? transitRows + 1 : 0;
    if (level != null) {
      moveTo(level);
      level.learn(value);
    }
    if (++rows % ROWS_BETWEEN_REVIEWS == 0) {
      review();
    }
    return level;
  }

  private @Nullable Level levelFor(double value) {
    Level best = null;
    double nearest = Double.MAX_VALUE;
    for (Level level : all) {
      nearest = Math.min(nearest, Math.abs(value - level.mean));
      if (level.isWithin(Level.REACH, value) && (best == null || level.rows > best.rows)) {
        best = level;
      }
    }
    if (best != null || (transitRows < LONGEST_TRANSIT && isBetweenStays(value))) {
      return best;
    }
    if (all.length == CAPACITY) {
      Level least = all[0];
      for (Level level : all) {
        least = level.rows < least.rows ? level : least;
      }
      drop(least);
    }
    all = Arrays.copyOf(all, all.length + 1);
    all[all.length - 1] = new Level(value, all.length == 1 ? 0 : nearest * FIRST_SPREAD_SHARE);
    return all[all.length - 1];
  }

  /** Whether there are levels on both sides at which the series stays. */
  private boolean isBetweenStays(double value) {
    boolean isAbove = false;
    boolean isBelow = false;
    for (Level level : all) {
      boolean isStay = level.rows > LONGEST_TRANSIT && !level.isBrief();
      isAbove |= isStay && value > level.mean;
      isBelow |= isStay && value < level.mean;
    }
    return isAbove && isBelow;
  }

  private void moveTo(Level level) {
    if (current < 0 || all[current] != level) {
      level.visits++;
      current = Arrays.asList(all).indexOf(level);
    }
  }

  private void review() {
    for (Level one : all) {
      for (Level other : all) {
        if (one != other && one.rows <= other.rows && one.overlaps(other)) {
          drop(one);
          break;
        }
      }
      if (one.isBrief() && isBetweenStays(one.mean)) {
        drop(one);
      }
    }
    double longestStay = 0;
    for (Level level : all) {
      boolean isCommon =
          level.rows >= rows / ROWS_PER_MODE_ROW || level.visits >= rows / ROWS_PER_VISIT;
      level.isMode = isCommon && level.visits >= (level.isMode ? 2 : LEAST_VISITS);
      if (2 * level.rows < rows) {
        longestStay = Math.max(longestStay, (double) level.rows / Math.max(1, level.visits));
      }
    }
    if (rows > Math.min(1e9, Math.max(LEAST_MEMORY, STAYS_REMEMBERED * longestStay))) {
      rows /= 2;
      for (Level level : all) {
        level.rows /= 2;
        level.visits /= 2;
      }
    }
  }

  private void drop(Level dropped) {
    Level now = current < 0 ? null : all[current];
    dropped.isMode = false;
    dropped.isDropped = true;
    all = Arrays.stream(all).filter(level -> level != dropped).toArray(Level[]::new);
    current = Arrays.asList(all).indexOf(now);
  }

  long sizeBytes() {
    return 56 + 52L * all.length;
  }

  void sync(StateIo io) throws IOException {
    int count = io.length(all.length);
    if (count != all.length) {
      all = new Level[count];
      Arrays.setAll(all, i -> new Level(0, 0));
    }
    for (Level level : all) {
      level.sync(io);
    }
    current = io.sync(current);
    rows = io.sync(rows);
    transitRows = io.sync(transitRows);
  }
}
