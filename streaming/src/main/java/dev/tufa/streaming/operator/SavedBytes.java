package dev.tufa.streaming.operator;

import it.unimi.dsi.fastutil.io.FastByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;

/** One key's saved state as {@link KeyState#read} gets it, with the format that wrote it. */
public final class SavedBytes extends DataInputStream {
  /** The format of the states that are written now. */
  public static final int FORMAT = 2;

  private final int format;

  SavedBytes(FastByteArrayInputStream bytes, int format) {
    super(bytes);
    this.format = format;
  }

  /** For a state whose layout has changed since. */
  public static boolean isFormatOne(DataInput in) {
    return in instanceof SavedBytes saved && saved.format == 1;
  }
}
