package dev.tufa.streaming.join;

import static dev.tufa.streaming.join.TimeQueue.NEVER;

import dev.tufa.streaming.operator.KeyState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What a {@link StreamMerge} remembers of its inputs as wholes. */
final class WholeInputs implements KeyState {
  final Clocks clocks;

  long rowsSeen;
  long rowsWaiting;
  long rowsKept;

  /** Whether an input has begun again from an earlier date, as one does that goes key by key. */
  boolean hasGoneBack;

  /** False only if every row that waits has a deadline of its own. */
  boolean oldRowsWait;

  /** The clock reading at which the load of old rows counts as over. */
  long quietAt = NEVER;

  /** The clock reading until which an outage holds all timers. */
  long heldUntil = Clocks.NONE;

  /** The date up to which right rows have been dropped for every key. */
  long droppedThrough = Clocks.NONE;

  WholeInputs(int inputs) {
    clocks = new Clocks(inputs);
  }

  @Override
  public long deadline() {
    return Math.max(heldUntil, quietAt);
  }

  @Override
  public long memoryBytes() {
    return 80 + clocks.memoryBytes();
  }

  @Override
  public void write(DataOutput out) throws IOException {
    clocks.write(out);
    out.writeLong(rowsSeen);
    out.writeLong(rowsWaiting);
    out.writeLong(rowsKept);
    out.writeBoolean(hasGoneBack);
    out.writeBoolean(oldRowsWait);
    out.writeLong(quietAt);
    out.writeLong(heldUntil);
    out.writeLong(droppedThrough);
  }

  @Override
  public void read(DataInput in) throws IOException {
    clocks.read(in);
    rowsSeen = in.readLong();
    rowsWaiting = in.readLong();
    rowsKept = in.readLong();
    hasGoneBack = in.readBoolean();
    oldRowsWait = in.readBoolean();
    quietAt = in.readLong();
    heldUntil = in.readLong();
    droppedThrough = in.readLong();
  }
}
