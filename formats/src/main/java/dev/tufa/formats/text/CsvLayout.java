package dev.tufa.formats.text;

import de.siegmar.fastcsv.reader.CsvReader.CsvReaderBuilder;
import dev.tufa.formats.text.ColumnProfile.Look;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How a CSV file is cut, what its columns mostly hold, its header, and the line to start at. */
record CsvLayout(
    char delimiter,
    CsvReaderBuilder parser,
    List<Look> columns,
    @Nullable CsvLine header,
    long start) {
  Look column(int field) {
    return field >= 0 && field < columns.size() ? columns.get(field) : Look.NOTHING;
  }

  /** The first column of times, or else of other values, or else -1. */
  int lead() {
    Look value = columns.stream().filter(Look::isValue).findFirst().orElse(Look.TIME);
    return columns.indexOf(columns.contains(Look.TIME) ? Look.TIME : value);
  }

  /** Whether a line has a time where the rows have theirs; without times, any such value. */
  boolean looksLikeRow(CsvLine line) {
    boolean timed = columns.contains(Look.TIME);
    return IntStream.range(0, line.width())
        .anyMatch(
            i ->
                line.look(i) == column(i)
                    && (timed ? column(i) == Look.TIME : column(i).isValue()));
  }

  /** Whether a line starts with a word where the rows have none. */
  boolean isLabelled(CsvLine line) {
    Look column = column(line.first());
    return line.look(line.first()) == Look.TEXT
        && (column.isValue() || (column == Look.NOTHING && line.isComment()));
  }

  /** How many words a line has where the rows have times or other values. */
  long strays(CsvLine line) {
    return IntStream.range(0, line.width())
        .filter(i -> line.look(i) == Look.TEXT && column(i).isValue())
        .count();
  }

  /** Whether a line that does not look like a row is no row that just lacks values, either. */
  boolean rulesOut(CsvLine line) {
    return columns.contains(Look.TIME) || isLabelled(line) || strays(line) > 1;
  }
}
