package dev.tufa.server.cli;

import dev.tufa.formats.text.RowWriter;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jline.utils.WCWidth;

/** Rows in aligned columns. It gathers a page to learn the widths, which may grow later. */
final class TableWriter implements RowWriter {
  private static final int PAGE_ROWS = 1000;
  private static final int WIDEST_PADDED = 80;
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\n\t]]");

  private final Schema columns;
  private final PrintStream out;
  private final int[] widths;
  private final List<String[]> page = new ArrayList<>();
  private boolean headerDue;

  TableWriter(Schema columns, PrintStream out) {
    this.columns = columns;
    this.out = out;
    this.widths = new int[columns.size()];
    Arrays.setAll(
        widths,
        i ->
            Math.max(
                width(columns.column(i).name()),
                columns.type(i).kind() == DataType.Kind.TIMESTAMP ? 23 : 1));
  }

  @Override
  public void writeHeader() {
    headerDue = true;
  }

  @Override
  public void writeRow(Batch rows, int row) {
    String[] cells = new String[widths.length];
    for (int i = 0; i < cells.length; i++) {
      Object value = rows.column(i).get(row);
      cells[i] = value == null ? "NULL" : Values.format(columns.type(i), value);
      widths[i] = Math.max(widths[i], Math.min(width(cells[i]), WIDEST_PADDED));
    }
    page.add(cells);
    if (page.size() == PAGE_ROWS) {
      flush();
    }
  }

  @Override
  public void flush() {
    if (headerDue) {
      headerDue = false;
      print(columns.names().toArray(String[]::new));
      print(IntStream.of(widths).mapToObj("-"::repeat).toArray(String[]::new));
    }
    page.forEach(this::print);
    page.clear();
    out.flush();
  }

  private void print(String[] cells) {
    StringJoiner line = new StringJoiner("  ");
    for (int i = 0; i < cells.length; i++) {
      String text = printable(cells[i]);
      String padding = " ".repeat(Math.max(0, widths[i] - width(text)));
      line.add(
          columns.type(i).isNumeric()
              ? padding + text
              : i + 1 < cells.length ? text + padding : text);
    }
    out.print(line + "\n");
  }

  private static int width(String text) {
    return text.codePoints().map(c -> c < 0x7f ? 1 : Math.max(WCWidth.wcwidth(c), 0)).sum();
  }

  /** Data must not be able to send commands to the terminal. */
  static String printable(String text) {
    return CONTROL.matcher(text).replaceAll("\uFFFD");
  }
}
