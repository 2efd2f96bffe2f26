package dev.tufa.formats.text;

import dev.tufa.formats.metrics.LineProtocol;
import dev.tufa.formats.metrics.Malformed;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes InfluxDB's line protocol. Tags and fields match columns by name, as JSON's members do.
 */
final class InfluxMessages extends MessageDecoder {
  private final @Nullable String only;
  private final int timeColumn;
  private final int measurementColumn;
  private final int[] fields;
  private final RowDecoder decoder;
  private final LineProtocol line = new LineProtocol();
  private final Cells cells = new Cells();

  /** {@code only} is the one measurement to take, if there is one. */
  InfluxMessages(Schema schema, int timeColumn, Dialect dialect, @Nullable String only) {
    super(schema);
    this.only = only;
    this.timeColumn = timeColumn;
    measurementColumn = schema.indexOf("measurement");
    fields = IntStream.range(0, schema.size()).toArray();
    decoder = new RowDecoder(schema, fields, dialect);
  }

  @Override
  void decodeRows(byte[] bytes, int from, int to, BatchBuilder rows, Rejections rejections) {
    line.start(bytes, from, to);
    while (line.hasNext()) {
      try {
        line.next();
        if (only == null || only.equals(line.measurement())) {
          readCells();
          addRow(cells, fields, decoder, rows);
        }
      } catch (Malformed | TufaException e) {
        rejections.reject(line.excerpt(), String.valueOf(e.getMessage()));
      }
    }
  }

  private void readCells() throws Malformed {
    cells.clear();
    if (timeColumn >= 0 && line.hasTime()) {
      set(timeColumn, Long.toString(line.time()), Cells.Form.LITERAL);
    }
    boolean hasField = false;
    for (int pair = 0; pair < line.pairs(); pair++) {
      int column = columnOf(line.key(pair));
      if (column >= 0) {
        LineProtocol.Type type = line.type(pair);
        boolean isText = type == LineProtocol.Type.TAG || type == LineProtocol.Type.STRING;
        set(column, line.value(pair), isText ? Cells.Form.STRING : Cells.Form.LITERAL);
        hasField |= type != LineProtocol.Type.TAG;
      }
    }
    if (!hasField) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "No field is one of the columns %s. The option measurement passes over other lines."
              .formatted(String.join(", ", schema.names())));
    } else if (measurementColumn >= 0 && cells.isEmpty(measurementColumn)) {
      set(measurementColumn, line.measurement(), Cells.Form.STRING);
    }
  }

  private void set(int column, String text, Cells.Form form) {
    if (cells.form(column) != Cells.Form.ABSENT) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "The line has two values for '%s'.".formatted(schema.column(column).name()));
    }
    cells.set(column, text.toCharArray(), 0, text.length(), form);
  }
}
