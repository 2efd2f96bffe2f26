package dev.tufa.formats.text;

import com.fasterxml.jackson.core.io.NumberOutput;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes CSV. NULL is an empty field, in quotes when the line would otherwise be empty. */
final class CsvRowWriter implements RowWriter {
  /** Text in which no semicolon could set apart a number or a formula. */
  private static final Pattern WORDS = Pattern.compile("[^;]*+(?:; ?\\p{L}[^;]*+)*+");

  private final Schema schema;
  private final boolean escapeFormulas;
  private final CsvWriter csv;
  private final @Nullable String[] fields;
  private final TimestampText[] times;

  /** {@code toReadBack} quotes every semicolon, lest a reader take it for the delimiter. */
  CsvRowWriter(
      Schema schema, OutputStream out, char delimiter, boolean escapeFormulas, boolean toReadBack) {
    this.schema = schema;
    this.escapeFormulas = escapeFormulas;
    fields = new String[schema.size()];
    times = new TimestampText[schema.size()];
    Arrays.setAll(times, i -> TimestampText.plain());
    csv =
        CsvWriter.builder()
            .fieldSeparator(delimiter)
            .lineDelimiter(LineDelimiter.LF)
            .quoteStrategy(new Quoting(schema.size() == 1, toReadBack))
            .build(new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8)));
  }

  @Override
  public void writeHeader() throws IOException {
    Arrays.setAll(fields, i -> guarded(schema.column(i).name()));
    writeFields();
  }

  @Override
  public void writeRow(Batch rows, int row) throws IOException {
    for (int i = 0; i < fields.length; i++) {
      Object stored = rows.column(i).get(row);
      fields[i] = stored == null ? null : text(i, stored);
    }
    writeFields();
  }

  private void writeFields() throws IOException {
    try {
      csv.writeRecord(fields);
    } catch (UncheckedIOException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  private String text(int column, Object stored) {
    DataType type = schema.type(column);
    return switch (type.kind()) {
      case DOUBLE -> NumberOutput.toString((Double) stored, true);
      case TIMESTAMP -> times[column].format((Long) stored);
      case VARCHAR, ANY -> guarded(Values.format(type, stored));
      case ARRAY, ROW -> JsonValues.text(type, stored);
      default -> Values.format(type, stored);
    };
  }

  private String guarded(String text) {
    return escapeFormulas ? Formulas.guard(text) : text;
  }

  @Override
  public void flush() throws IOException {
    csv.flush();
  }

  /** Also quotes what a reader would trim, or would split if it took another delimiter. */
  private record Quoting(boolean alone, boolean toReadBack) implements QuoteStrategy {
    @Override
    public boolean quoteNull(int line, int field) {
      return alone;
    }

    @Override
    public boolean quoteEmpty(int line, int field) {
      return true;
    }

    @Override
    public boolean quoteValue(int line, int field, String value) {
      return Character.isSpaceChar(value.charAt(0))
          || Character.isSpaceChar(value.charAt(value.length() - 1))
          || (value.indexOf(';') >= 0 && (toReadBack || !WORDS.matcher(value).matches()))
          || value.indexOf('\t') >= 0;
    }
  }
}
