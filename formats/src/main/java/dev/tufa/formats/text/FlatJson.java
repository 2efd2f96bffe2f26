package dev.tufa.formats.text;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads the usual message, a flat JSON object in ASCII with no escapes, straight from its bytes.
 * Making a parser costs more than such a message does. Everything else, errors included, is left to
 * {@link JsonCells}. Not thread-safe.
 */
final class FlatJson {
  /** Says that the text is not of the usual kind. */
  static final int UNUSUAL = -1;

  private static final int MOST_MEMBERS = 256;
  private static final int LONGEST_TOKEN = 256;
  private static final byte[] TRUE = {'t', 'r', 'u', 'e'};
  private static final byte[] FALSE = {'f', 'a', 'l', 's', 'e'};
  private static final byte[] NULL = {'n', 'u', 'l', 'l'};

  final Cells cells = new Cells();
  private final ToIntFunction<String> fields;
  // Objects mostly have their members in one order, so each position remembers its last name.
  private final byte[] @Nullable [] lastNames = new byte[MOST_MEMBERS][];
  private final int[] lastFields = new int[MOST_MEMBERS];

  /** {@code fields} gives a member's field, or -1 to pass it over. */
  FlatJson(ToIntFunction<String> fields) {
    this.fields = fields;
  }

  /** Fills the cells from the object that starts at {@code from}, and returns where it ends. */
  int read(byte[] bytes, int from, int to) {
    cells.clear();
    int at = from;
    for (int member = 0; member < MOST_MEMBERS; member++) {
      if (bytes[at] != (member == 0 ? '{' : ',')) {
        return UNUSUAL;
      }
      int name = skipSpace(bytes, at + 1, to);
      int nameEnd = stringEnd(bytes, name, to);
      int colon = nameEnd == UNUSUAL ? to : skipSpace(bytes, nameEnd, to);
      if (colon == to || bytes[colon] != ':') {
        return UNUSUAL;
      }
      int field = fieldOf(member, bytes, name + 1, nameEnd - 1);
      int valueEnd = readValue(field, bytes, skipSpace(bytes, colon + 1, to), to);
      at = valueEnd == UNUSUAL ? to : skipSpace(bytes, valueEnd, to);
      if (at == to) {
        return UNUSUAL;
      } else if (bytes[at] == '}') {
        return at + 1;
      }
    }
    return UNUSUAL;
  }

  private int fieldOf(int member, byte[] bytes, int from, int to) {
    byte[] last = lastNames[member];
    if (last == null || wordEnd(last, bytes, from, to) != to) {
      lastFields[member] =
          fields.applyAsInt(new String(bytes, from, to - from, StandardCharsets.US_ASCII));
      lastNames[member] = Arrays.copyOfRange(bytes, from, to);
    }
    return lastFields[member];
  }

  private int readValue(int field, byte[] bytes, int from, int to) {
    if (from == to || (field >= 0 && cells.form(field) != Cells.Form.ABSENT)) {
      return UNUSUAL;
    }
    byte first = bytes[from];
    int end =
        switch (first) {
          case '"' -> stringEnd(bytes, from, to);
          case 't' -> wordEnd(TRUE, bytes, from, to);
          case 'f' -> wordEnd(FALSE, bytes, from, to);
          case 'n' -> wordEnd(NULL, bytes, from, to);
          default -> numberEnd(bytes, from, Math.min(to, from + LONGEST_TOKEN));
        };
    if (end != UNUSUAL && field >= 0) {
      if (first == '"') {
        cells.setAscii(field, bytes, from + 1, end - from - 2, Cells.Form.STRING);
      } else {
        cells.setAscii(field, bytes, from, first == 'n' ? 0 : end - from, Cells.Form.LITERAL);
      }
    }
    return end;
  }

  static int skipSpace(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to
        && bytes[at] <= ' '
        && (bytes[at] == ' ' || bytes[at] == '\n' || bytes[at] == '\r' || bytes[at] == '\t')) {
      at++;
    }
    return at;
  }

  private static int stringEnd(byte[] bytes, int from, int to) {
    if (from == to || bytes[from] != '"') {
      return UNUSUAL;
    }
    int limit = Math.min(to, from + LONGEST_TOKEN);
    for (int at = from + 1; at < limit && bytes[at] >= ' ' && bytes[at] != '\\'; at++) {
      if (bytes[at] == '"') {
        return at + 1;
      }
    }
    return UNUSUAL;
  }

  private static int wordEnd(byte[] word, byte[] bytes, int from, int to) {
    int same = 0;
    while (same < word.length && from + same < to && word[same] == bytes[from + same]) {
      same++;
    }
    return same == word.length ? from + same : UNUSUAL;
  }

  /** Stops before an exponent, which the caller then finds where a comma should be. */
  private static int numberEnd(byte[] bytes, int from, int to) {
    int whole = bytes[from] == '-' ? from + 1 : from;
    int end = digitsEnd(bytes, whole, to);
    if (end == UNUSUAL || (bytes[whole] == '0' && end > whole + 1)) {
      return UNUSUAL;
    }
    return end < to && bytes[end] == '.' ? digitsEnd(bytes, end + 1, to) : end;
  }

  private static int digitsEnd(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && bytes[at] >= '0' && bytes[at] <= '9') {
      at++;
    }
    return at == from ? UNUSUAL : at;
  }
}
