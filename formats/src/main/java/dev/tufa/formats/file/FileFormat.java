package dev.tufa.formats.file;

import dev.tufa.formats.text.Format;
import dev.tufa.formats.text.Settings;
import java.nio.file.Path;
import java.util.Locale;

/** How a file holds its rows. */
public enum FileFormat {
  CSV,
  JSON,
  PARQUET;

  /** The option {@code format}, or else the fallback. */
  static FileFormat of(Settings options, FileFormat fallback) {
    String name = options.findChoice("format", "csv", "json", "parquet");
    return name == null ? fallback : valueOf(name.toUpperCase(Locale.ROOT));
  }

  static FileFormat ofName(Path path) {
    return path.toString().matches("(?is).*\\.parquet")
        ? PARQUET
        : valueOf(Format.ofName(path.toString()).name());
  }

  /** Of any but PARQUET. */
  Format text() {
    return Format.valueOf(name());
  }
}
