package dev.tufa.formats.metrics;

import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.SortedMap;

/**
 * Writes a series' labels as a JSON object. The text tells series apart, so it has one spelling: no
 * spaces, the fewest escapes, and no label whose value is empty. Not thread-safe.
 */
final class LabelText {
  static final int MAX_BYTES = 64 << 10;
  private static final int ESCAPE_BYTES = 6;
  private static final boolean[] NEEDS_ESCAPE = new boolean[256];

  static {
    for (int i = 0; i < NEEDS_ESCAPE.length; i++) {
      NEEDS_ESCAPE[i] = i < ' ' || i == '"' || i == '\\';
    }
  }

  private final Room room;
  byte[] bytes = new byte[1024];
  int length;

  LabelText(Room room) {
    this.room = room;
  }

  void set(SortedMap<String, String> labels) throws Malformed {
    begin();
    for (Map.Entry<String, String> label : labels.entrySet()) {
      byte[] both = (label.getKey() + label.getValue()).getBytes(StandardCharsets.UTF_8);
      int middle = label.getKey().getBytes(StandardCharsets.UTF_8).length;
      add(both, 0, middle, middle, both.length);
    }
    end();
  }

  void begin() {
    bytes[0] = '{';
    length = 1;
  }

  /** Names come in order. */
  void add(byte[] source, int nameFrom, int nameTo, int valueFrom, int valueTo) throws Malformed {
    if (valueFrom == valueTo) {
      return;
    }
    long more = (long) nameTo - nameFrom + valueTo - valueFrom;
    if (length + more > MAX_BYTES) {
      throw new Malformed("The labels are longer than " + MAX_BYTES + " bytes.");
    }
    room.take(more);
    bytes = ByteArrays.grow(bytes, length + ESCAPE_BYTES * ((int) more + 2));
    if (length > 1) {
      bytes[length++] = ',';
    }
    quote(source, nameFrom, nameTo);
    bytes[length++] = ':';
    quote(source, valueFrom, valueTo);
  }

  void end() {
    bytes[length++] = '}';
  }

  private void quote(byte[] source, int from, int to) {
    byte[] target = bytes;
    int at = length;
    target[at++] = '"';
    for (int i = from; i < to; i++) {
      byte next = source[i];
      if (NEEDS_ESCAPE[next & 0xFF]) {
        at = escape(next, at);
      } else {
        target[at++] = next;
      }
    }
    target[at++] = '"';
    length = at;
  }

  private int escape(byte character, int from) {
    int at = from;
    int brief = "\"\\\b\f\n\r\t".indexOf(character);
    bytes[at++] = '\\';
    if (brief >= 0) {
      bytes[at++] = (byte) "\"\\bfnrt".charAt(brief);
      return at;
    }
    bytes[at++] = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) {
      bytes[at++] = (byte) Character.forDigit(character >> shift & 15, 16);
    }
    return at;
  }
}
