package dev.tufa.formats.text;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;

/** Writes times as text, formatting each second once. Not thread-safe. */
final class TimestampText {
  private final boolean iso;
  private long second = Long.MIN_VALUE;
  private char[] text = new char[0];

  private TimestampText(boolean iso) {
    this.iso = iso;
  }

  /** As in {@code 2018-10-08 01:01:01.000}. */
  static TimestampText plain() {
    return new TimestampText(false);
  }

  /** As in {@code 2018-10-08T01:01:01.000Z}. */
  static TimestampText iso() {
    return new TimestampText(true);
  }

  String format(long millis) {
    if (Math.floorDiv(millis, 1000) != second) {
      second = Math.floorDiv(millis, 1000);
      String plain = Values.format(DataType.TIMESTAMP, millis);
      text = (iso ? plain.replace(' ', 'T') + 'Z' : plain).toCharArray();
    }
    int fraction = Math.floorMod(millis, 1000);
    int at = text.length - (iso ? 4 : 3);
    text[at] = (char) ('0' + fraction / 100);
    text[at + 1] = (char) ('0' + fraction / 10 % 10);
    text[at + 2] = (char) ('0' + fraction % 10);
    return new String(text);
  }
}
