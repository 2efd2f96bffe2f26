package dev.tufa.streaming.time;

import dev.tufa.streaming.operator.KeyState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a {@link DateCheck} keeps of a key whose dates have leapt. Most keys have none. */
final class Doubts implements KeyState {
  /** Rows far ahead of their key, which have not left. */
  @Nullable HeldRows suspects;

  /** Rows that go on from before the last leap. They have left as late, and may leave again. */
  @Nullable HeldRows returning;

  @Nullable Checkpoint checkpoint;

  /** Whether the key's last leap took it ahead of the wall clock. */
  boolean leaptAhead;

  /** How far ahead of the right ones the dates were that the key last had to take back. */
  long mistakeMillis;

  /** The key's count of rows until which that mistake is remembered. */
  long waryUntilRow;

  private final RowPool pool;

  Doubts(RowPool pool) {
    this.pool = pool;
  }

  void movePlaces(IntUnaryOperator move) {
    if (suspects != null) {
      suspects.movePlaces(move);
    }
    if (returning != null) {
      returning.movePlaces(move);
    }
    if (checkpoint != null && checkpoint.waiting != null) {
      checkpoint.waiting.movePlaces(move);
    }
  }

  boolean holdsRows() {
    return suspects != null
        || returning != null
        || (checkpoint != null && checkpoint.waiting != null);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    Parts.write(out, suspects);
    Parts.write(out, returning);
    Parts.write(out, checkpoint);
    out.writeBoolean(leaptAhead);
    out.writeLong(mistakeMillis);
    out.writeLong(waryUntilRow);
  }

  @Override
  public void read(DataInput in) throws IOException {
    suspects = Parts.read(in, () -> new HeldRows(pool));
    returning = Parts.read(in, () -> new HeldRows(pool));
    checkpoint = Parts.read(in, () -> new Checkpoint(pool));
    leaptAhead = in.readBoolean();
    mistakeMillis = in.readLong();
    waryUntilRow = in.readLong();
  }

  @Override
  public long memoryBytes() {
    return 48 + Parts.bytes(suspects) + Parts.bytes(returning) + Parts.bytes(checkpoint);
  }
}
