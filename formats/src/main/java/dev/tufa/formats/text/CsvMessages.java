package dev.tufa.formats.text;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.stream.IntStream;

/** Decodes CSV, one row a line, so that a stray quote cannot swallow the rows after it. */
final class CsvMessages extends MessageDecoder {
  private final Dialect dialect;
  private final CsvCells handler;
  private final CsvReader.CsvReaderBuilder parser;
  private final Order declared;
  private Order order;

  /** Which field holds each column. One that no field holds has a spare, past the line's end. */
  private record Order(List<String> names, int least, int[] fields, RowDecoder decoder) {}

  CsvMessages(Schema schema, Dialect dialect, char delimiter, Fields usual) {
    super(schema);
    this.dialect = dialect;
    parser = CsvCells.parser(delimiter);
    handler = new CsvCells();
    declared = order(usual.names(), usual.least());
    order = declared;
  }

  private CsvMessages(CsvMessages other) {
    super(other.schema);
    dialect = other.dialect;
    parser = other.parser;
    handler = other.handler;
    declared = other.declared;
    order = declared;
  }

  @Override
  public MessageDecoder forAnotherSender() {
    return new CsvMessages(this);
  }

  private Order order(List<String> names, int least) {
    int[] fields = new int[schema.size()];
    for (int i = 0; i < fields.length; i++) {
      int field = ColumnNames.find(schema.column(i).name(), names);
      fields[i] = field >= 0 ? field : names.size() + i;
    }
    return new Order(names, least, fields, new RowDecoder(schema, fields, dialect));
  }

  @Override
  public void reset() {
    order = declared;
  }

  @Override
  void decodeRows(byte[] bytes, int from, int to, BatchBuilder rows, Rejections rejections) {
    for (int start = from, end; start < to; start = end + 1) {
      end = lineEnd(bytes, start, to);
      try {
        if (end > start) {
          decodeLine(lineText(bytes, start, end, dialect), rows);
        }
      } catch (CsvParseException e) {
        rejections.reject(excerpt(bytes, start, end), CsvCells.failure(e).getMessage());
      } catch (TufaException e) {
        rejections.reject(excerpt(bytes, start, end), e.getMessage());
      }
    }
  }

  private void decodeLine(String line, BatchBuilder rows) {
    Cells cells = parser.ofSingleCsvRecord(handler, line);
    int count = cells.count();
    int expected = order.names().size();
    try {
      if (cells.width() == 0) {
        return;
      } else if (count < order.least() || cells.width() > expected) {
        throw new TufaException(
            ErrorCode.INVALID_VALUE,
            "The row has %d fields, not the %d of %s."
                .formatted(count, expected, String.join(", ", order.names())));
      }
      addRow(cells, order.fields(), order.decoder(), rows);
    } catch (TufaException e) {
      List<String> names = IntStream.range(0, count).mapToObj(cells::string).toList();
      long named =
          schema.names().stream().filter(name -> ColumnNames.find(name, names) >= 0).count();
      if (named < Math.min(2, schema.size())) {
        throw e;
      }
      order = names.equals(declared.names()) ? declared : order(names, count);
    }
  }
}
