package dev.tufa.streaming.join;

import static dev.tufa.streaming.join.TimeQueue.NEVER;

import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.time.RowPool;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What a {@link StreamMerge} remembers of one key. */
final class MergeKey implements KeyState {
  final Clocks clocks;

  /** The rows that wait for the other inputs. */
  final TimeQueue waiting = new TimeQueue(true);

  /** The right rows of a join that a left one may still need. */
  final TimeQueue kept = new TimeQueue(false);

  /** The dates of the last row that stopped waiting, and of the last that stopped being kept. */
  long lastAnswered = Clocks.NONE;

  long lastDropped = Clocks.NONE;

  /** The clock reading at which it is forgotten, unless rows wait. */
  long forgetAt = NEVER;

  /** The clock reading until which an outage holds its timers. */
  long heldUntil = Clocks.NONE;

  /** Whether the step at hand has changed it. */
  boolean isTouched;

  private final RowPool waitingRows;
  private final RowPool keptRows;

  MergeKey(int inputs, RowPool waitingRows, RowPool keptRows) {
    clocks = new Clocks(inputs);
    this.waitingRows = waitingRows;
    this.keptRows = keptRows;
  }

  @Override
  public long deadline() {
    return Math.max(heldUntil, waiting.isEmpty() ? forgetAt : waiting.firstDue());
  }

  @Override
  public long memoryBytes() {
    return 72
        + clocks.memoryBytes()
        + waiting.memoryBytes(waitingRows)
        + kept.memoryBytes(keptRows);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    clocks.write(out);
    waiting.write(out, waitingRows);
    kept.write(out, keptRows);
    out.writeLong(lastAnswered);
    out.writeLong(lastDropped);
    out.writeLong(forgetAt);
    out.writeLong(heldUntil);
  }

  @Override
  public void read(DataInput in) throws IOException {
    clocks.read(in);
    waiting.read(in, waitingRows);
    kept.read(in, keptRows);
    lastAnswered = in.readLong();
    lastDropped = in.readLong();
    forgetAt = in.readLong();
    heldUntil = in.readLong();
  }
}
