package dev.tufa.server.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tufa.server.postgres.wire.PgError;

/** The escapes with a backslash that COPY's text and {@code E'...'} have. */
public final class Escapes {
  private static final String LETTERS = "bfnrtv";
  private static final String MEANINGS = "\b\f\n\r\t\13";

  private Escapes() {}

  /** The letter that stands for a control character after a backslash, or else the character. */
  public static int letterFor(int character) {
    int known = MEANINGS.indexOf(character);
    return known < 0 ? character : LETTERS.charAt(known);
  }

  /**
   * Replaces each escape by its bytes, in place, and gives the new end.
   *
   * @param inSql whether there are also doubled quotes, and escapes for Unicode
   */
  public static int undo(byte[] bytes, int from, int to, boolean inSql) {
    int end = from;
    for (int at = from; at < to; ) {
      byte first = bytes[at++];
      if (first != '\\' || at == to) {
        at += inSql && first == '\'' ? 1 : 0;
        bytes[end++] = first;
        continue;
      }
      byte letter = bytes[at];
      boolean unicode = inSql && (letter == 'u' || letter == 'U');
      int radix = unicode || letter == 'x' ? 16 : 8;
      int start = radix == 16 ? at + 1 : at;
      int limit = start + (unicode ? (letter == 'u' ? 4 : 8) : radix == 16 ? 2 : 3);
      int code = 0;
      int next = start;
      for (; next < Math.min(limit, to) && Character.digit(bytes[next], radix) >= 0; next++) {
        code = code * radix + Character.digit(bytes[next], radix);
      }
      if (unicode) {
        if (next < limit
            || !Character.isValidCodePoint(code)
            || Character.getType(code) == Character.SURROGATE) {
          throw new PgError("22025", "An escape for Unicode names no character.");
        }
        for (byte part : Character.toString(code).getBytes(UTF_8)) {
          bytes[end++] = part;
        }
      } else if (next > start) {
        bytes[end++] = (byte) code;
      } else {
        int known = LETTERS.indexOf(letter);
        bytes[end++] = known < 0 ? letter : (byte) MEANINGS.charAt(known);
        next = at + 1;
      }
      at = next;
    }
    return end;
  }
}
