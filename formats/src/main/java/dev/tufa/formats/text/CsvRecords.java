package dev.tufa.formats.text;

import de.siegmar.fastcsv.reader.CsvParseException;
import dev.tufa.formats.text.ColumnProfile.Look;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows below a CSV file's header, told from notes by the rule in docs/files.md. */
final class CsvRecords implements Records {
  private static final Pattern SUMMARY =
      Pattern.compile("(?i)((grand |sub)?totals?|summ?e?|合计|总计):?|(average|avg|mean|min|max):?");
  private static final Pattern ODD = Pattern.compile(SUMMARY + "||\\p{Punct}.*");
  private static final String DOUBT =
      "This may be a note, a row or a header. Add the option skip_notes = true to pass over such lines,"
          + " skip_notes = false to read them as rows, or header_line if the table starts here.";
  private static final String MISFIT =
      "The row has %d fields, and the header has %d. A value that holds the delimiter '%s' needs"
          + " quotes. If the line is a note, add the option skip_notes = true.";

  private final CsvLayout layout;
  private final @Nullable Boolean skipNotes;
  private final CsvCells handler = new CsvCells();
  private final Iterator<Cells> records;
  private final List<String> names;
  private final long linesAbove;
  private final int lead;
  private final boolean timed;
  private @Nullable CsvLine header;
  private int required;
  private int allowed;
  private boolean belowHeader;
  private boolean afterGap;

  /** All that the lines so far have to do with how the next is read. */
  record State(
      List<String> names,
      @Nullable CsvLine header,
      int required,
      int allowed,
      boolean belowHeader,
      boolean afterGap) {}

  /**
   * Reads a text that begins at the layout's start; or else, given a state, one that goes on from
   * there. Its lines then have the wrong numbers.
   */
  CsvRecords(Reader text, CsvLayout layout, @Nullable Boolean skipNotes, @Nullable State state) {
    this.layout = layout;
    linesAbove = state == null ? layout.start() - 1 : layout.start();
    this.skipNotes = skipNotes;
    lead = layout.lead();
    timed = layout.column(lead) == Look.TIME;
    required = allowed = layout.columns().size();
    names = new ArrayList<>(Collections.nCopies(allowed, ""));
    records = layout.parser().build(handler, text).iterator();
    if (state != null) {
      names.clear();
      names.addAll(state.names);
      header = state.header;
      required = state.required;
      allowed = state.allowed;
      belowHeader = state.belowHeader;
      afterGap = state.afterGap;
    } else if (layout.header() != null) {
      adopt(layout.header());
      records.next();
    }
  }

  @Override
  public @Nullable Cells next() throws IOException {
    try {
      while (records.hasNext()) {
        Cells cells = records.next();
        boolean fits = cells.count() >= required && cells.width() <= allowed;
        if (cells.width() == 0 && (allowed != 1 || cells.form(0) != Cells.Form.QUOTED)) {
          afterGap = true;
        } else if ((fits && !belowHeader && isUsual(cells))
            || isRow(CsvLine.of(cells, line(), afterGap), fits)) {
          belowHeader = afterGap = false;
          return cells;
        }
      }
      return null;
    } catch (UncheckedIOException e) {
      throw Objects.requireNonNull(e.getCause());
    } catch (CsvParseException e) {
      throw CsvCells.failure(e);
    }
  }

  /** A short cut for nearly every row, which spares looking at all its fields. */
  private boolean isUsual(Cells cells) {
    if (lead >= 0 && !cells.isEmpty(lead)) {
      return (cells.isFigure(lead) || Look.roughly(cells.string(lead)) == layout.column(lead))
          && (timed || lead == 0 || isPlain(cells));
    }
    return (lead < 0 || (!afterGap && cells.isFigure(Math.max(0, cells.width() - 1))))
        && isPlain(cells);
  }

  private boolean isPlain(Cells cells) {
    return (cells.endsInDigit(0) && cells.text[cells.start(0)] != '#')
        || !(ODD.matcher(cells.string(0)).matches() || cells.string(0).equals(names.get(0)));
  }

  private boolean isRow(CsvLine line, boolean fits) {
    if (fits && (skipNotes == null ? line.number() == layout.start() : !skipNotes)) {
      return true;
    } else if (header != null && (lead >= 0 || allowed > 1) && line.repeats(header)) {
      adopt(line);
      return false;
    }
    boolean labelled = layout.isLabelled(line);
    boolean row = layout.looksLikeRow(line);
    Matcher summary = SUMMARY.matcher(line.field(line.first()));
    boolean sums = summary.matches() && lead >= 0 && !(timed && row);
    // Without times, a lone word at the start may as well be a row's id.
    boolean units =
        line.values() == 0
            && layout.strays(line) >= Math.min(2, line.words())
            && (timed || line.width() > 1);
    if (line.isFrame()
        || (sums && summary.group(1) != null && layout.rulesOut(line))
        || (fits ? labelled && line.isRemark() : line.isComment())
        || (belowHeader && fits && allowed > 1 && labelled && units)) {
      return false;
    }
    boolean doubtful =
        !fits
            || (sums && (summary.group(1) != null || layout.rulesOut(line)))
            || (line.isComment() && (labelled || line.field(0).startsWith("# ")))
            || (!row
                && lead >= 0
                && (labelled || afterGap || layout.strays(line) > (belowHeader ? 0 : 1)));
    if (!doubtful || (Boolean.TRUE.equals(skipNotes) && (fits || !row))) {
      return !doubtful;
    }
    throw new TufaException(
        ErrorCode.INVALID_VALUE,
        fits ? DOUBT : MISFIT.formatted(line.size(), allowed, layout.delimiter()));
  }

  private void adopt(CsvLine line) {
    if (header == null || line.width() > header.width()) {
      header = line;
      names.clear();
      names.addAll(line.fields());
    }
    required = line.width();
    allowed = Math.min(line.size(), names.size());
    belowHeader = true;
  }

  State state() {
    return new State(List.copyOf(names), header, required, allowed, belowHeader, afterGap);
  }

  @Override
  public Cells current() {
    return handler.cells;
  }

  @Override
  public long line() {
    return linesAbove + handler.line();
  }

  @Override
  public List<String> names() {
    return names;
  }
}
