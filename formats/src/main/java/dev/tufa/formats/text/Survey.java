package dev.tufa.formats.text;

import dev.tufa.formats.text.Dialect.DateOrder;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads ahead in a file to learn its fields' types and how its numbers and dates are written. */
final class Survey {
  /** How many rows a survey for known columns reads before it asks whether it has seen enough. */
  private static final int ROUND_ROWS = 256;

  private final TextFile file;
  private final Format format;
  private final Dialect dialect;
  private final char delimiter;
  private final List<ColumnProfile> profiles = new ArrayList<>();
  private List<String> names = List.of();
  private long rows;

  Survey(TextFile file, Format format, Dialect dialect, char delimiter) {
    this.file = file;
    this.format = format;
    this.dialect = dialect;
    this.delimiter = delimiter;
  }

  /** Reads records until they end or {@code enough} holds. */
  void read(OpenFile open, Records records, BooleanSupplier enough) throws IOException {
    LongSupplier line = records::line;
    names = records.names();
    try {
      for (Cells cells = records.next(); cells != null; cells = records.next()) {
        for (int field = 0; field < cells.count(); field++) {
          ColumnProfile profile = profile(field);
          if (!profile.isText()) {
            profile.observe(cells, field, line);
          }
        }
        if (++rows % ROUND_ROWS == 0) {
          open.report("Examining", rows);
          // Asking costs more the wider the file is, so it is done ever more seldom.
          if (Long.bitCount(rows) == 1 && enough.getAsBoolean()) {
            return;
          }
        }
      }
    } catch (TufaException e) {
      throw file.fault(records.line(), e);
    }
  }

  long rows() {
    return rows;
  }

  List<String> names() {
    return names;
  }

  ColumnProfile profile(int field) {
    while (profiles.size() <= field) {
      profiles.add(new ColumnProfile());
    }
    return profiles.get(field);
  }

  /**
   * The field that has a column's dates. That is another than its own where a logger has written
   * the day and the time of day apart.
   */
  int dateField(int field, DataType type) {
    if (type.kind() != DataType.Kind.TIMESTAMP || !profile(field).holdsClocks()) {
      return field;
    }
    int[] days = IntStream.range(0, profiles.size()).filter(i -> profile(i).holdsDays()).toArray();
    return days.length == 1 ? days[0] : field;
  }

  /** Whether more rows could still change how a field of this type is read. */
  boolean isOpen(int field, DataType type) {
    ColumnProfile profile = profile(dateField(field, type));
    if (profile.isText()) {
      return false;
    } else if (type.kind() == DataType.Kind.TIMESTAMP || type.kind() == DataType.Kind.DATE) {
      return dialect.dateOrder() == null && (profile.isEmpty() || profile.hasOpenDates());
    } else if (!type.isNumeric() || format == Format.JSON || mark(field) != null) {
      return false;
    }
    ColumnProfile.Sighting open = profile.openNumber();
    return delimiter == ';'
        || (open == null ? !type.isInteger() && delimiter != ',' : open.text().contains(","));
  }

  /** The narrowest type that holds all of a field's values. */
  DataType type(int field, String name) {
    return profile(field)
        .type(name, format == Format.JSON ? null : mark(field), dialect.epochUnit() != null);
  }

  private @Nullable Character mark(int field) {
    if (format == Format.JSON) {
      return dialect.decimalMark();
    }
    Character known = dialect.decimalMark() != null ? dialect.decimalMark() : profile(field).mark();
    if (known != null) {
      return known;
    }
    List<Character> proved =
        profiles.stream()
            .filter(p -> !p.isText())
            .map(ColumnProfile::mark)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    return proved.size() == 1 ? proved.get(0) : null;
  }

  /**
   * How to read a field as a type.
   *
   * @throws TufaException if its numbers could be read in two ways
   */
  Dialect dialect(int field, DataType type) {
    Character mark = mark(field);
    ColumnProfile.Sighting open = profile(field).openNumber();
    if (mark == null && open != null && type.isNumeric() && format == Format.CSV) {
      // Spreadsheets separate with semicolons where the comma is the decimal mark, and only there.
      mark = delimiter == ';' ? ',' : '.';
      if (open.text().indexOf(mark) < 0) {
        throw file.fault(
            open.line(),
            new TufaException(
                ErrorCode.INVALID_VALUE,
                "In '%s' the mark may be decimal or may set thousands apart. Add the option decimal = '.' or decimal = ','."
                    .formatted(open.text())));
      }
    }
    DateOrder order = profile(dateField(field, type)).order();
    return dialect.orElse(
        mark, order, profile(field).spellsDates() ? TimeNumbers.Unit.DIGITS : null);
  }
}
