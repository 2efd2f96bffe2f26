package dev.tufa.formats.text;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;

/** Takes the fields from the CSV parser's buffer without making strings of them. */
final class CsvCells extends CsvCallbackHandler<Cells> {
  final Cells cells = new Cells();
  private long line;

  /** A parser that hands over every line, whatever its number of fields. */
  static CsvReader.CsvReaderBuilder parser(char delimiter) {
    return CsvReader.builder()
        .fieldSeparator(delimiter)
        .skipEmptyLines(false)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .allowUnclosedQuote(false)
        .maxBufferSize(Cells.MAX_RECORD_CHARS);
  }

  /** Why the parser gave up, in our words. */
  static TufaException failure(RuntimeException e) {
    if (e.getCause() instanceof TufaException cause) {
      return cause;
    }
    return new TufaException(
        ErrorCode.INVALID_VALUE,
        ("A quoted value is not closed where it should be, or the row is longer than %d characters."
                + " Write a quote inside a value as two quotes.")
            .formatted(Cells.MAX_RECORD_CHARS),
        e);
  }

  long line() {
    return line;
  }

  @Override
  protected RecordType getRecordType() {
    return RecordType.DATA;
  }

  @Override
  protected int getFieldCount() {
    return cells.count();
  }

  @Override
  protected void beginRecord(long startingLine) {
    line = startingLine;
    cells.clear();
  }

  @Override
  protected void addField(char[] buffer, int from, int length, boolean quoted) {
    cells.set(cells.count(), buffer, from, length, quoted ? Cells.Form.QUOTED : Cells.Form.BARE);
  }

  @Override
  protected void setComment(char[] buffer, int from, int length) {}

  @Override
  protected void setEmpty() {}

  @Override
  protected Cells buildRecord() {
    return cells;
  }
}
