package dev.tufa.formats.text;

import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.util.stream.IntStream;

/** Decodes lines that are each one bare value, such as {@code 21.5} or {@code ON}. */
final class ValueMessages extends MessageDecoder {
  private final Dialect dialect;
  private final int column;
  private final int[] fields;
  private final RowDecoder decoder;
  private final Cells cells = new Cells();

  ValueMessages(Schema schema, Dialect dialect, int column) {
    super(schema);
    this.dialect = dialect;
    this.column = column;
    fields = IntStream.range(0, schema.size()).toArray();
    decoder = new RowDecoder(schema, fields, dialect);
  }

  @Override
  void decodeRows(byte[] bytes, int from, int to, BatchBuilder rows, Rejections rejections) {
    for (int start = from, end; start < to; start = end + 1) {
      end = lineEnd(bytes, start, to);
      try {
        String line = lineText(bytes, start, end, dialect).strip();
        if (!line.isEmpty()) {
          int quotes = line.length() > 1 && line.startsWith("\"") && line.endsWith("\"") ? 1 : 0;
          cells.clear();
          cells.set(
              column, line.toCharArray(), quotes, line.length() - 2 * quotes, Cells.Form.STRING);
          addRow(cells, fields, decoder, rows);
        }
      } catch (TufaException e) {
        rejections.reject(excerpt(bytes, start, end), e.getMessage());
      }
    }
  }
}
