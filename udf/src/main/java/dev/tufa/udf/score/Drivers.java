package dev.tufa.udf.score;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the few combinations of values that best set flagged rows apart, measured as in MacroBase's
 * DIFF (Abuzaid et al., 2018). The one with the largest likelihood ratio is taken, and its rows are
 * set aside before the next is sought, so that one cause is not listed again in other words.
 */
public final class Drivers {
  private static final int MOST_DRIVERS = 10;
  private static final int MOST_VALUES = 3;
  private static final double LEAST_SUPPORT = 0.05;
  private static final double LEAST_RISK_RATIO = 1.5;

  /** Akaike's: what one more value must add to a combination's evidence. */
  private static final double PRICE_OF_VALUE = 2;

  /** The rows that have some values. In a driver, null stands for any value. */
  public static final class Group {
    public final @Nullable Object[] values;
    public final long flagged;
    public final long rows;

    public Group(@Nullable Object[] values, long flagged, long rows) {
      this.values = values;
      this.flagged = flagged;
      this.rows = rows;
    }

    private static Group of(@Nullable Object[] values, List<Group> cells) {
      return new Group(
          values,
          cells.stream().mapToLong(cell -> cell.flagged).sum(),
          cells.stream().mapToLong(cell -> cell.rows).sum());
    }
  }

  private final List<Group> cells;
  private final Comparator<@Nullable Object> order;
  private final Group all;

  /** Takes a cell for each distinct row of values, of which there are {@code columns}. */
  public Drivers(List<Group> cells, int columns, Comparator<@Nullable Object> order) {
    this.cells = cells;
    this.order = order;
    all = Group.of(new Object[columns], cells);
  }

  /** The drivers, strongest first, each with its counts among all the rows. */
  public List<Group> find() {
    List<Group> found = new ArrayList<>();
    List<Group> left = new ArrayList<>(cells);
    while (found.size() < MOST_DRIVERS) {
      Group best = new Search(left).bestBeyondChance();
      if (best == null) {
        break;
      }
      left.removeIf(cell -> covers(best, cell));
      List<Group> covered = new ArrayList<>(cells);
      covered.removeIf(cell -> !covers(best, cell));
      found.add(Group.of(best.values, covered));
    }
    return found;
  }

  /** The driver's share of the flagged rows. */
  public double support(Group driver) {
    return (double) driver.flagged / all.flagged;
  }

  /** How many times as often its rows are flagged as the others. Infinite if no other is. */
  public double riskRatio(Group driver) {
    return riskRatio(driver, all);
  }

  private static double riskRatio(Group group, Group among) {
    double elsewhere = (double) (among.flagged - group.flagged) / (among.rows - group.rows);
    return (double) group.flagged / group.rows / elsewhere;
  }

  private boolean covers(Group driver, Group cell) {
    for (int i = 0; i < driver.values.length; i++) {
      if (driver.values[i] != null && order.compare(driver.values[i], cell.values[i]) != 0) {
        return false;
      }
    }
    return true;
  }

  /** One pass over the combinations that hold enough of the flagged rows that are left. */
  private final class Search {
    private final Group rest;
    private @Nullable Group best;
    private double bestEvidence;
    private long tried;

    Search(List<Group> left) {
      rest = Group.of(all.values, left);
      extend(all.values, left, 0);
    }

    /** The more that were tried, the better the best of them looks by chance. */
    @Nullable Group bestBeyondChance() {
      return bestEvidence >= 2 * StrictMath.log(5.0 * tried) ? best : null;
    }

    private void extend(@Nullable Object[] values, List<Group> within, int firstColumn) {
      long size = Arrays.stream(values).filter(Objects::nonNull).count() + 1;
      for (int column = firstColumn; size <= MOST_VALUES && column < values.length; column++) {
        for (Map.Entry<Object, List<Group>> part : byValue(within, column).entrySet()) {
          tried++;
          @Nullable Object[] longer = values.clone();
          longer[column] = part.getKey();
          Group group = Group.of(longer, part.getValue());
          if (support(group) >= LEAST_SUPPORT) {
            weigh(group, size);
            extend(longer, part.getValue(), column + 1);
          }
        }
      }
    }

    private Map<Object, List<Group>> byValue(List<Group> within, int column) {
      Map<Object, List<Group>> parts = new TreeMap<>(order);
      for (Group cell : within) {
        Object value = cell.values[column];
        if (value != null) {
          parts.computeIfAbsent(value, key -> new ArrayList<>()).add(cell);
        }
      }
      return parts;
    }

    private void weigh(Group group, long size) {
      if (riskRatio(group, rest) >= LEAST_RISK_RATIO) {
        double rate = (double) rest.flagged / rest.rows;
        double evidence =
            Numbers.deviance((double) group.flagged, (double) group.rows, rate)
                + Numbers.deviance(
                    (double) rest.flagged - group.flagged, (double) rest.rows - group.rows, rate)
                - PRICE_OF_VALUE * (size - 1);
        if (evidence > bestEvidence) {
          bestEvidence = evidence;
          best = group;
        }
      }
    }
  }
}
