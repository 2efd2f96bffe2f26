package dev.tufa.udf.score;

import java.io.IOException;

/** Decides which of the rows that pass a limit are news, so that an incident alarms once. */
final class Alarms {
  private static final double RARE_HOLD_BLOCKS = 0.6;
  private static final double RECORD_HOLD_ROWS = 180;
  private static final double GROSS_ROWS = 2;
  private static final double GROSS_FADE = 0.75;

  private final HoldOff rareHoldOff = new HoldOff();
  private final HoldOff recordHoldOff = new HoldOff();
  private double grossRun;

  /** Whether the series has been beyond its records ever since that was last reported. */
  private boolean recordReported;

  /**
   * Takes a row, and says whether it is news.
   *
   * @param rare its error, as a multiple of the {@link RarityLimits}
   * @param record how far it carries the series, as a multiple of the {@link RecordLimits}
   * @param wanted whether the options ask for a deviation like this
   * @param gross whether its error is beyond doubt
   * @param returning whether it is the way back from an incident, which sets records of its own
   */
  boolean admits(
      double rare,
      double record,
      boolean wanted,
      boolean gross,
      boolean returning,
      Cadence cadence) {
    grossRun = grossRun * GROSS_FADE + (gross ? 1 : Numbers.TINY);
    if (rare <= 1) {
      rareHoldOff.advance();
    }
    recordHoldOff.advance();
    boolean isRare = (rareHoldOff.admits(rare) && wanted) || (gross && grossRun < GROSS_ROWS);
    boolean isNew = rareHoldOff.admits(record) && !(returning && rare <= 1);
    boolean isRecord =
        wanted && isNew && recordHoldOff.admits(record) && (rare > 1 || !recordReported);
    recordReported = record > 1 && (recordReported || isRecord || !isNew);
    if (isRare || isRecord) {
      rareHoldOff.raise(rare, RARE_HOLD_BLOCKS * cadence.blockRows());
    }
    if (isRecord) {
      recordHoldOff.raise(record, RECORD_HOLD_ROWS * (cadence.pace() == Pace.SLOW ? 0.5 : 1));
    }
    return isRare || isRecord;
  }

  void syncHoldOffs(StateIo io) throws IOException {
    rareHoldOff.sync(io);
    recordHoldOff.sync(io);
  }

  void syncRuns(StateIo io) throws IOException {
    grossRun = io.sync(grossRun);
    recordReported = io.sync(recordReported);
  }
}
