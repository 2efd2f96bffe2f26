package dev.tufa.formats.text;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Objects;

/** Writes rows to a stream as UTF-8, each ended by a line feed. It never closes the stream. */
public interface RowWriter {
  /** Writes the column names, in a format that has a line for them. */
  void writeHeader() throws IOException;

  void writeRow(Batch rows, int row) throws IOException;

  default void write(Batch rows) throws IOException {
    for (int row = 0; row < rows.size(); row++) {
      writeRow(rows, row);
    }
  }

  /** Hands what is buffered to the stream, and flushes that. */
  void flush() throws IOException;

  /** Makes writers of one format. */
  interface Factory {
    RowWriter open(Schema schema, OutputStream out) throws IOException;
  }

  /** Reads the options of a format: for CSV, {@code delimiter} and {@code escape_formulas}. */
  static Factory factory(Format format, Settings options) {
    return factory(format, options, ',');
  }

  static Factory factory(Format format, Settings options, char usualDelimiter) {
    if (format == Format.JSON) {
      return RowWriter::json;
    }
    char delimiter = Objects.requireNonNullElse(Dialect.delimiter(options), usualDelimiter);
    boolean escapeFormulas = options.flag("escape_formulas", true);
    return (schema, out) -> new CsvRowWriter(schema, out, delimiter, escapeFormulas, true);
  }

  /**
   * CSV with commas to print, in which text that a spreadsheet would run gets a leading apostrophe.
   */
  static RowWriter csv(Schema schema, OutputStream out) {
    return new CsvRowWriter(schema, out, ',', true, false);
  }

  static RowWriter json(Schema schema, OutputStream out) throws IOException {
    return jsonLines(out, new JsonRows(schema)::writeObject);
  }

  /** Writes one row as one JSON value. */
  interface JsonShape {
    void write(JsonGenerator json, Batch rows, int row) throws IOException;
  }

  static RowWriter jsonLines(OutputStream out, JsonShape shape) throws IOException {
    JsonGenerator json = JsonRows.generator(out);
    return new RowWriter() {
      @Override
      public void writeHeader() {}

      @Override
      public void writeRow(Batch rows, int row) throws IOException {
        shape.write(json, rows, row);
        json.writeRaw('\n');
      }

      @Override
      public void flush() throws IOException {
        json.flush();
      }
    };
  }
}
