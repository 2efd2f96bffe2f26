package dev.tufa.formats.text;

import org.jspecify.annotations.Nullable;

/**
 * What the user has said of a CSV file's lines. Null, and a header line of 0, stand for what was
 * left unsaid.
 */
record CsvOptions(
    @Nullable Character delimiter,
    @Nullable Boolean header,
    int headerLine,
    @Nullable Boolean skipNotes) {
  static final CsvOptions NONE = new CsvOptions(null, null, 0, null);

  static CsvOptions of(Settings options) {
    Boolean header = options.findFlag("header");
    long line =
        options.find("header_line") == null ? 0 : options.number("header_line", 0, 1, 1_000_000);
    if (line > 0 && Boolean.FALSE.equals(header)) {
      throw options.invalid("header_line", "left out with header = false");
    }
    return new CsvOptions(
        Dialect.delimiter(options), header, (int) line, options.findFlag("skip_notes"));
  }

  boolean isOpen() {
    return header == null && headerLine == 0;
  }

  boolean isHeaderless() {
    return Boolean.FALSE.equals(header);
  }
}
