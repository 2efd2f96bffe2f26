package dev.tufa.storage.column;

/**
 * One column of one stripe: its runs' values, and their {@link RunIndex}. The extremes are as the
 * index has them, and the least is above the greatest where all rows are NULL.
 *
 * @param words the number, in the file, of a text column's {@link Words}
 * @param high with {@code low}, the sum of a column of numbers, as a {@code Digest} has it
 */
record Chunk(
    Place values, Place index, int nulls, long min, long max, int words, double high, double low) {
  void write(Output out) {
    values.write(out);
    index.write(out);
    out.putUnsigned(nulls);
    out.putSigned(min);
    out.putSigned(max);
    out.putUnsigned(words);
    // With their bytes reversed, round numbers are short.
    out.putUnsigned(Long.reverseBytes(Double.doubleToLongBits(high)));
    out.putUnsigned(Long.reverseBytes(Double.doubleToLongBits(low)));
  }

  static Chunk read(Input in) {
    return new Chunk(
        Place.read(in),
        Place.read(in),
        in.count(),
        in.signed(),
        in.signed(),
        in.count(),
        readDouble(in),
        readDouble(in));
  }

  private static double readDouble(Input in) {
    return Double.longBitsToDouble(Long.reverseBytes(in.unsigned()));
  }
}
