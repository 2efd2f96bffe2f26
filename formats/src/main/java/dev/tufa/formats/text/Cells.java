package dev.tufa.formats.text;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Arrays;

/** One record's fields as text, in a buffer that is used again for the next record. */
final class Cells {
  /** The most characters in one record. */
  static final int MAX_RECORD_CHARS = 16 << 20;

  /** The most fields in one record. */
  static final int MAX_FIELDS = 16_384;

  /** How a field was written. */
  enum Form {
    ABSENT,
    BARE,
    /** In CSV's quotes, which protect spaces but say nothing of the type. */
    QUOTED,
    /** A JSON string, or the text of a nested value. */
    STRING,
    /** A JSON number, true, false or null, whose spelling no option changes. */
    LITERAL
  }

  private static final Form[] FORMS = Form.values();

  char[] text = new char[256];
  private int[] starts = new int[8];
  private int[] ends = new int[8];

  /** By their ordinals, since storing a reference costs several times as much. */
  private byte[] forms = new byte[8];

  private int count;
  private int used;

  void clear() {
    count = 0;
    used = 0;
  }

  /** Takes another's record without copying it, and leaves that one empty. */
  void take(Cells other) {
    char[] otherText = other.text;
    int[] otherStarts = other.starts;
    int[] otherEnds = other.ends;
    byte[] otherForms = other.forms;
    other.text = text;
    other.starts = starts;
    other.ends = ends;
    other.forms = forms;
    text = otherText;
    starts = otherStarts;
    ends = otherEnds;
    forms = otherForms;
    count = other.count;
    used = other.used;
    other.clear();
  }

  long memoryBytes() {
    return 2L * text.length + 12L * starts.length;
  }

  void set(int field, char[] source, int from, int length, Form form) {
    int start = place(field, length, form);
    System.arraycopy(source, from, text, start, length);
    if (form == Form.BARE
        && length > 0
        && (isSpace(source[from]) || isSpace(source[from + length - 1]))) {
      trim(field);
    }
  }

  /** For text that needs no trimming. */
  void setAscii(int field, byte[] source, int from, int length, Form form) {
    int start = place(field, length, form);
    for (int i = 0; i < length; i++) {
      text[start + i] = (char) source[from + i];
    }
  }

  /** Makes room for a field, and returns where its text is to start. */
  private int place(int field, int length, Form form) {
    if (field >= starts.length || length > text.length - used) {
      grow(field, length);
    }
    if (count < field) {
      leaveOutUpTo(field);
    }
    int start = used;
    count = Math.max(count, field + 1);
    used = start + length;
    starts[field] = start;
    ends[field] = start + length;
    forms[field] = (byte) form.ordinal();
    return start;
  }

  private void leaveOutUpTo(int field) {
    Arrays.fill(starts, count, field, used);
    Arrays.fill(ends, count, field, used);
    Arrays.fill(forms, count, field, (byte) Form.ABSENT.ordinal());
  }

  private void grow(int field, int length) {
    if (field >= MAX_FIELDS || length > MAX_RECORD_CHARS - used) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "A row may have at most %d fields and %d characters."
              .formatted(MAX_FIELDS, MAX_RECORD_CHARS));
    }
    if (field >= starts.length) {
      starts = Arrays.copyOf(starts, Math.min(field * 2, MAX_FIELDS));
      ends = Arrays.copyOf(ends, starts.length);
      forms = Arrays.copyOf(forms, starts.length);
    }
    if (length > text.length - used) {
      text = Arrays.copyOf(text, Math.min((used + length) * 2, MAX_RECORD_CHARS));
    }
  }

  /** Drops the spaces around a field. */
  void trim(int field) {
    int from = starts[field];
    int to = ends[field];
    while (from < to && isSpace(text[from])) {
      from++;
    }
    while (from < to && isSpace(text[to - 1])) {
      to--;
    }
    starts[field] = from;
    ends[field] = to;
  }

  private static boolean isSpace(char c) {
    return c <= ' ' ? c == ' ' || c == '\t' : c >= 0xA0 && Character.isSpaceChar(c);
  }

  int count() {
    return count;
  }

  Form form(int field) {
    return field < count ? FORMS[forms[field]] : Form.ABSENT;
  }

  int start(int field) {
    return starts[field];
  }

  int end(int field) {
    return ends[field];
  }

  boolean isEmpty(int field) {
    return field >= count || starts[field] == ends[field];
  }

  /** The number of fields up to the last that holds something. */
  int width() {
    int width = count;
    while (width > 0 && isEmpty(width - 1)) {
      width--;
    }
    return width;
  }

  String string(int field) {
    return field < count ? new String(text, starts[field], ends[field] - starts[field]) : "";
  }

  /** Whether a field starts and ends as a number or a time does. */
  boolean isFigure(int field) {
    char first = isEmpty(field) ? ' ' : text[starts[field]];
    return (Character.isDigit(first) || first == '-')
        && (endsInDigit(field) || "ZM".indexOf(text[ends[field] - 1]) >= 0);
  }

  boolean endsInDigit(int field) {
    return !isEmpty(field) && Character.isDigit(text[ends[field] - 1]);
  }

  /** A field, cut short for a message. */
  String excerpt(int field) {
    String all = string(field);
    return all.length() > 80 ? all.substring(0, 80) + "..." : all;
  }
}
