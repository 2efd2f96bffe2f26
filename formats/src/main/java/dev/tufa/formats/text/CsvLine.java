package dev.tufa.formats.text;

import dev.tufa.formats.text.ColumnProfile.Look;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A line of a CSV file. Its width ends with the last field that is not empty. */
record CsvLine(long number, boolean afterGap, int width, List<String> fields, List<Look> looks) {
  private static final Pattern FRAME =
      Pattern.compile("[+:]?[-=]{3}[-+=: ]*|```\\w*|(?i:sep=.?)|\\(\\d+ rows?( affected)?\\)");

  static CsvLine of(Cells cells, long number, boolean afterGap) {
    // A file that was appended to another brings its byte-order mark.
    List<String> fields =
        IntStream.range(0, cells.count())
            .mapToObj(i -> Formulas.unguard(cells.string(i).replace("\ufeff", "").strip()))
            .toList();
    return new CsvLine(
        number, afterGap, cells.width(), fields, fields.stream().map(Look::roughly).toList());
  }

  int size() {
    return fields.size();
  }

  String field(int field) {
    return field >= 0 && field < width ? fields.get(field) : "";
  }

  Look look(int field) {
    return field < width ? looks.get(field) : Look.NOTHING;
  }

  long values() {
    return looks.stream().filter(Look::isValue).count();
  }

  long words() {
    return looks.stream().filter(Look.TEXT::equals).count();
  }

  int first() {
    return IntStream.range(0, width).filter(i -> look(i) != Look.NOTHING).findFirst().orElse(0);
  }

  boolean isComment() {
    return look(0) == Look.TEXT && field(0).startsWith("#") && field(0).length() > 1;
  }

  /** Whether it is a comment that holds no number and no time, and is no id such as #7. */
  boolean isRemark() {
    return isComment()
        && !Character.isDigit(field(0).charAt(1))
        && !looks.contains(Look.DECIMAL)
        && !looks.contains(Look.TIME);
  }

  /** Whether it frames a table or counts its rows, as the prompts of databases do. */
  boolean isFrame() {
    return FRAME.matcher(String.join("", fields)).matches();
  }

  /** Whether two lines have the same words, but for more at the end of one. */
  boolean repeats(CsvLine header) {
    int shared = Math.min(width, header.width);
    return words() > 0
        && shared >= Math.min(2, header.width)
        && fields.subList(0, shared).equals(header.fields.subList(0, shared));
  }
}
