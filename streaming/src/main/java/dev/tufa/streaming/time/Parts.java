package dev.tufa.streaming.time;

import dev.tufa.streaming.operator.KeyState;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Saves and measures the parts of a key's state that may be absent. */
final class Parts {
  private Parts() {}

  static void write(DataOutput out, @Nullable KeyState part) throws IOException {
    out.writeBoolean(part != null);
    if (part != null) {
      part.write(out);
    }
  }

  static <S extends KeyState> @Nullable S read(DataInput in, Supplier<S> blank) throws IOException {
    if (!in.readBoolean()) {
      return null;
    }
    S part = blank.get();
    part.read(in);
    return part;
  }

  static long bytes(@Nullable KeyState part) {
    return part == null ? 0 : part.memoryBytes();
  }
}
